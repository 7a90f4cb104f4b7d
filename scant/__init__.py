"""Scenes and visually descriptive language in fiction: check, convert, compare and release annotations."""

from importlib import import_module
from typing import TYPE_CHECKING

from scant.package import VERSION

if TYPE_CHECKING:
    from scant.agreement.evaluating import evaluate as evaluate
    from scant.agreement.measuring import agree as agree
    from scant.consensus.adjudicating import adjudicate as adjudicate
    from scant.corpus.checking import InvalidDataError as InvalidDataError
    from scant.corpus.checking import load_corpus as load_corpus
    from scant.corpus.checking import read as read
    from scant.corpus.checking import validate as validate
    from scant.corpus.comparing import diff as diff
    from scant.corpus.dataset import Corpus as Corpus
    from scant.corpus.fetching import fetch as fetch
    from scant.corpus.publishing import release as release
    from scant.counting import stats as stats
    from scant.document import Annotation as Annotation
    from scant.document import Document as Document
    from scant.document import Relation as Relation
    from scant.document import Span as Span
    from scant.errors import MissingTextError as MissingTextError
    from scant.errors import ScantError as ScantError
    from scant.errors import ScantWarning as ScantWarning
    from scant.errors import UsageError as UsageError
    from scant.experiments.running import experiment as experiment
    from scant.exports.exporting import export as export
    from scant.models.registry import load_model as load_model
    from scant.models.registry import train as train
    from scant.models.scenes.segmenting import segment as segment
    from scant.models.scenes.writing import segment_files as segment_files
    from scant.models.vdl.finding import find_vdl as find_vdl
    from scant.models.vdl.writing import find_vdl_in_files as find_vdl_in_files
    from scant.projects.creating import init as init
    from scant.projects.fixing import fix as fix
    from scant.report.page import write_report as write_report

__version__ = VERSION

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "Annotation": "document",
    "Corpus": "corpus.dataset",
    "Document": "document",
    "InvalidDataError": "corpus.checking",
    "MissingTextError": "errors",
    "Relation": "document",
    "ScantError": "errors",
    "ScantWarning": "errors",
    "Span": "document",
    "UsageError": "errors",
    "adjudicate": "consensus.adjudicating",
    "agree": "agreement.measuring",
    "diff": "corpus.comparing",
    "evaluate": "agreement.evaluating",
    "experiment": "experiments.running",
    "export": "exports.exporting",
    "fetch": "corpus.fetching",
    "find_vdl": "models.vdl.finding",
    "find_vdl_in_files": "models.vdl.writing",
    "fix": "projects.fixing",
    "init": "projects.creating",
    "load_corpus": "corpus.checking",
    "load_model": "models.registry",
    "read": "corpus.checking",
    "release": "corpus.publishing",
    "segment": "models.scenes.segmenting",
    "segment_files": "models.scenes.writing",
    "stats": "counting",
    "train": "models.registry",
    "validate": "corpus.checking",
    "write_report": "report.page",
}
__all__ = list(_HOMES)


if not TYPE_CHECKING:  # a type checker would take any misspelt name for one of these

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'scant' has no attribute {name!r}")
        return getattr(import_module(f"scant.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
