"""Redraw the README's picture: `python docs/images/make_example.py`."""

from pathlib import Path

import numpy as np
from PIL import Image

import automatte
from automatte import example

result = automatte.cut(example.PHOTO, strokes=example.STROKES)
photo, alpha, labels = result.photo.rgb, result.alpha[..., None], result.hints.labels[..., None]
panels = [
    photo,
    np.select([labels == 255, labels == 0], [(0.1, 0.8, 0.4), (0.95, 0.2, 0.3)], photo),
    alpha.repeat(3, axis=2),
    alpha * result.foreground + (1 - alpha) * (0.2, 0.45, 0.7),
]
strip = Image.fromarray(np.rint(255 * np.hstack(panels)).astype(np.uint8))
strip.resize((1600, 400), Image.Resampling.LANCZOS).save(
    Path(__file__).with_name("example.jpg"), quality=85
)
