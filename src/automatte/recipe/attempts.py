"""The recipe's record of its candidates."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from automatte.arrays import Floats
from automatte.judge.criteria import paper_scores
from automatte.methods.base import Method
from automatte.numerics.resample import resize
from automatte.numerics.threads import parallel_map
from automatte.scene import Picture, Scene
from automatte.search import Trial

Setting = TypeVar("Setting", bound=Method)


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


def attempt_all(
    methods: Sequence[Setting], stage: str, scene: Scene, solve: Callable[[Setting], Floats]
) -> list[Attempt]:
    """Solve with each method, side by side."""

    def attempt(method: Setting) -> Attempt:
        started = time.perf_counter()
        alpha = solve(method)
        return Attempt(method, stage, scene.picture, alpha, time.perf_counter() - started)

    return parallel_map(attempt, methods)
