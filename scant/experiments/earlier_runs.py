"""Put the rows of earlier runs beside new ones, so that a slow model is run once."""

import json
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from scant.errors import ScantError
from scant.experiments.design import Design, Results, Row
from scant.util.files import File
from scant.util.output import StrPath


class Earlier(NamedTuple):
    path: Path
    conditions: dict[str, str]
    parts: dict[str, str]
    scopes: dict[str, str]
    rows: list[Row]


def read_results(places: Iterable[StrPath], experiment: str, design: Design) -> list[Earlier]:
    """Files written by `--format json`, or folders of them."""
    found = []
    for place in map(Path, places):
        paths = [place]
        if place.is_dir():
            paths = sorted(path for path in place.iterdir() if path.suffix.lower() == ".json")
        if not paths:
            raise ScantError(f"{place} holds no results; `--format json -o FILE.json` writes them")
        found += [_read(path, experiment, design) for path in paths]
    return found


def _read(path: Path, experiment: str, design: Design) -> Earlier:
    try:
        stored = json.loads(File.at(path).read_text().removeprefix("\ufeff"))
        if stored["experiment"] != experiment:
            raise ScantError(f"{path} is from the experiment {stored['experiment']}, not {experiment}")
        rows = [Row(**{field.name: row[field.name] for field in fields(Row)}) for row in stored["results"]]
        conditions = _conditions(stored["digest"], stored["signature"])
        earlier = Earlier(path, conditions, dict(stored["parts"]), dict(stored["scopes"]), rows)
        for part in {*earlier.parts, *earlier.scopes, *(row.scored_on for row in rows)}:
            # Laying the rows out shows now, and not after a long run, whether they are whole.
            design.tables([row for row in rows if row.scored_on == part], earlier.scopes[part])
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError) as error:
        raise ScantError(
            f"{path} is not a results file of this scant ({error!r}); `--format json -o FILE.json` writes one"
        ) from None
    return earlier


def _conditions(digest: str, signature: str) -> dict[str, str]:
    """What rows must share to stand under one signature."""
    settings = dict(part.split(":", 1) for part in signature.split("|"))
    return {"digest": digest, **{key: settings[key] for key in ("protocol", "labels", "seed")}}


def merged(results: Results, earlier: Iterable[Earlier]) -> Results:
    """Rows must come from the same data and folds. Of two rows with one label, the first stays."""
    parts, scopes = dict(results.parts), dict(results.scopes)
    rows = {(row.model, row.scored_on): row for row in results.rows}
    ours = _conditions(results.digest, results.signature)
    for file in earlier:
        causes = [
            f"its {key.replace('labels', 'choice of labels')}"
            for key, value in file.conditions.items()
            if ours[key] != value
        ]
        causes += [
            f"what it scored as {part}"
            for part, digest in file.parts.items()
            if parts.setdefault(part, digest) != digest
        ]
        if causes:
            raise ScantError(
                f"{file.path} cannot join this table, since {causes[0]} differs; "
                "give the source, protocol, folds and seed that it came from, or run its models again"
            )
        scopes |= {part: scope for part, scope in file.scopes.items() if part not in scopes}
        for row in file.rows:
            rows.setdefault((row.model, row.scored_on), row)
    return replace(results, rows=list(rows.values()), parts=parts, scopes=scopes)
