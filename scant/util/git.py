"""Keep git from changing line endings, on which offsets and checksums depend."""

import re
import warnings
from pathlib import Path

from scant.errors import ScantWarning
from scant.util.output import StrPath, real_path, write_new

ATTRIBUTES = ".gitattributes"
_RULE = "* -text"
_CONTENT = f"# Offsets and checksums count every byte, so git must not convert line endings here.\n{_RULE}\n"


def keep_line_endings(folder: Path) -> bool:
    """Give a folder a `.gitattributes`, and say whether that is new. Somebody's own is never changed."""
    path = folder / ATTRIBUTES
    if not path.exists():
        write_new(folder, ATTRIBUTES, _CONTENT.encode())
        return True
    if not re.search(rb"(?m)^\s*(?:\*|\S*\.txt)\s(?:.*\s)?(?:-text|binary)\b", path.read_bytes()):
        message = (
            f"{path} lets git convert line endings, which moves the offsets; end it with the line `{_RULE}`"
        )
        warnings.warn(message, ScantWarning, stacklevel=2)
    return False


def is_in_repository(path: StrPath) -> bool:
    return any((folder / ".git").exists() for folder in real_path(path).parents)
