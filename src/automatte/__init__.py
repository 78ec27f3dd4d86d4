"""Cut a subject out of a photo, hair and all."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from automatte.errors import InputError as InputError
    from automatte.mattes import compare as compare
    from automatte.mattes import error_map as error_map
    from automatte.mattes import estimate_foreground as estimate_foreground
    from automatte.mattes import rank as rank
    from automatte.mattes import score as score
    from automatte.methods.closed_form import ClosedForm as ClosedForm
    from automatte.methods.iterative_bp import IterativeBp as IterativeBp
    from automatte.methods.quantification import Quantification as Quantification
    from automatte.methods.svm_bp import SvmBp as SvmBp
    from automatte.numerics.threads import set_threads as set_threads
    from automatte.result import Result as Result
    from automatte.session import cut as cut

__version__ = "0.2.0"

# Exports load on first use, so that importing the package does not import Numba.
_EXPORTS = {
    "ClosedForm": "methods.closed_form",
    "InputError": "errors",
    "IterativeBp": "methods.iterative_bp",
    "Quantification": "methods.quantification",
    "Result": "result",
    "SvmBp": "methods.svm_bp",
    "compare": "mattes",
    "cut": "session",
    "error_map": "mattes",
    "estimate_foreground": "mattes",
    "rank": "mattes",
    "score": "mattes",
    "set_threads": "numerics.threads",
}
__all__ = list(_EXPORTS)


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'automatte' has no attribute {name!r}")
    return getattr(import_module(f"automatte.{_EXPORTS[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
