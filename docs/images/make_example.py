"""Redraw the README's picture: `python docs/images/make_example.py`.

It needs the `semantic` extra, and scikit-image for its photo of a cup.
"""

from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

import automatte
from automatte import example

portrait = automatte.cut(example.PHOTO)
cup = automatte.cut(skimage.data.coffee())
panels = []
for result, window, backdrop in (
    (portrait, np.s_[:256, 100:356], (0.2, 0.45, 0.7)),
    (cup, np.s_[:, 70:490], (1, 1, 1)),
):
    alpha = result.alpha[..., None]
    for pixels in (result.photo.rgb, alpha * result.foreground + (1 - alpha) * backdrop):
        panel = Image.fromarray(np.rint(255 * pixels[window]).astype(np.uint8))
        panels.append(
            panel.resize((panel.width * 400 // panel.height, 400), Image.Resampling.LANCZOS)
        )
Image.fromarray(np.hstack(panels)).save(Path(__file__).with_name("example.jpg"), quality=88)
