"""The exceptions that callers can act on."""


class InputError(ValueError):
    """The caller's input cannot be used. The message says why, and what to do."""


class CancelledError(Exception):
    """The work was called off before it finished."""
