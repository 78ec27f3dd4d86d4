"""The subject's own colours, freed of the backdrop that shows through its soft parts."""

import numpy as np

from automatte.arrays import Floats
from automatte.files import Photo
from automatte.numerics.layers import foreground_colours


def foreground(photo: Photo, alpha: Floats) -> Floats:
    """(H, W, 3), in 0..1, not premultiplied. `alpha` is the matte times the photo's opacity."""
    if photo.opacity is not None:
        # The colours were mixed by the matte alone.
        alpha = np.divide(alpha, photo.opacity, out=np.zeros_like(alpha), where=photo.opacity > 0)
    return foreground_colours(photo.rgb, alpha)
