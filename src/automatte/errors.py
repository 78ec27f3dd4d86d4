"""The exceptions that callers can act on."""


class InputError(ValueError):
    """The caller's input cannot be used. The message says why, and what to do."""


class OptionError(InputError):
    """An input that an option would also mend. The editor lacks the option, and leaves that out."""

    def __init__(self, problem: str, option: str) -> None:
        super().__init__(problem, option)
        self.problem = problem

    def __str__(self) -> str:
        return " ".join(self.args)


class NoSubjectError(InputError):
    """With no hint, nothing in the photo stood out as its subject."""


class CancelledError(Exception):
    """The work was called off before it finished."""
