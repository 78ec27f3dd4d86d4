"""A photo with its labels, and the work that candidates share."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Self, TypeVar, cast

import numpy as np

from automatte.arrays import FOREGROUND, UNKNOWN, Floats, Labels
from automatte.numerics.regions import resize_labels
from automatte.numerics.resample import resize

Value = TypeVar("Value")


class SharedWork:
    """Results that are computed once, by whichever thread asks first."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def shared(self, make: Callable[..., Value], *arguments: Hashable) -> Value:
        """Return `make(self, *arguments)`. Callers must not change the result."""
        key = (make, arguments)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._values:
                self._values[key] = make(self, *arguments)
            return cast("Value", self._values[key])


class Picture(SharedWork):
    """A float32 (H, W, 3) image in 0..1, with the work that depends on the image alone."""

    def __init__(self, image: Floats) -> None:
        super().__init__()
        self.image = image
        self.shape: tuple[int, int] = (image.shape[0], image.shape[1])

    def resized(self, shape: tuple[int, int]) -> "Picture":
        """This picture at another size, which keeps shared work of its own."""
        return self if shape == self.shape else self.shared(_resize_picture, shape)


def _resize_picture(picture: Picture, shape: tuple[int, int]) -> Picture:
    return Picture(resize(picture.image, shape))


class Scene(SharedWork):
    """A picture and its labels, with the work that depends on both."""

    def __init__(self, picture: Picture, labels: Labels) -> None:
        super().__init__()
        self.picture = picture
        self.image = picture.image
        self.labels = labels

    @classmethod
    def of(cls, image: Floats, labels: Labels) -> Self:
        """Make a scene that shares nothing with any other."""
        return cls(Picture(image), labels)

    def resized(self, shape: tuple[int, int]) -> "Scene":
        """This scene at another size. Thin strokes survive."""
        if shape == self.picture.shape:
            return self
        return Scene(self.picture.resized(shape), resize_labels(self.labels, shape))

    def pin(self, alpha: Floats) -> Floats:
        """Return `alpha` clipped to 0..1, with every marked pixel at its value."""
        pinned: Floats = np.clip(alpha, 0, 1, dtype=np.float32)
        np.copyto(pinned, self.labels == FOREGROUND, where=self.labels != UNKNOWN)
        return pinned
