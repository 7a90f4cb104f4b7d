"""Learn the lexicon and train the two networks. It needs torch and onnx."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from scant.corpus.dataset import Corpus
from scant.document import Document
from scant.models.cast.aliases import AliasPairs
from scant.models.cast.books import joined_books, larger_scenes
from scant.models.cast.english import Lexicon
from scant.models.cast.evidence import RESERVED, Appearances, Evidence, Inputs, scene_numbers
from scant.models.cast.model import NAME, AliasJudge, CastWeights, PresenceJudge
from scant.models.cast.names import Names
from scant.models.cast.networks import AliasNetwork, Committee, PresenceNetwork
from scant.models.cast.targets import alias_targets, nouns_of, presence_targets
from scant.models.cast.words import Words
from scant.models.convolutions import as_onnx
from scant.models.optimiser import linear_schedule, take_step
from scant.models.storage import Provenance, SavedModel, write_model
from scant.models.wordpieces import Floats
from scant.package import VERSION
from scant.schema import SDS
from scant.util.output import require_unused

Book = tuple[Document, Words]
_SCENES_AT_ONCE, _STRETCHES_AT_ONCE = 8, 6


@dataclass(frozen=True)
class CastSettings:
    words: int = 2500
    """How many get a vector."""
    members: int = 3
    """Networks of presence, whose mean counts."""
    epochs: int = 3
    rate: float = 0.004
    lone_chapters: int = 4
    """One chapter in so many is also learnt without its book, as a short story would be."""


class LabelledRows(NamedTuple):
    inputs: Inputs
    targets: Floats
    gold: int
    """The size of all true casts, also of those who have no row."""


def train_cast(corpus: Corpus, out: Path, settings: CastSettings, seed: int = 0) -> float:
    """Train on a release's `train`, choose the threshold on its `dev`, and save. It gives F1 on dev."""
    require_unused(out)
    assert corpus.release
    torch.manual_seed(seed)
    chapters, dev_chapters = list(corpus.split("train")), list(corpus.split("dev"))
    books, dev = (list(map(_read, joined_books(part))) for part in (chapters, dev_chapters))
    lexicon = learn_lexicon(books, settings.words)
    books += map(_read, chapters[:: settings.lone_chapters])
    aliases = train_aliases(books, lexicon)
    judge = AliasJudge(aliases)
    examples, held_out = (
        [rows for book in part for rows in labelled(book, lexicon, judge)] for part in (books, dev)
    )
    presence = train_presence(examples, lexicon, settings, seed)
    f1, threshold = best_threshold(PresenceJudge(presence), held_out)
    texts, dev_texts = ([one.layout.checksum for one in part] for part in (chapters, dev_chapters))
    digest, splitter = corpus.release.manifest.digest, chapters[0].layout.splitter
    origin = Provenance(
        Path(corpus.name).name, digest, splitter, texts, VERSION, corpus.annotator or "all", dev_texts
    )
    saved = SavedModel(
        model=NAME,
        settings=asdict(settings),
        tuned={"threshold": threshold},
        seed=seed,
        files={},
        trained_on=origin,
    )
    write_model(out, saved, CastWeights(lexicon, aliases, presence).save)
    return f1


def _read(document: Document) -> Book:
    return document, Words.of(document.layout, document.annotation.select(SDS))


def learn_lexicon(books: Sequence[Book], size: int) -> Lexicon:
    """A word counts only if several books have it, so that the training books look like any other."""
    counts, spread, small, marked, marked_spread = (Counter[str]() for _ in range(5))
    for document, words in books:
        for word, count in zip(words.folds, np.bincount(words.ids).tolist(), strict=False):
            counts[word] += count
        spread.update(set(words.folds))
        small.update(
            {fold for word, fold in zip(words.spellings, words.folds, strict=True) if word.islower()}
        )
        marked.update(nouns := nouns_of(document))
        marked_spread.update(set(nouns))
    nouns = [word for word, count in marked_spread.items() if count > 1 and marked[word] > counts[word] / 100]
    frequent = sorted((word for word in counts if spread[word] >= 10), key=lambda word: (-counts[word], word))
    vectors = list(dict.fromkeys([*sorted(nouns), *frequent]))[:size]
    return Lexicon(vectors, frozenset(word for word, count in small.items() if count >= 5), frozenset(nouns))


