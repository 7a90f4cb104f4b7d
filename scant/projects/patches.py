"""A diff in one pass, for files whose lines keep their order. difflib is quadratic in scattered changes."""

import re
from collections.abc import Iterator, Sequence


def unified_diff(path: str, before: str, after: str) -> str:
    """With no lines of context."""
    old, new = (re.findall(r".*\n|.+", content) for content in (before, after))
    name = path + "\t" * (" " in path)  # or `patch` would end the name at the space
    lines = [f"--- {name}\n", f"+++ {name}\n"]
    for removed, added in _hunks(old, new):
        lines.append(f"@@ -{_place(removed)} +{_place(added)} @@\n")
        lines += [f"-{old[number]}" for number in removed] + [f"+{new[number]}" for number in added]
    return "".join(line if line[-1] == "\n" else line + "\n\\ No newline at end of file\n" for line in lines)


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    last_in_old = {line: number for number, line in enumerate(old)}
    left = right = old_start = new_start = 0
    while left < len(old) and right < len(new):
        if old[left] == new[right]:
            if (old_start, new_start) != (left, right):
                yield range(old_start, left), range(new_start, right)
            left, right = old_start, new_start = left + 1, right + 1
        elif last_in_old.get(new[right], -1) < left:  # nothing that is left of the old file matches it
            right += 1
        else:
            left += 1
    if (old_start, new_start) != (len(old), len(new)):
        yield range(old_start, len(old)), range(new_start, len(new))


def _place(lines: range) -> str:
    return str(lines.stop) if len(lines) == 1 else f"{lines.start + bool(lines)},{len(lines)}"
