"""Wang and Cohen's global samples, for pixels that have too few of a class nearby."""

import numpy as np
from numpy.typing import NDArray

from automatte.arrays import Doubles, Floats

_COMPONENTS = 5
_MOST_COLOURS = 4096
_FITTING_ROUNDS = 5


def draw_samples(colours: Floats, sets: int, size: int) -> Floats:
    """Draw (set, channel, sample) from (n, 3) colours, evenly from each part of their mixture."""
    rng = np.random.default_rng(0)
    colours = rng.choice(colours, min(len(colours), _MOST_COLOURS), replace=False)
    parts = _mixture_parts(colours.astype(float))
    drawn = [rng.choice(colours[parts[sample % len(parts)]], sets) for sample in range(size)]
    return np.stack(drawn, axis=2)


def _mixture_parts(colours: Doubles) -> list[NDArray[np.intp]]:
    """Fit a Gaussian mixture as GrabCut does, and list each component's members, largest first."""
    owners = np.zeros(len(colours), np.intp)
    for newcomer in range(1, _COMPONENTS):
        widest = max(_members(owners), key=lambda part: len(part) * colours[part].var(0).sum())
        centred = colours[widest] - colours[widest].mean(0)
        axis = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -1]
        owners[widest[centred @ axis > 0]] = newcomer
    for _ in range(_FITTING_ROUNDS):
        owners = np.argmax([_log_density(colours, colours[part]) for part in _members(owners)], 0)
    return sorted(_members(owners), key=len, reverse=True)


def _members(owners: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return [np.flatnonzero(owners == owner) for owner in np.unique(owners)]


def _log_density(colours: Doubles, members: Doubles) -> Doubles:
    """Twice the log of the weighted Gaussian fitted to `members`, less a constant."""
    covariance = np.cov(members.T, bias=True) + np.eye(3)
    centred = colours - members.mean(0)
    distances: Doubles = (centred @ np.linalg.inv(covariance) * centred).sum(axis=1)
    return float(np.log(len(members) ** 2 / np.linalg.det(covariance))) - distances
