"""The scores of one matte."""

from dataclasses import dataclass

from automatte.errors import InputError

CRITERIA = ("auto", "cc", "mi")


@dataclass(frozen=True)
class Scores:
    """How well a matte fits its photo. Higher is better.

    A matte with next to no edge cannot be compared with the photo, and has `-inf` for CC, MI and
    their parts.
    """

    cc: float
    """Correlation (Kobayashi et al., eq. 3): the sum of its two parts, from -2 to 2."""
    mi: float
    """Mutual information (their eq. 2): the sum of its two parts, in nats."""
    cc_magnitude: float
    cc_direction: float
    mi_magnitude: float
    mi_direction: float
    auto: float | None = None
    """The default judge's score, if it was asked."""


def check_criterion(criterion: str) -> None:
    if criterion not in CRITERIA:
        raise InputError(f"There is no criterion {criterion!r}. Choose from {', '.join(CRITERIA)}.")
