"""What scant raises and warns about. Each message names the cause and the way out."""


class ScantError(Exception):
    """The data has errors, or something that is needed is missing."""


class UsageError(ScantError, ValueError):
    """The call itself is wrong, whatever the data holds."""


class MissingTextError(ScantError):
    """A corpus that ships without its texts was asked for one."""


class ScantWarning(UserWarning):
    """Something was read or written differently from how it stood."""


class FormatError(ScantError):
    """A file is not in the format that its suffix promises."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


def cause_of(error: Exception) -> str:
    """Why one document failed, for a run that goes on with the others."""
    if isinstance(error, MemoryError):
        return "there is too little memory for it; split it, or use fewer --jobs"
    return str(error) if isinstance(error, ScantError) else f"scant failed on it ({error!r})"
