"""What a newcomer meets first: `--help`, completion, the answers to common slips, and results in the REPL."""

import json
import re
import shlex
from pathlib import Path

import click
import pytest
from click.shell_completion import ShellComplete

import scant
from scant.cli import main


def commands(command=main, path=()):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))


COMMANDS = dict(commands())
every_command = pytest.mark.parametrize("path", COMMANDS, ids=lambda path: " ".join(("scant", *path)))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@every_command
def test_help_has_examples_that_parse(path, cli):
    examples = cli(*path, "--help").stdout.partition("Example:\n")[2].splitlines()
    assert examples
    for program, *words in map(shlex.split, examples):
        called = max((one for one in COMMANDS if tuple(words[: len(one)]) == one), key=len)
        assert (program, called[: len(path)]) == ("scant", path)
        assert not isinstance(COMMANDS[called], click.Group)
        COMMANDS[called].make_context(program, words[len(called) :])


@every_command
def test_every_option_has_help(path):
    options = [one for one in COMMANDS[path].params if isinstance(one, click.Option)]
    assert [option.name for option in options if not option.help] == []


@pytest.mark.parametrize("path", [(), ("corpus",)])
def test_no_summary_is_cut_short(path, cli):
    assert not re.search(r"\w\.\.\.$", cli(*path, "--help").stdout, re.MULTILINE)


@pytest.mark.parametrize("words", ["validate", "segment", "export sample -o", "corpus fetch classics --from"])
def test_file_names_complete(words):
    completions = ShellComplete(main, {}, "scant", "_SCANT_COMPLETE").get_completions(words.split(), "no")
    assert [completion.type for completion in completions] == ["file"]


@pytest.mark.parametrize(
    ("call", "code", "advice"),
    [
        ("valdate novels", 2, "Did you mean 'validate'?"),
        ("fetch classics", 2, "Did you mean 'corpus fetch'?"),
        ("xyz", 2, "No such command 'xyz'"),
        ("validate novels", 1, "`scant init` starts a project"),
        ("init novels/a.txt project --annotators ana", 2, "'novels/a.txt' is a file"),
        ("segment b.ann", 2, "name its .txt"),
    ],
)
def test_a_slip_is_answered_with_the_way_out(call, code, advice, cli, tmp_path):
    (tmp_path / "novels").mkdir()
    (tmp_path / "novels" / "a.txt").write_text("It rained.")
    (tmp_path / "b.ann").touch()
    assert advice in cli(*call.split(), code=code).stderr


def test_the_suffix_chooses_the_format_unless_one_is_named(cli, tmp_path):
    cli("stats", "-o", "a.CSV", "sample:test")
    cli("validate", "sample:test", "-o", "b.json")
    cli("stats", "sample:test", "--format", "text", "-o", "c.csv")
    assert (tmp_path / "a.CSV").read_text().startswith("document,annotator,")
    assert json.loads((tmp_path / "b.json").read_text())["errors"] == 0
    assert (tmp_path / "c.csv").read_text() == cli("stats", "sample:test").stdout


def test_paths_and_texts_are_not_silently_mistaken():
    for function in scant.segment, scant.find_vdl:
        with pytest.warns(scant.ScantWarning, match="looks like a path"):
            function("novels/emma.txt")
    with pytest.raises(scant.UsageError, match=r"scant\.Document"):
        scant.read("It rained.\nOrla stayed in.")


def test_results_show_as_their_commands_print(cli, tmp_path):
    text = scant.read("sample")["side-b"].text
    (tmp_path / "text.txt").write_bytes(text.encode())
    assert repr(scant.segment(Path("text.txt"))) == cli("segment", "text.txt").stdout
    assert repr(scant.stats("sample:test")) == cli("stats", "sample:test").stdout
    results = scant.experiment("vdl-sentence", "sample", models=["vdl-majority"])
    assert repr(results) == cli("experiment", "vdl-sentence", "sample", "--models", "vdl-majority").stdout


def test_a_workbook_is_not_written_as_plain_text(cli, tmp_path):
    assert "opens a .csv" in cli("stats", "sample", "-o", tmp_path / "counts.xlsx", code=2).stderr
