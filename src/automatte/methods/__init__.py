"""The published matting algorithms, and the registry that the command, editor and docs read."""

from importlib import import_module
from typing import TYPE_CHECKING

from automatte.errors import InputError

if TYPE_CHECKING:
    from automatte.methods.base import Method

# Each class is in the file of its key, and is named, not imported,
# so that listing them does not import Numba.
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
    module = import_module(f"{__name__}.{name.replace('-', '_')}")
    method: type[Method] = getattr(module, METHODS[name])
    return method
