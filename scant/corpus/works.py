"""Which book each document is from, as far as the names tell. Splits and folds never part a work."""

import os
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from posixpath import basename, dirname

from scant.corpus.titles import FileName, folded, is_shelf, is_title
from scant.errors import ScantWarning
from scant.util.files import composed
from scant.util.messages import listed

Works = dict[str, str | None]
"""Each document's work, or None where the names cannot tell."""

_FIRST_CATALOGUE_NUMBER = 500
"""War and Peace has 361 chapters."""


def works_of(stated: Mapping[str, str | None], source: str = "") -> Works:
    """Fill in the works that no release states. `source` is the path that the documents were read from."""
    ids = sorted(stated)
    title = composed(re.sub(r"(?i)\.zip$", "", Path(os.path.abspath(source)).name))
    if len(ids) > 1 and all(map(str.isdecimal, ids)) and os.path.exists(source) and is_book(title, ids):
        found: Works = dict.fromkeys(ids, title)
        if not any(stated.values()):
            warnings.warn(
                f"took {listed(ids, 3)} for the chapters of one book, {title}", ScantWarning, stacklevel=3
            )
    else:
        found = _on_shelf("", ids)
        found |= dict.fromkeys(_scattered(found))
    # A new chapter joins the work that a release has stated for the others.
    renamed = {found[name]: work for name, work in stated.items() if work and found[name]}
    works = {name: stated[name] or renamed.get(found[name], found[name]) for name in ids}
    return works if len(ids) > 1 else {name: work or name for name, work in works.items()}


def cannot_tell(ids: Sequence[str]) -> str:
    return (
        f"the names do not tell whether these are chapters of one book or different books: {listed(ids)}; "
        "put each book in a folder with its title"
    )


def is_book(folder: str, ids: Iterable[str]) -> bool:
    """Whether a folder has a book's name, and holds nothing but that book's chapters."""
    names = [FileName.of(name.partition("/")[0]) for name in ids]
    chapters = [name.is_chapter or (name.is_numbered and name.key == folded(folder)) for name in names]
    return is_title(folder) and bool(names) and all(chapters) and not _are_catalogued(names)


def _children(ids: Iterable[str]) -> dict[str, list[str]]:
    """The files and folders at the top, each with what it holds. A file holds the empty name."""
    children = defaultdict(list)
    for name in ids:
        child, _, below = name.partition("/")
        children[child].append(below)
    return children


def _on_shelf(shelf: str, ids: Collection[str]) -> Works:
    """Where each name stands for a book or a part of one. Folders such as `train` or `texts` say nothing."""
    members: dict[tuple[str, bool], dict[str, str]] = defaultdict(dict)
    for name in ids:
        parts = name.split("/")
        while len(parts) > 1 and is_shelf(parts[0]):
            del parts[0]
        members[parts[0], len(parts) > 1][name] = "/".join(parts[1:])
    titles = _titles([FileName.of(*child) for child in members])
    found: Works = {}
    for (child, is_folder), held in members.items():
        title = titles[FileName.of(child, is_folder)]
        below = _in_folder(f"{shelf}{child}/", list(held.values())) if is_folder and title else {}
        found |= {name: below.get(rest, title and shelf + title) for name, rest in held.items()}
    return found


def _in_folder(folder: str, ids: Collection[str]) -> Works:
    """The documents that are not the folder's own chapters, as in `author/book/01` or `author/book_01`."""
    names = {child: FileName.of(child, any(held)) for child, held in _children(ids).items()}
    if any(name.is_chapter or name.is_generic or is_shelf(child) for child, name in names.items()):
        return {}
    if _counted_off([name for name in names.values() if name.is_folder and name.position is not None]):
        return {}
    files = [name for name in names.values() if not name.is_folder]
    numbered = all(name.is_divided or name.number is not None for name in files)
    several = numbered and len({name.key for name in files}) > 1
    found = _on_shelf(folder, [name for name in ids if several or "/" in name])
    return {name: work for name, work in found.items() if work}


def _titles(names: Collection[FileName]) -> dict[FileName, str | None]:
    """The work of each name on one shelf."""
    groups: dict[str, list[FileName]] = defaultdict(list)
    for name in sorted(names, key=lambda name: name.stem):
        groups[name.key].append(name)
    titles: dict[FileName, str | None] = {}
    for group in groups.values():
        titles |= _of_one_title(group, is_only_title=len(groups) == 1)
    alone = [name for name, *others in groups.values() if not (others or name.is_divided)]
    return titles | dict.fromkeys(_counted_off([name for name in alone if name.position is not None]))


def _of_one_title(group: list[FileName], is_only_title: bool) -> dict[FileName, str | None]:
    first = group[0]
    is_one_name = len({folded(name.stem) for name in group}) == 1
    if first.is_generic or not first.key:
        if _are_catalogued(group):
            return {name: name.up_to_number for name in group}
        # story1_ch1 and story2_ch1 are two stories, but book1_ch1 and book2_ch1 may be one novel.
        are_wholes = all(name.is_folder or (name.is_divided and name.key != "book") for name in group)
        are_lettered = all(re.search(r"(?i)[-_ ][a-hj-u]$", name.stem) for name in group)
        if first.key and (is_one_name or are_wholes or are_lettered):
            return {name: name.stem for name in group}
        is_word = is_one_name and not first.is_chapter  # a book may be called V
        return dict.fromkeys(group, first.stem if is_word else None)
    if is_one_name:
        return dict.fromkeys(group, first.stem)
    is_large = any((name.number or 0) >= _FIRST_CATALOGUE_NUMBER for name in group)
    if is_large or (is_only_title and all(name.is_glued for name in group)):
        return {name: name.stem if name.is_divided else None for name in group}
    return dict.fromkeys(group, first.title)


def _are_catalogued(names: Collection[FileName]) -> bool:
    """Whether the numbers are large and far apart, as Project Gutenberg's are."""
    if any(name.number is None or name.says_chapter for name in names):
        return False
    numbers = sorted({name.number or 0 for name in names})
    close = sum(later - earlier < 3 for earlier, later in pairwise(numbers))
    return numbers[-1] >= _FIRST_CATALOGUE_NUMBER and 2 * close < len(numbers)


def _counted_off(names: list[FileName]) -> list[FileName]:
    """`01_dawn` and `02_noon` may be chapters or stories. `158_emma` and `1342_pride` are books."""
    numbers = {name.position or 0 for name in names}
    if len(numbers) < 2:
        return []
    is_padded = max(numbers) < 100 and any(name.stem.startswith("0") for name in names)
    is_dense = max(numbers) - min(numbers) < 2 * len(numbers) or {1, 2} <= numbers
    return names if is_padded or is_dense else [name for name in names if name.says_chapter]


def _scattered(found: Works) -> list[str]:
    """`a/nets_01` and `b/nets_02` may be one book. Two books of one title would each have a chapter 1."""
    namesakes: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for document, work in found.items():
        name = FileName.of(basename(document))
        if name.is_chapter:
            name = FileName.of(basename(dirname(document)), is_folder=True)
        if work and name.key and not name.is_generic and (name.is_divided or name.number is not None):
            namesakes[name.key].append((document, work))
    return [
        document
        for group in namesakes.values()
        if len({dirname(document) for document, _ in group}) > 1
        and len({work for _, work in group}) > 1
        and len({basename(document) for document, _ in group}) == len(group)
        for document, _ in group
    ]
