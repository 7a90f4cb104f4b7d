"""The little of a style sheet that changes the words: what it hides, and what gets a line of its own."""

import re
from functools import lru_cache

from scant.formats.books.tree import Node

LONGEST_STYLES = 300_000  # characters for one book; more are a web site's, and slow to parse

_SELECTOR = re.compile(r"(\w*)([.#][\w-]+)")
_INLINE = re.compile(r"(?:^|;)\s*(?:display\s*:\s*([\w-]+)|visibility\s*:\s*hidden)", re.IGNORECASE)


@lru_cache(maxsize=8)
def displays(sheet: str) -> dict[str, str]:
    """The `display` for selectors such as `.note`, `p.note` or `#note`. Rules under `@media` are not read."""
    if len(sheet) > LONGEST_STYLES or not ("display" in sheet or "visibility" in sheet):
        return {}

    import tinycss2

    found = {}
    try:
        for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule" and (display := _display(tinycss2.serialize(rule.content))):
                for selector in tinycss2.serialize(rule.prelude).split(","):
                    if simple := _SELECTOR.fullmatch(selector.strip()):
                        found[simple[1].lower() + simple[2]] = display
    except RecursionError:  # no real sheet nests so many brackets
        return {}
    return found


def _display(declarations: str) -> str:
    values = [(value or "none").lower() for value in _INLINE.findall(declarations)]
    return values[-1] if values else ""


def display_of(node: Node, rules: dict[str, str]) -> str:
    if style := node.get("style") and _display(node.get("style")):
        return style
    if "hidden" in node.attributes:
        return "none"
    names = [f"#{node.get('id')}", *(f".{name}" for name in node.get("class").split())] if rules else ()
    found = [rules.get(prefix + name) for name in names for prefix in (node.tag, "")]
    return next(filter(None, found), "")
