"""Run the examples in the docs. A page runs top to bottom in one empty folder.

In a `console` block, each `$` line is run and must print what follows it, with `...` for anything; one that
shows no output must only succeed. `python` blocks are run, and `pycon` blocks are doctests. `sh` blocks need
the network or a long time, and are not run.
"""

import doctest
import inspect
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from pkgutil import iter_modules

import pytest
from conftest import ROOT

import scant
from scant.corpus.loader import ReadingOptions
from scant.models.base import Model

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
REFERENCE = (ROOT / "docs" / "python.md").read_text("utf-8")
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(block):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for command, shown in COMMAND.findall(block):
        done = subprocess.run(
            ["bash", "-c", command],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            encoding="utf-8",
        )
        report = f"$ {command}\n{done.stdout}"
        assert "Traceback" not in done.stdout, report
        if shown.strip():
            assert doctest.OutputChecker().check_output(shown, done.stdout, LOOSELY), report
        else:
            assert done.returncode == 0, report


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "console":
            run_console(block)
        elif language == "python":
            exec(block, names)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert doctest.DocTestRunner(optionflags=LOOSELY).run(test, clear_globs=False).failed == 0
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings], path


def test_nothing_sends_users_to_pypi_for_scant():
    files = [*PAGES, *(ROOT / "scant").rglob("*.py")]
    assert [file for file in files if re.search(r"scant\[|install scant", file.read_text("utf-8"))] == []


def bare_signature(function):
    """As the reference writes it: no types but the result's, and `...` for a default that is a function."""
    signature = inspect.signature(function)
    parameters = [
        one.replace(annotation=one.empty, default=... if inspect.isfunction(one.default) else one.default)
        for one in signature.parameters.values()
    ]
    result = signature.return_annotation.replace("AnyModel", "Model")
    return f"{inspect.Signature(parameters)} -> {result}".replace("'", '"').replace("Ellipsis", "...")


@pytest.mark.parametrize("name", scant.__all__)
def test_the_reference_has_every_name_and_signature(name):
    named = getattr(scant, name)
    if inspect.isclass(named):
        assert f"\n| `{name}` |" in REFERENCE
    else:
        assert f" {name}{bare_signature(named)} " in " ".join(REFERENCE.split())


def test_the_reference_lists_only_attributes_that_exist():
    for name in scant.__all__:
        getattr(scant, name)  # loads the modules of the results
    modules = [module for name, module in sys.modules.items() if name.startswith("scant.")]
    tables = REFERENCE[REFERENCE.index("## Documents") : REFERENCE.index("## Errors")]
    for name, cell in re.findall(r"^\| `(\w+)`\S* \|(.*)", tables, re.MULTILINE):
        kinds = [vars(module)[name] for module in modules if name in vars(module)]
        known = {one for kind in kinds for one in (*dir(kind), *getattr(kind, "__annotations__", ()))}
        assert set(re.findall(r"`(\w+)[`(]", cell)) <= known, name


def documented_calls():
    """Each function and constructor of the package, and each method that the reference names."""
    named = [getattr(scant, name) for name in scant.__all__]
    kinds = [one for one in named if inspect.isclass(one) and not issubclass(one, Exception | Warning)]
    methods = [
        getattr(kind, name)
        for kind in (*kinds, Model)
        for name in sorted(set(re.findall(r"(\w+)\(", REFERENCE)))
        if callable(getattr(kind, name, None))
    ]
    return [*filter(inspect.isfunction, named), *(one for one in kinds if one is not scant.Corpus), *methods]


@pytest.mark.parametrize("call", documented_calls(), ids=lambda call: call.__qualname__)
def test_every_parameter_is_described(call):
    parameters = set(inspect.signature(call).parameters) - {"self"}
    described = set(re.findall(r"^ +\**(\w+): \S", inspect.getdoc(call), re.MULTILINE))
    assert described == parameters
    if "options" in parameters:
        assert all(f"`{option}`" in call.__doc__ for option in ReadingOptions.__annotations__)


def test_no_class_name_is_used_twice():
    sources = "\n".join(path.read_text("utf-8") for path in (ROOT / "scant").rglob("*.py"))
    names = Counter(re.findall(r"^class (\w+)", sources, re.MULTILINE))
    assert [name for name, uses in names.items() if uses > 1] == []


def test_the_map_of_the_code_has_the_layers_and_the_whole_tree():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "CONTRIBUTING.md").read_text("utf-8"), re.MULTILINE)
    mapped = [set(re.findall(r"\w+", row)) for row in rows]
    listing = re.search(r"^layers = \[(.*?)\]", (ROOT / "pyproject.toml").read_text("utf-8"), re.M | re.S)[1]
    assert mapped == [set(layer.split(" | ")) for layer in reversed(re.findall(r'"(.*)"', listing))]
    assert set().union(*mapped) == {one.name for one in iter_modules(scant.__path__)} - {"__main__"}
