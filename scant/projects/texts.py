"""Make a book's text safe for brat. This happens once, before any offset depends on it."""

from typing import NamedTuple

from scant.corpus.entries import Entry
from scant.errors import ScantError
from scant.text.chapters import split_chapters
from scant.text.doubts import frame_doubts
from scant.text.gutenberg import body_range
from scant.text.headings import printed_numbers
from scant.text.whitespace import normalise
from scant.util.messages import counted, excerpt
from scant.validation.options import Options


class Prepared(NamedTuple):
    texts: dict[str, str]
    """By document id."""
    notes: list[str]
    """What was changed or left out."""
    doubts: tuple[str, ...] = ()


def prepare(source: Entry, chapters: bool) -> Prepared:
    document = source.document(Options())
    original, marked = document.text, document.layout.known.contents
    whole = normalise(original)
    notes = ["normalised line endings and white space"] * (whole != original)
    start, end = (0, len(whole)) if marked else body_range(whole)  # a book's reader has done both already
    text = whole if end - start == len(whole) else normalise(whole[start:end])
    if text != whole:
        words = len(whole[:start].split()) + len(whole[end:].split())
        notes.append(f"left out Project Gutenberg's header and footer ({counted(words, 'word')})")
    if not text:
        raise ScantError(f"{source.text_path}: it holds no text to annotate; leave it out")
    doubts = tuple(frame_doubts(whole, start, end))
    if not chapters:
        return Prepared({source.id: text}, notes, doubts)
    contents = marked or split_chapters(text)
    for part in contents.parts:
        if part.kind != "chapter" and (matter := text[part.start : part.end].split()):
            opening = excerpt(" ".join(matter))
            notes.append(f"left out the {part.kind} matter ({counted(len(matter), 'word')}): '{opening}'")
    # A release takes the top folder of an id for the work.
    book, width = source.id.replace("/", "-"), max(2, len(str(len(contents.chapters))))
    texts = {
        f"{book}/{number:0{width}}": normalise(text[chapter.start : chapter.end])
        for number, chapter in enumerate(contents.chapters, 1)
    }
    notes.append(f"split into {counted(len(texts), 'chapter')}")
    headings = list(enumerate((chapter.heading for chapter in contents.chapters), 1))
    if len(headings) > 1 and any(number not in printed_numbers(heading) for number, heading in headings):
        named = (f"{number:0{width}} {excerpt(heading) or '(no heading)'}" for number, heading in headings)
        notes.append(f"the documents are numbered by position: {'; '.join(named)}")
    return Prepared(texts, notes, doubts + contents.doubts)
