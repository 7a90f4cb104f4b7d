"""Find the labels in what a chat model wrote. Its reasoning and its talk around them are left out."""

import re

from scant.projects.label.answers import AnswerLine
from scant.projects.label.folder import as_in_header, header_in

_THOUGHT = re.compile(r"(?i)<(/?)(?:think|thinking|thought|reasoning)>")
# Wider than what is sound, so that a faulty first or last label is not taken for talk.
_LABEL = re.compile(r"NONE$|[0-9]+(?:-[0-9]+)? |\W{,4}[0-9][-–0-9 \]*`:|]{,30}(?i:SDS|ST|NON|I?VDL)\b")


def labels_in(reply: str, sheet: str) -> list[AnswerLine]:
    """The lines from the first label to the last. Any talk between those is a fault."""
    lines = [line.strip() for line in _without_thoughts(reply).splitlines()]
    fenced, is_inside = [], False
    for line in lines:
        is_inside ^= line.startswith("```")
        fenced += [line] * is_inside
    if any(map(_LABEL.match, fenced)):
        lines = fenced
    lines = [line for line in lines if line and not line.startswith("```")]
    labels = [at for at, line in enumerate(lines) if _LABEL.match(line)]
    if not labels:
        return []
    # A model may answer twice, correcting itself.
    start = max((at for at in range(labels[-1]) if header_in(lines[at]) == as_in_header(sheet)), default=0)
    first = next(at for at in labels if at >= start)
    return [AnswerLine(f"line {at}", line) for at, line in enumerate(lines[first : labels[-1] + 1], 2)]


def _without_thoughts(reply: str) -> str:
    """Some servers leave out the opening tag. A thought that never closes holds no answer."""
    if not (tags := list(_THOUGHT.finditer(reply))):
        return reply
    closed = max((tag.end() for tag in tags if tag[1]), default=0)
    return reply[closed : next((tag.start() for tag in tags if tag.start() >= closed), None)]
