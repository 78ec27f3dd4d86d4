"""Random walks on a weighted graph (Grady 2006)."""

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Doubles


def absorption(
    first: NDArray[np.intp],
    second: NDArray[np.intp],
    weights: Doubles,
    wins: Doubles,
    losses: Doubles,
) -> Doubles:
    """For each node, the chance that a walk from it ends in a win.

    A walk takes the links from `first` to `second`, either way, or ends at its node, each in
    proportion to its weight.
    """
    # Imported here because trimaps and masks do not need it, and it is slow to load.
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    count, nodes = len(wins), np.arange(len(wins))
    wins, losses = wins + 1e-8, losses + 1e-8
    diagonal = np.bincount(first, weights, count) + np.bincount(second, weights, count)
    places = np.concatenate([first, second, nodes]), np.concatenate([second, first, nodes])
    matrix = csc_array((np.concatenate([-weights, -weights, diagonal + wins + losses]), places))
    options = {"SymmetricMode": True}
    chances: Doubles = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options).solve(
        wins
    )
    return chances
