"""The published matting algorithms, and the registry that the command, editor and docs read."""

from typing import TYPE_CHECKING

import automatte
from automatte.errors import InputError

if TYPE_CHECKING:
    from automatte.methods.base import Method

# Classes are named, not imported, so that listing them does not import Numba.
METHODS = {
    "closed-form": "ClosedForm",
    "svm-bp": "SvmBp",
    "iterative-bp": "IterativeBp",
    "quantification": "Quantification",
}


def method_named(name: str) -> "type[Method]":
    """Return the method that the command line calls `name`."""
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Choose from {', '.join(METHODS)}.")
    method: type[Method] = getattr(automatte, METHODS[name])
    return method
