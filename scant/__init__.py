"""Scenes and visually descriptive language in fiction: check, convert, compare and release annotations."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from scant.package import VERSION

if TYPE_CHECKING:
    from scant.agreement.agree import agree as agree
    from scant.annotation import Annotation as Annotation
    from scant.annotation import Relation as Relation
    from scant.annotation import Span as Span
    from scant.corpus.checks import validate as validate
    from scant.corpus.dataset import Corpus as Corpus
    from scant.corpus.loader import InvalidDataError as InvalidDataError
    from scant.corpus.loader import load_corpus as load_corpus
    from scant.corpus.loader import read as read
    from scant.corpus.stats import stats as stats
    from scant.document import Document as Document
    from scant.errors import MissingTextError as MissingTextError
    from scant.errors import ScantError as ScantError
    from scant.errors import ScantWarning as ScantWarning
    from scant.errors import UsageError as UsageError
    from scant.evaluation.evaluate import evaluate as evaluate
    from scant.experiments.runner import experiment as experiment
    from scant.models.registry import load_model as load_model
    from scant.models.training import train as train
    from scant.pipeline.analyze import analyze as analyze
    from scant.pipeline.analyze import analyze_files as analyze_files
    from scant.pipeline.export import export as export
    from scant.pipeline.segment import segment as segment
    from scant.pipeline.segment import segment_files as segment_files
    from scant.pipeline.vdl import find_vdl as find_vdl
    from scant.pipeline.vdl import find_vdl_in_files as find_vdl_in_files
    from scant.projects.consensus.adjudication import adjudicate as adjudicate
    from scant.projects.finish import finish as finish
    from scant.projects.fix import fix as fix
    from scant.projects.init import init as init
    from scant.projects.label.label import label as label
    from scant.releases.builder import release as release
    from scant.releases.diff import diff as diff
    from scant.releases.fetch import fetch as fetch
    from scant.report.page import write_report as write_report

__version__ = VERSION

# ONNX Runtime and Hugging Face report their use to their makers, unless they find these when they are loaded.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# Each name is imported on first use, so that a command pays only for what it needs.
_HOMES = {
    "Annotation": "annotation",
    "Corpus": "corpus.dataset",
    "Document": "document",
    "InvalidDataError": "corpus.loader",
    "MissingTextError": "errors",
    "Relation": "annotation",
    "ScantError": "errors",
    "ScantWarning": "errors",
    "Span": "annotation",
    "UsageError": "errors",
    "adjudicate": "projects.consensus.adjudication",
    "agree": "agreement.agree",
    "analyze": "pipeline.analyze",
    "analyze_files": "pipeline.analyze",
    "diff": "releases.diff",
    "evaluate": "evaluation.evaluate",
    "experiment": "experiments.runner",
    "export": "pipeline.export",
    "fetch": "releases.fetch",
    "find_vdl": "pipeline.vdl",
    "find_vdl_in_files": "pipeline.vdl",
    "finish": "projects.finish",
    "fix": "projects.fix",
    "init": "projects.init",
    "label": "projects.label.label",
    "load_corpus": "corpus.loader",
    "load_model": "models.registry",
    "read": "corpus.loader",
    "release": "releases.builder",
    "segment": "pipeline.segment",
    "segment_files": "pipeline.segment",
    "stats": "corpus.stats",
    "train": "models.training",
    "validate": "corpus.checks",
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
