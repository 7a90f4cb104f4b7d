"""Save a plot in the format that its file's suffix names."""

from pathlib import Path
from typing import TYPE_CHECKING

from scant.errors import UsageError
from scant.util.output import StrPath, open_output

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def picture_format(out: StrPath) -> str:
    """Ask before the long work, so that a wrong name does not waste it."""
    suffix = Path(out).suffix[1:].lower()
    if suffix not in ("png", "svg", "pdf"):
        raise UsageError(f"unknown type of picture {suffix!r}; choose from png, svg, pdf")
    return suffix


def save_picture(figure: "Figure", out: StrPath, dpi: int = 150) -> None:
    """The same figure gives the same bytes."""
    import matplotlib

    form = picture_format(out)
    undated = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(form)
    with open_output(out) as stream, matplotlib.rc_context({"svg.hashsalt": "scant"}):
        figure.savefig(stream, format=form, dpi=dpi, metadata=undated)
