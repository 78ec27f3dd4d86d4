"""Leave alone what a mask has right already."""

import numpy as np

from automatte.arrays import UNKNOWN, Floats
from automatte.hints import Hints
from automatte.models.edge_tiles import is_soft
from automatte.numerics.resample import blur, resize

# A mask is off if this share of the change to it survives a blur.
COARSE_SHARE = 0.55
_FADE = 0.03
_NEARLY_SOLID = 0.99


def with_its_density(alpha: Floats, mask: Floats) -> Floats:
    """If a soft mask is a true matte that only lacks detail, give `alpha` its local means."""
    mask = resize(mask, (len(alpha), alpha.shape[1]))
    if not is_soft(mask):
        return alpha
    change = alpha - mask
    coarse_share = float(abs(blur(change, 3)).sum() / (abs(change).sum() + 1e-6))
    trust = min((COARSE_SHARE - coarse_share) / _FADE, 1)
    if trust <= 0:
        return alpha
    # Solid and clear pixels take none of it, or a hard edge would get a halo.
    fractional = np.minimum(12 * blur(alpha * (1 - alpha), 1), 1)
    restored: Floats = alpha - trust * fractional * blur(change, 2)
    return restored


def keep_its_solid(alpha: Floats, hints: Hints) -> None:
    """Networks leave solid parts a level or two short, which does not need changing."""
    assert hints.mask is not None
    agreed = (alpha == 1) & (hints.mask > _NEARLY_SOLID) & (hints.labels == UNKNOWN)
    np.copyto(alpha, hints.mask, where=agreed)
