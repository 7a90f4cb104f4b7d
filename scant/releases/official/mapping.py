"""Which annotator and which text each file of the official corpus is: its name says so, or the user does."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from scant.errors import ScantError
from scant.releases.official.thesis import ANNOTATORS, TABLE_5_4, shortfall
from scant.util.messages import listed
from scant.util.tables import read_tsv

COLUMNS = ("file", "annotator", "id")
LEFT_OUT = "-"

_BOOKS = {
    "bunnies": r"bunnies",
    "oz": r"wizard|(?<![a-z])w?oz",
    "sherlock-holmes": r"sherlock|holmes",
    "pride-and-prejudice": r"pride|prejudice|p&p",
    "two-cities": r"cities",
    "gatsby": r"gatsby",
}
_ANNOTATOR = re.compile(r"(?<![a-z])(?:a|ann|annotator) ?0?([12])(?!\d)")
_CHAPTER = re.compile(r"ch(?:ap(?:ter)?)? ?0*(\d+)(?:[ /]?p(?:t|art)? ?0*(\d+))?")


class Place(NamedTuple):
    """Either may be empty, where it is not known."""

    annotator: str
    id: str


def arrange(files: Mapping[str, bytes], mapping: Path | None) -> dict[Place, tuple[bytes, bytes]]:
    """Each annotation's text and `.ann`. Only a mapping can vouch for less than the whole corpus."""
    places = {name: _named_place(name) for name in sorted(files)} | (_read(mapping, files) if mapping else {})
    places = {name: place for name, place in places.items() if place.id != LEFT_OUT}
    texts = {name[:-4]: name for name in places if name.lower().endswith(".txt")}
    texts_by_id = defaultdict(set)
    for name in texts.values():
        texts_by_id[places[name].id].add(files[name])
    standoffs = [name for name in places if name.lower().endswith(".ann")]
    pairs: dict[Place, tuple[bytes, bytes]] = {}
    faults = defaultdict(list)
    for name in standoffs:
        place = places[name]
        found = {files[texts[name[:-4]]]} if name[:-4] in texts else texts_by_id[place.id]
        if not all(place):
            faults["no annotator or no id"].append(name)
        elif len(found) != 1:
            faults["no .txt beside it, nor just one with its id"].append(name)
        elif pairs.setdefault(place, pair := (min(found), files[name])) != pair:
            faults["the annotator and id of another file"].append(name)
    lines = [f"{fault}: {listed(names, 3)}" for fault, names in faults.items()]
    if not lines and not (mapping and pairs) and (lacking := shortfall((id, by) for by, id in pairs)):
        lines = [f"found {lacking}; supply the rest, or confirm these with a mapping"]
    if lines:
        apart = not all(name[:-4] in texts for name in standoffs)
        raise ScantError(_request(lines, {name: places[name] for name in (places if apart else standoffs)}))
    return pairs


def _named_place(name: str) -> Place:
    """A path must name one annotator, or one book and one chapter, and no other."""
    words = re.sub(r"[-_. ]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:-4])).lower()
    # A folder may be called after both annotators.
    named = [set(_ANNOTATOR.findall(level)) for level in words.split("/")]
    annotators = {f"A{min(numbers)}" for numbers in named if len(numbers) == 1}
    books = [book for book, spelling in _BOOKS.items() if re.search(spelling, words)]
    chapters = {f"ch{chapter}" + (part and f"-p{part}") for chapter, part in _CHAPTER.findall(words)}
    return Place(
        annotators.pop() if len(annotators) == 1 else "",
        f"{books[0]}/{chapters.pop()}" if len(books) == len(chapters) == 1 else "",
    )


def _read(mapping: Path, files: Mapping[str, bytes]) -> dict[str, Place]:
    places: dict[str, Place] = {}
    for row in read_tsv(mapping, COLUMNS):
        name, place = row["file"], Place(row["annotator"].upper(), row["id"])
        if not name:
            continue
        if name not in files:
            raise ScantError(f"{mapping}: there is no file {name!r}; there are {listed(sorted(files), 3)}")
        if place.annotator not in ("", *ANNOTATORS) and place.id != LEFT_OUT:
            raise ScantError(f"{mapping}: the annotator of {name} is {row['annotator']!r}; write A1 or A2")
        if not re.fullmatch(rf"|{LEFT_OUT}|[a-z0-9][a-z0-9-]*/\w[\w-]*", place.id):
            raise ScantError(f"{mapping}: the id of {name} is {place.id!r}; write one like oz/ch2")
        if places.setdefault(name, place) != place:
            raise ScantError(f"{mapping}: {name} has two rows that differ; delete one")
    return places


def _request(faults: list[str], places: Mapping[str, Place]) -> str:
    draft = io.StringIO()
    rows = [(name, *place) for name, place in places.items()]
    csv.writer(draft, delimiter="\t", lineterminator="\n").writerows([COLUMNS, *rows])
    return (
        "\n  ".join(["the files' names do not give the official corpus:", *faults])
        + f"\nThe annotators are A1 and A2, and the ids are {', '.join(TABLE_5_4)}. The id {LEFT_OUT} leaves "
        "a file out.\nSave the lines below with their tabs, fill the gaps, and pass --mapping FILE.\n\n"
        + draft.getvalue().removesuffix("\n")
    )
