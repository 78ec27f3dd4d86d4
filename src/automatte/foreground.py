"""The subject's own colours, freed of the backdrop that shows through its soft parts."""

from automatte.arrays import Floats
from automatte.files import ImageSource, read_matte, read_photo
from automatte.numerics.layers import foreground_colours


def estimate_foreground(image: ImageSource, alpha: ImageSource) -> Floats:
    """Return the foreground colours: float32 (H, W, 3), in 0..1, not premultiplied."""
    photo = read_photo(image)
    return foreground_colours(photo.rgb, read_matte(alpha, photo.shape, "alpha"))
