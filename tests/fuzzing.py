"""What must hold for any input. Each check takes bytes or changes, so that any fuzzer can drive it."""

import json
import shutil
import warnings
from contextlib import contextmanager, suppress
from functools import cache
from hashlib import sha256
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from stories import GULL, KETTLE, KITCHEN, PIER, TEXT, WALK, link, span, write_pair

import scant
from scant import ScantError, brat
from scant.corpus.texts import find_texts
from scant.models.storage import SHIPPED
from scant.text.whitespace import normalise

RECORDS = [
    *(KITCHEN, WALK, PIER, KETTLE, GULL),
    span("T6", "Character", "Orla"),
    span("T7", "Location", "the pier"),
    span("T8", "VDL", "The kitchen", "smoke"),
    "*\tsame_scene T1 T4",
    link("R1", "sequence", "T1", "T3"),
    "A1\tRole T6 main",
    "#1\tAnnotatorNotes T1\tnot sure",
]
OLD_MODELS = Path(__file__).parent / "data" / "models"
_KEPT = TemporaryDirectory()


@contextmanager
def scratch():
    with TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", scant.ScantWarning)
        yield Path(folder)


def errors(source, **options):
    problems = scant.validate(source, **options).problems
    assert not any("scant failed on it" in problem.message for problem in problems), problems
    return {problem.code for problem in problems if problem.blocks_reading}


def use(source, folder, **options):
    """Every command either works or refuses. What it prints as JSON is JSON."""
    outs = (folder / f"out{number}" for number in count())
    with suppress(ScantError):
        json.dumps(scant.stats(source, **options).as_json(), allow_nan=False, ensure_ascii=False).encode()
    for name in "iob", "sentences", "jsonl", "brat", "stss", "sceneml":
        with suppress(ScantError):
            scant.export(source, next(outs), format=name, **options)
    other = write_pair(folder / "other", KITCHEN, PIER)
    with suppress(ScantError):
        json.dumps(scant.agree(source, other, **options).as_json(), allow_nan=False)
    with suppress(ScantError):
        scant.write_report(source, folder / "report.html", **options)


def meaning(document, *kinds):
    """What a format keeps of some types of span, white space aside."""
    marked = document.annotation.select(*kinds)
    words = sorted((one.type, one.quote(document.text).replace("\ufeff", "").split()) for one in marked)
    return document.text, words


def check_document(source, folder):
    """Use it as it is if it is valid, and else with its errors let through."""
    if not (codes := errors(source)):
        (document,) = scant.read(source)
        for name, kinds in [("brat", scant.schema.SPAN_TYPES), ("sceneml", ["SDS", "ST"]), ("stss", [])]:
            scant.export(source, folder / name, format=name)
            (back,) = scant.read(folder / name)
            assert meaning(back, *kinds) == meaning(document, *kinds), name
            assert name == "stss" or back.links == document.links, name
        use(source, folder)
    elif not errors(source, schema="none"):
        scant.export(source, folder / "brat", format="brat", schema="none")
        assert not errors(folder / "brat", schema="none")
        use(source, folder, schema="none")
    elif not codes & {"unreadable-file", "bad-encoding"}:
        use(source, folder, ignore=codes | errors(source, ignore=codes))


def check_brat(content, text=TEXT):
    assert brat.format_lines(brat.parse(content)) == content
    with scratch() as folder:
        source = write_pair(folder / "in", text=text)
        (source / "ch1.ann").write_bytes(content.encode())
        check_document(source, folder)
        was_valid = not errors(source)
        left = scant.fix(source, write=True).problems
        assert not (was_valid and left), "fix broke a valid file"
        assert not scant.fix(source).repairs, "fix is not idempotent"


def check_file(suffix, content):
    with scratch() as folder:
        (folder / f"ch1{suffix}").write_bytes(content)
        check_document(folder / f"ch1{suffix}", folder)


def check_book(suffix, content):
    """It is refused, or its text is ready for brat and its parts tile that text."""
    with scratch() as folder:
        (path := folder / f"book{suffix}").write_bytes(content)
        try:
            (document,) = find_texts(path)
        except ScantError as error:
            assert "scant failed on it" not in str(error)
            return
    text, parts = document.text, document.layout.contents.parts
    assert normalise(text) == text
    assert [0, *(part.end for part in parts)] == [*(part.start for part in parts), len(text)]
    assert all(part.start <= part.body <= part.end and part.start < part.end for part in parts)
    assert len(document.layout.roles) == len(document.layout.sentences)


def check_bundle(suffix, content):
    """It is used alone, and as a prediction for the story."""
    with scratch() as folder:
        (source := folder / f"ch1{suffix}").write_bytes(content)
        if not errors(source):
            use(source, folder)
        with suppress(ScantError):
            try:
                scant.evaluate(write_pair(folder / "gold", *RECORDS), source)
            except scant.InvalidDataError as error:
                assert "scant failed on it" not in str(error)


def check_project(content):
    with scratch() as folder:
        write_pair(folder / "p" / "a", KITCHEN)
        (folder / "p" / "scant-project.json").write_bytes(content)
        assert not errors(folder / "p")
        with suppress(ScantError):
            scant.init(folder / "p", annotators="b")


@cache
def sound(kind):
    """What scant made: the story in a format or a file, or as a release."""
    top = Path(_KEPT.name)
    source, out = write_pair(top / "story", *RECORDS), top / kind
    if kind in ("stss", "sceneml"):
        scant.export(source, out, format=kind)
    elif kind.startswith("ch1."):
        scant.export(source, out, format={"ch1.jsonl": "jsonl", "ch1.iob": "iob"}.get(kind, "sentences"))
    else:
        scant.release(source, out, name="story", version="1.0.0", texts=kind == "release")
    return out


def saved_model(kind):
    return SHIPPED / kind if kind in ("segmenter", "vdl") else OLD_MODELS / kind / "model"


def edited(original, folder, name, change, index):
    """A copy with one file changed, and its checksum in the `index` brought up to date."""
    copy = shutil.copytree(original, folder / "copy")
    before = (copy / name).read_bytes()
    (copy / name).write_bytes(after := change(before))
    old, new = (sha256(content).hexdigest().encode() for content in (before, after))
    (copy / index).write_bytes((copy / index).read_bytes().replace(old, new))
    return copy


def check_release(kind, name, change):
    with scratch() as folder:
        copy = edited(sound(kind), folder, name, change, "manifest.json")
        for command in scant.validate, lambda copy: scant.diff(sound(kind), copy).as_json():
            with suppress(ScantError):
                command(copy)
        use(copy, folder)


def check_model(kind, name, change):
    """What loads can be used."""
    with scratch() as folder:
        try:
            model = scant.load_model(edited(saved_model(kind), folder, name, change, "model.json"))
        except ScantError:
            return
        predictions = model.predict(scant.Document("ch1", TEXT))
        assert not errors(list(predictions))
        model.save(folder / "again")
