"""From a draft to a Document: clear away what is no part of the book, and set the rest as plain text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from scant.document import Document
from scant.errors import FormatError
from scant.formats.books.draft import BookDraft, BookParagraph
from scant.formats.books.manuscript import SEPARATOR, Manuscript, heading_of, is_same_title
from scant.formats.books.pages import STYLED
from scant.formats.books.parts import find_parts
from scant.text.doubts import frame_doubts
from scant.text.gutenberg import body_range
from scant.text.headings import LONGEST_HEADING
from scant.text.layout import Known, Layout
from scant.text.matter import is_prose, matter_label
from scant.text.roles import is_break_mark

BREAK = "* * *"

_ORNAMENT = re.compile(
    r"(?<![a-z])(?:orn|ornament(?:al)?|(?:scene|section|space)?[ _-]?break|divider|separator|fleuron|dinkus"
    r"|asterism|asterisks|flourish|dingbat)(?![a-z])",
    re.IGNORECASE,
)
_WAY_BACK = re.compile(
    r"\W*(?:(?:(?:back|return|go|skip) to (?:the )?)?(?:top|(?:table of )?contents?|toc|index|home)"
    r"|(?:next|prev(?:ious)?|back)(?: chapter| page)?)\W*",
    re.IGNORECASE,
)
_FRAME_FIELD = re.compile(r"^(Title|Author) ?: *(\S.*)", re.MULTILINE)


def finish(draft: BookDraft, name: str) -> Document:
    """A paragraph is cleared away by emptying its text, so that the places in the draft stay right."""
    _clear_navigation(draft)
    _read_images(draft)
    _clear_frame(draft)
    _mark_breaks(draft.paragraphs)
    kept = [at for at, one in enumerate(draft.paragraphs) if one.text]
    if not kept:
        raise FormatError("it holds no text" + "; " * bool(draft.doubts) + " ".join(draft.doubts))
    paragraphs = [draft.paragraphs[at] for at in kept]
    divisions = [
        replace(one, start=bisect_left(kept, one.start), end=bisect_left(kept, one.end))
        for one in draft.divisions
    ]
    metadata = {key: " ".join(value.split()) for key, value in draft.metadata.items() if value.strip()}
    book = Manuscript(paragraphs, list(metadata.values()))
    contents = find_parts(book, divisions, bisect_left(kept, draft.story_start))
    contents = replace(contents, doubts=(*draft.doubts, *contents.doubts))
    return Document(name, book.text, metadata=metadata, layout=Layout(book.text, Known(contents=contents)))


def _clear_navigation(draft: BookDraft) -> None:
    """Runs of links go. They still show which paragraphs are headings."""
    paragraphs, anchors = draft.paragraphs, draft.anchors
    # A heading may link back to the contents, so a paragraph that an earlier link leads to is no entry.
    targets = {anchors.get(link.target, 0) for link in draft.links} | {
        one.start for one in draft.divisions if one.is_listed
    }
    for at, paragraph in enumerate(paragraphs):
        targets.update(place for link in paragraph.links if (place := anchors.get(link.target, 0)) > at)

    def is_entry(at: int) -> bool:
        paragraph = paragraphs[at]
        if not paragraph.links or (
            at in targets and all(anchors.get(one.target, 0) <= at for one in paragraph.links)
        ):
            return False
        linked = sum(len(link.label) for link in paragraph.links)
        is_short = len(paragraph.text) < LONGEST_HEADING * len(paragraph.links)
        return 3 * linked > 2 * len(paragraph.text) or (is_short and not is_prose([paragraph.text]))

    filled = [at for at, one in enumerate(paragraphs) if one.sort in ("text", "heading") and one.text]
    above: BookParagraph | None = None
    for are_entries, group in groupby(filled, is_entry):
        run = [paragraphs[at] for at in group]
        links = [link for one in run for link in one.links]
        if are_entries and (len({link.target for link in links}) > 1 or _WAY_BACK.fullmatch(run[0].text)):
            draft.links += links
            if above and matter_label(above.text[:LONGEST_HEADING]) in ("contents", "list"):
                above.text = ""
            for paragraph in run:
                paragraph.text = ""
        above = run[-1]
    for link in draft.links:
        at = bisect_left(filled, anchors.get(link.target, len(paragraphs)))
        target = paragraphs[filled[at]] if at < len(filled) else None
        if target and target.sort == "text" and is_same_title(target.text, link.label):
            target.sort, target.level = "heading", STYLED


def _read_images(draft: BookDraft) -> None:
    """A picture may stand for a heading or for a scene break. Any other goes."""
    paragraphs = draft.paragraphs
    uses = Counter(one.picture for one in paragraphs if one.picture)
    labels = {one.start: one.label for one in draft.divisions if one.is_listed}
    for at, image in enumerate(paragraphs):
        if image.sort != "image":
            continue
        named = heading_of(image.text)
        below = next((one for one in paragraphs[at + 1 : at + 3] if one.sort in ("text", "heading")), None)
        is_ornament = _ORNAMENT.search(f"{image.picture} {image.text}") or is_break_mark(
            image.text[:LONGEST_HEADING]
        )
        is_title = (
            (image.level and not is_ornament and not _is_stock(image.text))
            or (named and named.rank in ("chapter", "part", "episode"))
            or is_same_title(image.text, labels.get(at, ""))
        )
        is_doubled = below and (
            (below.sort == "heading" and (below.level == image.level > 0 or not (named and named.number)))
            or (named and (other := heading_of(below.text)) and other.number == named.number > 0)
        )
        if is_title and not is_doubled and image.text:
            image.sort, image.level = "heading", image.level or STYLED
        else:
            image.sort, image.text = "break" if is_ornament or uses[image.picture] > 1 else "image", ""


def _is_stock(description: str) -> bool:
    return (
        re.fullmatch(
            r"(?i)\W*(?:image|picture|illustration|decoration|logo|.*\.\w{3,4})?\W*", description[:300]
        )
        is not None
    )


def _clear_frame(draft: BookDraft) -> None:
    """Project Gutenberg's header and licence go, where no class has marked them."""
    filled = [one for one in draft.paragraphs if one.text]
    text = SEPARATOR.join(one.text for one in filled)
    start, end = body_range(text)
    if end - start == len(text):
        return
    draft.doubts += frame_doubts(text, start, end)
    draft.metadata |= {key.lower(): value for key, value in _FRAME_FIELD.findall(text, 0, start)}
    offset = 0
    for paragraph in filled:
        length = len(paragraph.text)
        paragraph.text = paragraph.text[max(start - offset, 0) : max(end - offset, 0)].strip()
        offset += length + len(SEPARATOR)


