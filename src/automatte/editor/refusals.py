"""What goes wrong, in words that the page can show."""

import logging

from starlette.requests import ClientDisconnect

from automatte.errors import CancelledError, InputError, NoSubjectError, OptionError


class IncompleteError(InputError):
    """More strokes are needed. The page shows this as the next step, not as a problem."""


class GoneError(InputError):
    """The server does not hold the thing asked for, or no longer does."""


def explain(error: Exception) -> tuple[dict[str, str], int]:
    """The answer to send, and its HTTP status."""
    match error:
        case IncompleteError() | NoSubjectError():
            return {"message": str(error), "reason": "incomplete"}, 409
        case GoneError():
            return {"message": str(error), "reason": "gone"}, 410
        case OptionError():
            return {"message": error.problem}, 400
        case InputError():
            return {"message": str(error)}, 400
        case CancelledError() | ClientDisconnect():
            return {"message": "The editor is stopping."}, 503
        case MemoryError():
            return {"message": "There is not enough free memory for this photo."}, 500
    logging.getLogger(__name__).error("The editor met an unexpected error.", exc_info=error)
    return {"message": f"That failed unexpectedly: {error}. The terminal has the details."}, 500
