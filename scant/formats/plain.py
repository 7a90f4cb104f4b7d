"""A story as plain text."""

import re

from scant.document import Document
from scant.errors import FormatError
from scant.text.encodings import decode_plain
from scant.util.files import File

_NOT_PROSE = {
    "HTML or XML": r"<(?:\?xml|!doctype|!--|(?:html|body|div|p|h[1-6])\b[^<>]*>|[a-z][^<>]*>\s*<[a-z])",
    "JSON": r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*(?:,\s*"|\]\s*\Z)',
    "RTF": r"\{\\rtf",
    "LaTeX": r"(?:%.*\n\s*)*\\documentclass",
    "a PDF": r"%PDF-",
}
_ONE_ELEMENT = re.compile(r"\ufeff?\s*<([A-Za-z][\w:.-]*)[\s>]")


def read(file: File, name: str) -> Document:
    text = decode_plain(file.read())
    opening = text[:4000].lstrip("\ufeff \t\r\n")
    kinds = [kind for kind, pattern in _NOT_PROSE.items() if re.match(pattern, opening, re.IGNORECASE)]
    if (element := _ONE_ELEMENT.match(opening)) and element[1] not in ("i", "b", "em"):
        kinds += ["HTML or XML"] * text[-200:].rstrip().endswith(f"</{element[1]}>")
    if kinds:
        rename = "end its name in .html, or in .xml for TEI, or " * (kinds[0] == "HTML or XML")
        raise FormatError(f"it is {kinds[0]}, not plain text; {rename}save the story alone as a .txt")
    return Document(name, text)
