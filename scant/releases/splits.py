"""Give each document of a release its work, and each work its split."""

import random
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from scant.corpus.manifest import NAME
from scant.corpus.works import Works, cannot_tell
from scant.errors import ScantError, ScantWarning
from scant.util.files import composed
from scant.util.messages import listed
from scant.util.output import StrPath
from scant.util.tables import read_tsv

SHARES = {"train": 0.7, "dev": 0.15, "test": 0.15}

PARTED_TEXT = "your splits put one text in two of them"

_SAY_WHICH = "pass --splits with a TSV file that has the columns document and work"


class Placement(NamedTuple):
    work: str
    split: str
    is_dealt: bool = False


def place(works: Works, given: Mapping[str, str] | StrPath | None, seed: int) -> dict[str, Placement]:
    """By document. Whatever `given` names is a document, a folder or a work."""
    work_by_name, split_by_name = _choices(given)
    if unused := sorted(work_by_name.keys() - {name for pair in works.items() for name in _names(*pair)}):
        warnings.warn(
            f"the splits name documents that are not here: {listed(unused)}", ScantWarning, stacklevel=3
        )
    stated = {
        document: _look_up(work_by_name, _names(document, work)) or work for document, work in works.items()
    }
    # To give a split to a document or folder of no known book is to call it a work.
    found = {
        document: work or next((name for name in _names(document) if name in split_by_name), "")
        for document, work in stated.items()
    }
    if unknown := [document for document, work in found.items() if not work]:
        raise ScantError(f"{cannot_tell(unknown)}, or {_SAY_WHICH}, or document and split")
    if given is None or (work_by_name and not split_by_name):
        dealt = _deal(sorted(set(found.values())), seed)
        return {document: Placement(work, dealt[work], is_dealt=True) for document, work in found.items()}
    splits: dict[str, set[str]] = defaultdict(set)
    for document, work in found.items():
        splits[work].update(filter(None, [_look_up(split_by_name, _names(document, work))]))
    if missing := [
        work for work, names in splits.items() if not (names and re.fullmatch(NAME, "".join(names)))
    ]:
        raise ScantError(f"the splits give no name such as train, dev or test for {listed(missing)}")
    for work, names in splits.items():
        if len(names) > 1:
            raise ScantError(
                f"the splits put the work {work} in {' and '.join(sorted(names))}; give it one split, "
                f"or if its documents are different books, {_SAY_WHICH} as well as split"
            )
    return {document: Placement(work, min(splits[work])) for document, work in found.items()}


def check_twins(digests: Mapping[str, str], places: Mapping[str, Placement]) -> None:
    """One text under two ids is one work. Only the caller's own splits may say otherwise."""
    first_with: dict[str, str] = {}
    parted = []
    for document, digest in digests.items():
        twin = first_with.setdefault(digest, document)
        ours, theirs = places[document], places[twin]
        if ours.is_dealt and ours.work != theirs.work:
            raise ScantError(
                f"{twin} and {document} hold the same text, but count as different works; "
                f"take one out, put both in one folder, or {_SAY_WHICH}"
            )
        parted += [f"{twin} and {document}"] * (ours.split != theirs.split)
    if parted:
        warnings.warn(f"{PARTED_TEXT}: {listed(parted, 3)}", ScantWarning, stacklevel=3)


def _choices(given: Mapping[str, str] | StrPath | None) -> tuple[dict[str, str], dict[str, str]]:
    """The works and the splits that the caller gives, by name."""
    if given is None or isinstance(given, Mapping):
        return {}, _by_name((given or {}).items())
    rows = read_tsv(Path(given), (), optional=("document", "work", "split"))
    if not rows or len(rows[0]) < 2:
        raise ScantError(
            f"{given}:1: expected a tab-separated header with two of document, work and split, then rows"
        )
    works = _by_name((row.get("document", ""), composed(row.get("work", ""))) for row in rows)
    return works, _by_name((row.get("work") or row.get("document", ""), row.get("split", "")) for row in rows)


def _by_name(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in pairs:
        if name and value and (other := found.setdefault(composed(name).rstrip("/"), value)) != value:
            raise ScantError(f"the splits give {name} both {other} and {value}; keep one")
    return found


def _names(document: str, work: str | None = None) -> Iterator[str]:
    """What a caller may call a document, the most exact first."""
    yield from filter(None, (document, work))
    while document := document.rpartition("/")[0]:
        yield document


def _look_up(values: Mapping[str, str], names: Iterable[str]) -> str | None:
    return next((values[name] for name in names if name in values), None)


def _deal(works: Sequence[str], seed: int) -> dict[str, str]:
    """Each split gets its share of the works, and at least one as far as they go round."""
    # `random()` is the one part of the generator that Python promises never to change.
    order = sorted(works, key=lambda work: random.Random(f"{seed}/{work}").random())
    held_out = [name for name in ("test", "dev") for _ in range(max(1, round(SHARES[name] * len(works))))]
    return dict.fromkeys(order, "train") | dict(zip(order[1:], held_out, strict=False))
