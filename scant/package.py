"""Facts about this copy of scant."""

from importlib.util import find_spec
from pathlib import Path

from scant.errors import ScantError

VERSION = "0.3.0"


def bundled(name: str) -> Path:
    """`corpora` or `guidelines`: inside the package when it was installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def signature(**settings: object) -> str:
    """Everything that a score depends on, in one string that a paper can quote."""
    return "|".join(f"{name}:{value}" for name, value in {**settings, "scant": VERSION}.items())


def require(module: str, purpose: str, extra: str | None = None) -> None:
    """Stop with the install command if an optional library, or one of an `extra`, is missing."""
    if find_spec(module) is None:
        # scant is not on PyPI, where its name may be someone else's.
        command = (
            f"`pip install '.[{extra}]'` in scant's source folder" if extra else f"`pip install {module}`"
        )
        raise ScantError(f"{purpose} needs {module}; run {command}")
