"""The strokes that people paint, made from a true matte."""

import cv2
import numpy as np

from automatte.arrays import labels_from
from training.drawing import depth, noise
from training.textures import pick


def strokes(rng, alpha):
    """Labels, from one short line on each side to a backdrop coloured in with a big brush."""
    style = pick(rng, ["short", "long", "curved", "filled"], [0.3, 0.25, 0.4, 0.05])
    sides = []
    for side, most in ((alpha > 0.9, 2), (alpha < 0.03, 4)):
        inward, marks = depth(side), np.zeros(alpha.shape, np.uint8)
        if style == "filled" and rng.random() < 0.7:
            marks |= (inward > rng.uniform(3, 25)) & (noise(rng, len(alpha), 80) > rng.normal(-1))
        for _ in range(rng.integers(most // 2, most + 1) + (style == "curved")):
            if style == "curved" and rng.random() < 0.8:
                _along_edge(rng, inward, marks)
            else:
                line(rng, inward, marks, 3 if style == "short" else 16)
        sides.append((marks > 0) & side)
    return labels_from(*sides)


def line(rng, inward, marks, tries):
    """Draw the longest of some straight lines that stay well inside, away from other marks."""
    margin = min(rng.uniform(1.5, 7), 0.6 * inward.max())
    points = np.argwhere(inward >= margin)[:, ::-1]
    ends = points[rng.integers(len(points), size=(2, 4 * tries))]
    paths = np.linspace(*ends, 24).round().astype(int)
    inside = np.minimum.accumulate(inward[paths[..., 1], paths[..., 0]] >= margin).sum(axis=0)
    lengths = np.hypot(*(ends[1] - ends[0]).T) * inside
    if marks.any():
        lengths *= -depth(marks > 0)[paths[..., 1], paths[..., 0]].max(axis=0).clip(-40, -1)
    best = lengths.argmax()
    last = int((inside[best] - 1) * (1 if tries > 4 else rng.uniform(0.25, 0.8)))
    cv2.line(marks, paths[0, best].tolist(), paths[last, best].tolist(), 1, _width(rng))


def _along_edge(rng, inward, marks):
    region = inward >= min(rng.uniform(3, 20), rng.uniform(0.4, 0.9) * inward.max())
    frame = rng.integers(2, 16)
    region[:frame] = region[-frame:] = region[:, :frame] = region[:, -frame:] = False
    contours, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return line(rng, inward, marks, 4)
    lengths = np.array([len(each) for each in contours])
    contour = pick(rng, contours, lengths / lengths.sum())
    path = np.roll(contour, rng.integers(len(contour)), axis=0)[: rng.integers(20, 130)]
    return cv2.polylines(marks, [path], False, 1, _width(rng))


def _width(rng):
    return pick(rng, [1, 2, 4], [0.55, 0.38, 0.07])
