"""What goes on a page: every document of the sources, whether several annotators have it or one."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scant.agreement.pairing import Panel, pair_up
from scant.corpus.dataset import Corpus


def short_name(corpus: Corpus) -> str:
    """A page is passed around, so it does not give away where the files lie."""
    return Path(os.path.abspath(corpus.name)).name


def narrow(corpora: Sequence[Corpus], chosen: Sequence[str]) -> list[Corpus]:
    """Keep the chosen annotators of each source that has any. A lone source shows all by default."""
    if unknown := set(chosen).difference(*(corpus.annotators for corpus in corpora)):
        corpora[0].by(min(unknown))  # raises, naming the annotators that there are
    narrowed = []
    for corpus in corpora:
        if set(chosen).intersection(corpus.annotators):
            corpus = corpus.by(None).keep(lambda entry: entry.annotator in chosen)
        narrowed.append(corpus.in_full() if len(corpora) == 1 else corpus)
    return narrowed


def gather(corpora: Sequence[Corpus]) -> list[Panel]:
    """A panel for each text, in the order of their ids, with `ch2` before `ch10`."""
    everybody = corpora[0].annotators if len(corpora) == 1 else ()  # a consensus too
    panels, unpaired = pair_up(corpora, annotator=everybody)[1:3] if _share_a_text(corpora) else ([], {})
    paired = {id(entry) for panel in panels for entry, _ in panel.entries.values()}
    alone = [
        Panel(
            entry.id,
            {unpaired.get(entry.id) or entry.annotator or short_name(corpus): (entry, corpus.options)},
        )
        for corpus in corpora
        for entry in corpus.entries
        if id(entry) not in paired
    ]
    return sorted([*panels, *alone], key=lambda panel: re.sub(r"\d+", lambda n: n[0].zfill(12), panel.id))


def named_by_annotator(corpus: Corpus) -> Corpus:
    """Documents in memory have no path to go by, so their annotator names them."""
    return replace(corpus, name=corpus.annotators[0]) if len(corpus.annotators) == 1 else corpus


def _share_a_text(corpora: Sequence[Corpus]) -> bool:
    several = len(corpora) > 1
    ids = Counter(entry.id for corpus in corpora for entry in corpus.entries if several or entry.annotator)
    if max(ids.values(), default=0) > 1:
        return True
    single_files = several and all(os.path.isfile(corpus.name) and len(corpus) == 1 for corpus in corpora)
    return single_files and len({document.content for corpus in corpora for document in corpus} - {None}) == 1
