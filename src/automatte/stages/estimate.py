"""What every stage is given, and what each hands to the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from automatte.arrays import Flags, Floats, Labels
from automatte.hints import Hints
from automatte.judge.learned import Bounds, Judge
from automatte.models.semantic import Models
from automatte.numerics.regions import resize_labels
from automatte.scene import Picture, Scene
from automatte.stages.trials import Candidate, Trial

Progress = Callable[[str, float], None]
Mode = Literal["default", "search", "single"]


@dataclass(frozen=True, eq=False)
class Job:
    """What is asked for. No stage changes it."""

    picture: Picture
    hints: Hints
    shape: tuple[int, int]
    """The working size, at which every stage before upsampling runs."""
    candidates: Sequence[Candidate] | None = None
    """The methods to try. `None` leaves them to the default."""
    criterion: str = "auto"
    models: Models | None = None
    """The pretrained models that find the subject, if they are to run."""
    progress: Progress = lambda *_: None

    @property
    def mode(self) -> Mode:
        if self.candidates is None:
            return "default"
        return "search" if len(self.candidates) > 1 else "single"

    def judge(self, estimate: "Estimate") -> Judge:
        """The judge of mattes at the working size, with the hints as evidence."""
        return Judge(self.scene.picture, self.scene.labels, estimate.bounds)

    @cached_property
    def scene(self) -> Scene:
        """The picture and the user's own labels, at the working size."""
        return Scene(self.picture.resized(self.shape), resize_labels(self.hints.labels, self.shape))


@dataclass(frozen=True, eq=False)
class Estimate:
    """A matte, and what is known about it so far. Kernels rely on the checks made here."""

    alpha: Floats
    """Rough after segmenting, and final after upsampling."""
    labels: Labels
    """The pixels that are settled, by the user or by a stage."""
    weight: Floats | None = None
    """How hard matting is drawn towards a rough `alpha`. `None` is not at all."""
    soft: Flags | None = None
    """The pixels, if any, where `alpha` says nothing: they may be smoke or glass."""
    bounds: Bounds | None = None
    """What the hints say of where the subject is, for the judge."""
    uncertainty: Floats | None = None
    """The predicted error, if the matte was judged. It alone may be smaller than `labels`."""
    trials: Sequence[Trial] = ()

    def __post_init__(self) -> None:
        for name in ("alpha", "weight", "uncertainty"):
            if (plane := getattr(self, name)) is None:
                continue
            fits = plane.ndim == 2 if name == "uncertainty" else plane.shape == self.labels.shape
            if not (fits and plane.dtype == np.float32 and np.isfinite(plane).all()):
                raise ValueError(
                    f"A stage gave {name} as {plane.dtype} of shape {plane.shape}. "
                    f"It must be finite float32 of shape {self.labels.shape}."
                )
