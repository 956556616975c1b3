"""The refusal of bad parameters or input."""


class InputError(ValueError):
    """Bad parameters or input. Each line of the message is a cause or a mend."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(line for line in lines if line))


class MissingColumnError(InputError):
    """A table lacks a column that the parameters name."""
