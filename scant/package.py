"""Facts about this copy of scant."""

from pathlib import Path

VERSION = "0.1.0"


def bundled(name: str) -> Path:
    """`corpora` or `guidelines`: inside the package when it was installed, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def signature(**settings: object) -> str:
    """Everything that a score depends on, in one string that a paper can quote."""
    return "|".join(f"{name}:{value}" for name, value in {**settings, "scant": VERSION}.items())