def train_aliases(books: Sequence[Book], lexicon: Lexicon) -> bytes:
    """A pair weighs more the more often its rarer name occurs."""
    columns = []
    for document, words in books:
        if (pairs := AliasPairs(Names.of(words, lexicon), lexicon)).pairs:
            weights = np.log1p(pairs.names.counts[np.array(pairs.pairs)[:, 1]], dtype=np.float32)
            columns.append((pairs.features(), alias_targets(document, pairs), weights))
    features, targets, weights = (torch.from_numpy(np.concatenate(one)) for one in zip(*columns, strict=True))
    known, steps = (~targets.isnan()).nonzero()[:, 0], 1000
    members: list[torch.nn.Module] = [AliasNetwork(features.shape[1]) for _ in range(3)]
    for network in members:
        schedule = linear_schedule(
            torch.optim.AdamW(network.parameters(), 0.01, weight_decay=0.1), steps, 0.1
        )
        for batch in known[torch.randint(len(known), (steps, 128))]:
            loss = functional.binary_cross_entropy_with_logits(
                network(features[batch]), targets[batch], weights[batch]
            )
            take_step(loss, schedule)
    return as_onnx(Committee(members), pairs=features[:2])


def labelled(book: Book, lexicon: Lexicon, judge: AliasJudge) -> list[LabelledRows]:
    """A book's rows with all its cuts, and with only the stronger ones."""
    document, words = book
    roster = judge.roster(AliasPairs(Names.of(words, lexicon), lexicon))
    if not roster.people or not document.scenes:
        return []
    appearances = Appearances(roster, lexicon)
    grains = document.annotation, larger_scenes(document)
    each = (Evidence(appearances, scene_numbers(words, scenes)) for scenes in grains)
    return [LabelledRows(one.inputs(), *presence_targets(document, one)) for one in each]


def train_presence(
    examples: Sequence[LabelledRows], lexicon: Lexicon, settings: CastSettings, seed: int
) -> bytes:
    random, sample = np.random.default_rng(seed), examples[0].inputs.part(0, _SCENES_AT_ONCE)[1]
    members: list[torch.nn.Module] = []
    for _ in range(settings.members):
        members.append(network := PresenceNetwork(RESERVED + len(lexicon.words), sample))
        stretches = [one for _ in range(settings.epochs) for one in _stretches(examples, random)]
        starts = range(0, len(stretches), _STRETCHES_AT_ONCE)
        optimiser = torch.optim.AdamW(network.parameters(), settings.rate, weight_decay=0.1, fused=True)
        schedule = linear_schedule(optimiser, len(starts), warm_up=0.05)
        for start in tqdm(starts, desc="presence", disable=None):
            inputs, targets = _batch(stretches[start : start + _STRETCHES_AT_ONCE])
            logits = network(*map(torch.from_numpy, inputs))
            loss = functional.binary_cross_entropy_with_logits(
                logits, torch.from_numpy(targets), reduction="sum"
            )
            take_step(loss / 1000, schedule)
    return as_onnx(
        Committee(members), **{name: torch.from_numpy(one) for name, one in sample._asdict().items()}
    )


def _stretches(
    examples: Sequence[LabelledRows], random: np.random.Generator
) -> list[tuple[LabelledRows, int]]:
    """Every scene once, in runs that start at other places each time."""
    stretches = [
        (one, first)
        for one in examples
        for scenes in [one.inputs.scenes.max(initial=-1) + 1]
        for shift in [int(random.integers(_SCENES_AT_ONCE)) * (scenes > _SCENES_AT_ONCE)]
        for first in range(-shift, scenes, _SCENES_AT_ONCE)
    ]
    return [stretches[number] for number in random.permutation(len(stretches))]


def _batch(stretches: Sequence[tuple[LabelledRows, int]]) -> tuple[Inputs, Floats]:
    parts, targets, count = [], [], 0
    for example, first in stretches:
        rows, part = example.inputs.part(first, first + _SCENES_AT_ONCE)
        neighbours = part.neighbours + count * (part.neighbours > 0)
        parts.append(
            part._replace(scenes=part.scenes + count, neighbours=neighbours, owners=part.owners + count)
        )
        targets.append(example.targets[rows])
        count += len(part.rows)
    return Inputs(*map(np.concatenate, zip(*parts, strict=True))), np.concatenate(targets)


def best_threshold(judge: PresenceJudge, held_out: Sequence[LabelledRows]) -> tuple[float, float]:
    """The best F1, and its threshold."""
    chances = np.concatenate([judge.chances(one.inputs) for one in held_out])
    targets, gold = np.concatenate([one.targets for one in held_out]), sum(one.gold for one in held_out)
    return max(
        (float(2 * targets[chances >= threshold].sum() / (gold + (chances >= threshold).sum())), threshold)
        for threshold in (step / 20 for step in range(4, 17))
    )
