"""Taking a coloured backdrop's cast off the subject's rim."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from automatte.arrays import Floats
from automatte.files.framing import Frame, bounds
from automatte.files.samples import resize_plane
from automatte.files.vips import blur

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# The rim is about this share of the subject's size deep, and at least this many pixels.
_DEPTH, _LEAST_DEPTH = 0.03, 6
# All that is measured varies slowly, so it is found on a grid with this many cells to that depth.
_CELLS = 6
# Backdrops cast no colour below the first saturation, and count in full from the second.
_SATURATIONS = (0.08, 0.2)


@dataclass(frozen=True, eq=False)
class Spill:
    """A rim pixel may lean to the backdrop's hue only as far as the subject behind it does."""

    step: int
    rim: Floats
    """1 at the edge, falling to 0 inside the subject."""
    hue: Floats
    """The nearby backdrop's colour without its grey, as a unit vector."""
    allowed: Floats
    """How much of that hue the subject has further in, as a share of its brightness."""

    @classmethod
    def measure(cls, colours: Callable[[int], Floats], alpha: Floats) -> Self:
        """`colours(step)` gives every `step`th pixel of the photo."""
        subject = bounds(alpha)
        depth = max(_DEPTH * (subject.height * subject.width) ** 0.5, _LEAST_DEPTH)
        step = int(depth // _CELLS)
        rgb, matte, sigma = colours(step), alpha[::step, ::step], depth / step / 2
        rim = np.clip(12 * blur(1 - matte, sigma) - 0.1, 0, 1)
        backdrop = _local_mean(rgb, (matte < 0.02).astype(np.float32), 2 * sigma)
        inner = _local_mean(rgb, (matte > 0.9) * (1.001 - rim), 2 * sigma)

        chroma = backdrop - backdrop.mean(axis=2, keepdims=True)
        length = np.linalg.norm(chroma, axis=2) + 1e-6
        hue = chroma / length[..., None]
        saturation = length / np.maximum(backdrop.max(axis=2), 0.25)
        rim *= np.interp(saturation, _SATURATIONS, (0, 1))
        allowed = np.maximum((inner * hue).sum(axis=2), 0) / np.maximum(inner.mean(axis=2), 1e-3)
        return cls(step, resize_plane(rim, alpha.shape), hue, allowed)

    def remove(self, colours: Floats, alpha: Floats, frame: Frame) -> None:
        """Correct the colours of a frame of the photo in place, keeping their brightness."""
        rim = frame.take(self.rim)
        at = np.nonzero((rim > 0) & (alpha > 0))
        cells = (at[0] + frame.top) // self.step, (at[1] + frame.left) // self.step
        seen, hue = colours[at], self.hue[cells]
        excess = (seen * hue).sum(axis=1) - self.allowed[cells] * seen.mean(axis=1)
        change = (rim[at] * np.maximum(excess, 0))[:, None] * (hue - (hue @ _LUMA)[:, None])
        colours[at] = np.maximum(seen - change, np.minimum(seen, 0))


def _local_mean(rgb: Floats, weight: Floats, sigma: float) -> Floats:
    """The weighted mean colour around each pixel, or that of the whole where none is near."""
    weighted = np.dstack([rgb * weight[..., None], weight])
    sums = blur(weighted, sigma) + 1e-3 * weighted.mean(axis=(0, 1))
    mean: Floats = sums[..., :3] / np.maximum(sums[..., 3:], 1e-12)
    return mean
