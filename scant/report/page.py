"""`scant.write_report`: one HTML page that holds the texts, their annotations and the tables."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from scant.comparison.pairs import read_sources, short_name
from scant.corpus.dataset import Corpus
from scant.corpus.loader import ReadingOptions
from scant.corpus.overwriting import require_replaceable
from scant.corpus.sources import Source, several
from scant.corpus.stats import stats
from scant.errors import UsageError
from scant.metrics.averages import require_seed
from scant.package import VERSION
from scant.report.contents import gather, is_plain, named_by_annotator, predicted
from scant.report.prose import direction, reorders
from scant.report.scale import labelled
from scant.report.story import Story, lay_out
from scant.report.trust import RELIABILITY, models_by_subject
from scant.util import parallel
from scant.util.checks import as_list
from scant.util.messages import counted
from scant.util.output import StrPath, open_output
from scant.util.tables import Table

if TYPE_CHECKING:
    from typing_extensions import Unpack


def write_report(
    source: Source | Sequence[Source],
    out: StrPath,
    *,
    title: str | None = None,
    window: int = 3,
    seed: int = 0,
    annotator: str | Iterable[str] = (),
    **options: Unpack[ReadingOptions],
) -> None:
    """Write one offline page with each text at a glance, its cast and scenes, any disputes, and the text.

    Args:
        source: A source, or a list of them that each stand for an annotator. A text with no annotation is
            shown with the shipped models' predictions.
        out: The `.html` file to write.
        title: The page's heading. By default it names the text, or the sources of several.
        window: Boundaries at most so many sentences apart are a near miss.
        seed: For the chance level and the intervals of agreement.
        annotator: Show only these annotators.
        **options: `schema`, `ignore`, `map`, `skip_invalid` and `jobs`, as in `scant.read`.
    """
    if out != "-" and Path(out).suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"a report is a web page, so {out} must end in .html")
    if not isinstance(window, int) or window < 0:
        raise UsageError(f"the window of a report is a number of sentences, such as 3; got {window!r}")
    require_seed(seed)
    jobs = options.get("jobs", 1)
    annotated: list[Source] = []
    plain: list[Source] = []
    sources = several(source)
    require_replaceable(out, sources)
    for one in sources:
        (plain if is_plain(one) else annotated).append(one)
    if (chosen := as_list(annotator)) and not annotated:
        raise UsageError(f"plain texts have no annotator {chosen[0]!r}; leave out --annotator")
    corpora = [
        corpus if isinstance(one, str | os.PathLike | Corpus) else named_by_annotator(corpus)
        for one, corpus in zip(annotated, read_sources(annotated, chosen, **options), strict=True)
    ]
    names = [short_name(name) for name in (*(corpus.name for corpus in corpora), *map(str, plain))]
    if plain:
        corpora.append(predicted(list(map(str, plain)), options.get("skip_invalid", False), jobs))
    if len(corpora) == 1:
        corpora = [corpora[0].in_full()]
    panels = gather(corpora)
    compared = any(len(panel.entries) > 1 for panel in panels)
    stories = list(parallel.run(partial(lay_out, window), panels, jobs, doing="laying out"))
    page = _template().generate(
        version=VERSION,
        title=title or _book_title(stories) or ", ".join(dict.fromkeys(names)),
        descriptions=[corpus.release.manifest.description for corpus in corpora if corpus.release],
        annotators=list(dict.fromkeys(name for panel in panels for name in panel.entries)),
        stories=stories,
        lanes=(lanes := [lane for story in stories for lane in story.lanes]),
        predicted=(models := models_by_subject(lane.predictions for lane in lanes)),
        shipped=any(RELIABILITY[subject].model in names for subject, names in models.items()),
        neighbours=_neighbouring_disputes(stories),
        agreement=_agreement(corpora, window, seed, jobs) if compared else [],
        counts=[table for corpus in corpora for table in _counts(corpus, jobs)],
        window=window,
    )
    with open_output(out) as stream:
        stream.writelines(part.encode(errors="backslashreplace") for part in page)


def _book_title(stories: Sequence[Story]) -> str | None:
    if len(stories) != 1:
        return None
    name, author = stories[0].name, stories[0].guide.book.author
    return f"{name}, by {author}" if author and stories[0].is_predicted else name


def _neighbouring_disputes(stories: Sequence[Story]) -> dict[int, tuple[str | None, str | None]]:
    """For each text with disputes, the anchors of the last dispute before it and of the first after it."""
    disputed = {number: len(one.disputes) for number, one in enumerate(stories, 1) if one.disputes}
    before = [None, *(f"t{number}-d{count}" for number, count in disputed.items())]
    after = [*(f"t{number}-d1" for number in disputed), None][1:]
    return dict(zip(disputed, zip(before, after, strict=False), strict=False))


def _agreement(corpora: Sequence[Corpus], window: int, seed: int, jobs: int | None) -> list[Table]:
    from scant.agreement.agree import agree  # which needs NumPy

    return agree(corpora, window=(0, window), seed=seed, jobs=jobs).tables()


def _counts(corpus: Corpus, jobs: int | None) -> list[Table]:
    tables = stats(corpus, jobs=jobs).tables()
    return [replace(table, title=f"Counts for {short_name(corpus.name)}") for table in tables]


def _isolated(words: str) -> Markup:
    """Somebody's words, kept from changing the order of those around them."""
    return (
        Markup('<bdi dir="{}">{}</bdi>').format(direction(words), words) if reorders(words) else escape(words)
    )


def _isolated_plainly(words: str) -> str:
    """The same for a tooltip, which takes no markup."""
    return f"\u2068{words}\u2069" if reorders(words) else words


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("scant.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "bdi": _isolated, "plain_bdi": _isolated_plainly}
    environment.globals |= {"labelled": labelled, "RELIABILITY": RELIABILITY}
    return environment.get_template("page.html")
