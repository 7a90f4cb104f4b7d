"""Against brat's own parser: a `.ann` that `validate` passes loads there, as written and after `fix`."""

import random
import re

from brat_driver import complaints_of_brats_parser, needs_brat

import scant

pytestmark = needs_brat

TEXT = "Orla lit  the stove. \nIt\u2028smoked\tbadly.\r\n\r\nBen sat."
RECORDS = [
    "R1\tsees Arg1:T1 Arg2:T2\t",
    "*\tsame T1 T2",
    "A1\tRole T1 main",
    "A2\tDead T2",
    "M1\tNegated T1",
    "T3\tAct 5 8\tlit\nE1\tAct:T3 Agent:T1",
    "N1\tReference T1 Cast:7\tOrla",
    "#1\tAnnotatorNotes T1\tnot sure",
    "#2\tAnnotatorNotes sent:1\thm",
]
PIECES = [*" \t\n\r:;#*x019\ufeff\u2028\f\xa0\x1f", "  ", " \t", "\r\n", " T2", "T3", "sent:1", " x", ""]


def marked(chance, name):
    edges = [0, 4, 5, 8, 9, 13, 20, 21, 22, 24, 31, 32, 38, 39, 42, 45]
    fragments = [sorted(chance.choices(edges, k=2)) for _ in range(chance.choice([1, 1, 2, 3]))]
    offsets = ";".join(f"{start} {end}" for start, end in fragments)
    return f"{name}\tName {offsets}\t{' '.join(TEXT[start:end] for start, end in fragments)}"


def damaged(chance):
    first = marked(chance, "T1") if chance.random() < 0.4 else "T1\tName 0 4\tOrla"
    content = "\n".join([first, "T2\tName 42 45\tBen", *chance.sample(RECORDS, chance.randrange(4)), ""])
    for _ in range(chance.randrange(3)):
        tokens = re.findall(r"\w+|\W", content)
        at = chance.randrange(len(tokens))
        tokens[at] = chance.choice(
            [chance.choice(PIECES), tokens[at] + chance.choice(PIECES), tokens[at][1:]]
        )
        content = "".join(tokens)
    if chance.random() < 0.2:
        at = chance.choice([found.start() for found in re.finditer(r"\s", content)])
        content = f"{content[:at]} {content[at:]}"
    if chance.random() < 0.1:
        content = content.replace(chance.choice(["T1", "T2", "#1"]), chance.choice(["T1:a", "T3", "#x", "#"]))
    return content.replace("\n", "\r\n") if chance.random() < 0.1 else content


def test_what_validate_passes_loads_in_brat_and_fix_repairs_what_it_is_said_to(tmp_path):
    chance = random.Random(0)
    names = [tmp_path / str(number) for number in range(1500)]
    for name in names:
        name.with_suffix(".txt").write_bytes(TEXT.encode())
        name.with_suffix(".ann").write_bytes(damaged(chance).encode())

    def judged():
        contents = {f"{name}.ann": name.with_suffix(".ann").read_bytes().decode() for name in names}
        codes = {path: set() for path in contents}
        for problem in scant.validate(tmp_path, schema="none").problems:
            codes[problem.path].add(problem.code)
        said = complaints_of_brats_parser((TEXT, content) for content in contents.values())
        verdicts = list(zip(contents.values(), codes.values(), said, strict=True))
        assert [one for one in verdicts if not one[1] and one[2]] == []
        return verdicts

    before = judged()
    scant.fix(tmp_path, write=True, schema="none")
    assert not scant.fix(tmp_path, schema="none").repairs
    after = judged()
    repairable = {"irregular-record", "bom", "blank-line", "trimmed-quote"}
    for (old, codes, _), (new, left, _) in zip(before, after, strict=True):
        assert codes or old == new
        assert not (codes <= repairable and left), (old, new, left)
    assert sum(bool(codes) and codes <= repairable for _, codes, _ in before) > 30
    assert sum(not codes for _, codes, _ in before) > 200
