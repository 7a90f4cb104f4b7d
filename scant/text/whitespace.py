"""One form of a text, whatever its line endings."""

from scant.text.offsets import BOM


def normalise(text: str) -> str:
    """Only LF ends a line, and none ends in white space: brat corrupts a span over anything else."""
    lines = text.replace(BOM, "").replace("\r\r\n", "\n").splitlines()
    body = "\n".join([line.rstrip() for line in lines]).strip("\n")
    return body and body + "\n"
