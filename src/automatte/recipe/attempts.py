"""The recipe's record of its candidates."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from automatte.arrays import Floats
from automatte.judge.criteria import paper_scores
from automatte.methods.base import Method
from automatte.numerics.resample import resize
from automatte.scene import Picture, Scene
from automatte.search import Trial


class Attempt(NamedTuple):
    """A candidate's matte, before the fused matte that it will be judged against exists."""

    method: Method
    stage: str
    picture: Picture
    alpha: Floats
    seconds: float

    def judged(self, fused: Floats) -> Trial:
        error = float(np.abs(self.alpha - resize(fused, self.picture.shape)).mean(dtype=float))
        scores = replace(paper_scores(self.picture, self.alpha), auto=-error)
        return Trial(self.method, scores, self.seconds, stage=self.stage, alpha=self.alpha)


def attempt(
    method: Method, stage: str, scene: Scene, solve: Callable[..., Floats], *arguments: object
) -> Attempt:
    """Time `solve(scene, *arguments)`."""
    started = time.perf_counter()
    alpha = solve(scene, *arguments)
    return Attempt(method, stage, scene.picture, alpha, time.perf_counter() - started)
