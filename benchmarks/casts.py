"""The figures of docs/cast.md: who is in each scene, and how well aliases are merged.

python benchmarks/casts.py classics SPLIT [MODEL]   with gold scenes, after `scant corpus fetch classics`
python benchmarks/casts.py people FOLDER [MODEL]    with predicted scenes, against speakers and addressees

The folder has NOVEL.txt and NOVEL.json: `characters` (each name's aliases) and `quotations` (each with
`fragments`, `speaker` and `addressees`), as the Project Dialogism Novel Corpus gives them.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

import scant
from scant.annotation import Span, free_ids, holders
from scant.metrics.classification import Matches
from scant.models.cast.books import joined_books
from scant.models.cast.english import PRONOUNS
from scant.models.cast.evidence import scene_numbers
from scant.models.cast.model import load_cast_model
from scant.models.cast.names import Names
from scant.models.cast.step import FindCast
from scant.models.cast.words import Words
from scant.schema import CHARACTER, SDS
from scant.util.tables import Table

LEAST_QUOTATIONS = 4


def folded(name):
    return " ".join(name.casefold().split()).removeprefix("the ")


def alias_scores(mentions, members):
    """B-cubed precision, recall and F1. A mention is an alias with its true bearer."""
    ours = {folded(alias): member.name for member in members for alias in member.aliases}
    both = Counter((ours.get(folded(alias), (folded(alias),)), true) for alias, true in mentions)
    scores = []
    for side in 0, 1:
        sizes = Counter(pair[side] for pair in both.elements())
        scores.append(sum(count**2 / sizes[pair[side]] for pair, count in both.items()) / both.total())
    return *scores, 2 * scores[0] * scores[1] / sum(scores)


def alias_table(books):
    """Each book is its mentions and our list."""
    rows = [
        [f"{system}, {unit}", *map(mean, zip(*scores, strict=True))]
        for unit, counted in (("by mention", list), ("by distinct alias", set))
        for system, merges in (("scant", True), ("nothing merged", False))
        for scores in [[alias_scores(counted(mentions), members * merges) for mentions, members in books]]
    ]
    return Table(f"Aliases: B-cubed, mean of {len(books)} books", ["", "precision", "recall", "F1"], rows)


def with_characters(document, spans):
    kept = [span for span in document.spans if span.type != CHARACTER]
    ids = free_ids("T", {span.id for span in kept})
    added = [replace(span, id=next(ids)) for span in spans]
    return document.with_annotation(replace(document.annotation, spans=(*kept, *added)))


def names_in_narration(chapter):
    """The simple rule, with no aliases."""
    words = Words.of(chapter.layout, chapter.annotation.select(SDS))
    names, scenes = Names.of(words, load_cast_model().lexicon), scene_numbers(words, chapter.annotation)
    chosen = names.uses["narrated"] & ~names.uses["small"] & (scenes[names.firsts] >= 0)
    places = zip(names.firsts[chosen], names.lasts[chosen], strict=True)
    return with_characters(chapter, [Span("", CHARACTER, (words.extent(*place),)) for place in places])


def parted(book, chapters):
    """The book's chapters, with the Characters that were found in the whole."""
    own = [one for one in chapters if one.metadata["work"] == book.id]
    for chapter, part in zip(own, book.layout.contents.parts, strict=True):
        spans = [one for one in book.annotation.select(CHARACTER) if part.start <= one.start < part.end]
        moved = [tuple((a - part.start, b - part.start) for a, b in one.fragments) for one in spans]
        yield with_characters(
            chapter, [replace(one, fragments=at) for one, at in zip(spans, moved, strict=True)]
        )


