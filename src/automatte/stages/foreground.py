"""The subject's own colours, freed of the backdrop that shows through its soft parts."""

from automatte.arrays import Floats
from automatte.files import Photo
from automatte.numerics.layers import foreground_colours


def foreground(photo: Photo, alpha: Floats) -> Floats:
    """(H, W, 3), in 0..1, not premultiplied."""
    return foreground_colours(photo.rgb, alpha)