def _mark_breaks(paragraphs: Sequence[BookParagraph]) -> None:
    """One mark for each run of breaks that stands between two paragraphs of text."""
    # Empty paragraphs are breaks only in a book that does not space all its paragraphs with them.
    sorts = Counter(one.sort for one in paragraphs)
    runs = sum(sort == "space" for sort, _ in groupby(one.sort for one in paragraphs))
    spaces_count = 4 * runs < sorts["text"]
    counts_to_thirty = any(one.text.rstrip(".") == "XXIX" for one in paragraphs)
    above = mark = None
    for paragraph in paragraphs:
        is_mark = len(paragraph.text) < LONGEST_HEADING and is_break_mark(paragraph.text)
        if paragraph.sort == "break" or (is_mark and not (counts_to_thirty and "XXX" in paragraph.text)):
            paragraph.sort, paragraph.text, mark = "break", "", paragraph
        elif paragraph.sort == "space" and spaces_count:
            mark = mark or paragraph
        elif paragraph.text:
            if mark and above and _divides(above, mark, paragraph):
                mark.sort, mark.text = "break", BREAK
            above, mark = paragraph, None


def _divides(above: BookParagraph, mark: BookParagraph, below: BookParagraph) -> bool:
    for paragraph in above, below:
        named = heading_of(paragraph.text)
        if (
            paragraph.sort == "heading"
            or paragraph.is_matter
            or (named and named.rank in ("chapter", "part"))
        ):
            return False
        is_plain = not paragraph.is_set_off and "\n" not in paragraph.text and is_prose([paragraph.text])
        if mark.sort == "space" and not is_plain:
            return False
    return mark.sort == "break" or not above.text.endswith((":", ","))