def on_classics(split, find):
    corpus = scant.read(f"classics@2.0.0:{split}")
    gold, second = list(corpus), {one.id: one for one in corpus.by("second")}
    bare = [with_characters(one, []) for one in gold]
    found = [find(book) for book in joined_books(bare)]
    in_books = [chapter for book in found for chapter in parted(book, bare)]
    systems = {
        "scant, a book at a time": in_books,
        "scant, a chapter at a time": list(map(find, bare)),
        "every name in the narration": list(map(names_in_narration, bare)),
        "the second pass": list(second.values()),
    }

    def scores(documents, ids):
        sides = ([one for one in side if one.id in ids] for side in (gold, documents))
        cast = scant.evaluate(*sides, allow_training=split == "train").layers["cast"]
        return cast["precision"], cast["recall"], cast["f1"]

    for ids in {one.id for one in gold}, second.keys():
        rows = [[name, *scores(side, ids)] for name, side in systems.items() if len(side) >= len(ids)]
        yield Table(f"Casts of gold scenes, {len(ids)} chapters", ["", "precision", "recall", "F1"], rows)
    books = []
    for labelled, ours in zip(joined_books(gold), found, strict=True):
        marks = [(one.quote(ours.text), one.name(ours.text)) for one in labelled.annotation.select(CHARACTER)]
        named = [(alias, name) for alias, name in marks if alias.istitle() and alias.lower() not in PRONOUNS]
        books += [(named, list(ours.cast))] * bool(named)
    yield alias_table(books)


def by_scene(document, marks):
    """Each mark is an offset with a value."""
    spans, ids = [Span("", CHARACTER, ((at, at + 1),)) for at, _ in marks], document.annotation.scene_ids()
    scenes = defaultdict(list)
    for holder, (_, value) in zip(holders(spans, document.annotation.select(SDS)), marks, strict=True):
        if holder:
            scenes[ids[holder.id]].append(value)
    return scenes


def against_people(path, find):
    """A novel's row, and its mentions with our list."""
    labels, text = json.loads(path.read_bytes()), path.with_suffix(".txt").read_bytes().decode()
    found = find(with_characters(scant.analyze(text).document, []))
    bearers = {" ".join(one.split()): name for name, own in labels["characters"].items() for one in own}
    choices = (r"\s+".join(map(re.escape, one.split())) for one in sorted(bearers, key=len, reverse=True))
    mentions = [
        (one.start(), " ".join(one[0].split())) for one in re.finditer(rf"\b(?:{'|'.join(choices)})\b", text)
    ]
    named, spoken = {bearers[alias] for _, alias in mentions}, bytearray(len(text))
    for start, end in (fragment for one in labels["quotations"] for fragment in one["fragments"]):
        spoken[start:end] = b"\1" * (end - start)

    counts_as = {}
    for member in found.cast:
        ours = {folded(one) for one in (member.name, *member.aliases)}
        shared = Counter(name for alias, name in bearers.items() if folded(alias) in ours)
        counts_as.update((member.name, name) for name, _ in shared.most_common(1))
    marks = [(one.start, counts_as.get(one.name(text))) for one in found.annotation.select(CHARACTER)]
    systems = marks, [(at, bearers[alias]) for at, alias in mentions if not spoken[at]]
    quotations = by_scene(found, [(one["fragments"][0][0], one) for one in labels["quotations"]])
    true = {
        scene: named.intersection(name for one in talk for name in (one["speaker"], *one["addressees"]))
        for scene, talk in quotations.items()
        if len(talk) >= LEAST_QUOTATIONS
    }

    def scores(marks):
        casts = by_scene(found, marks)
        pairs = ((cast, set(casts[scene]) - {None}) for scene, cast in true.items())
        return Matches.total(Matches(len(cast & ours), len(cast), len(ours)) for cast, ours in pairs).scores()

    ours, rule = map(scores, systems)
    row = [
        path.stem,
        len(true),
        ours["precision"],
        ours["recall"],
        ours["f1"],
        rule["f1"],
        ours["f1"] - rule["f1"],
    ]
    return row, ([(alias, bearers[alias]) for _, alias in mentions], list(found.cast))


def on_people(folder, find):
    rows, books = zip(
        *(against_people(path, find) for path in sorted(Path(folder).glob("*.json"))), strict=True
    )
    means = ["mean", None, *map(mean, list(zip(*rows, strict=True))[2:])]
    columns = ["novel", "scenes", "precision", "recall", "F1", "every name in the narration", "lead"]
    yield Table("Casts of predicted scenes", columns, [*rows, means])
    yield alias_table(books)


if __name__ == "__main__":
    measures = {"classics": on_classics, "people": on_people}
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in measures:
        sys.exit(__doc__)
    step = FindCast(model=Path(sys.argv[3])) if sys.argv[3:] else FindCast()
    for table in measures[sys.argv[1]](sys.argv[2], step):
        print(table.as_text())
