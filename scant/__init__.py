"""Scenes and visually descriptive language in fiction: check, convert, compare and release annotations."""

from importlib import import_module
from typing import TYPE_CHECKING

from scant.package import VERSION

if TYPE_CHECKING:
    from scant.agreement.measuring import agree as agree
    from scant.corpus.checking import InvalidDataError as InvalidDataError
    from scant.corpus.checking import load_corpus as load_corpus
    from scant.corpus.checking import read as read
    from scant.corpus.checking import validate as validate
    from scant.corpus.dataset import Corpus as Corpus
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
    from scant.exporting import export as export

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
    "agree": "agreement.measuring",
    "export": "exporting",
    "load_corpus": "corpus.checking",
    "read": "corpus.checking",
    "release": "corpus.publishing",
    "stats": "counting",
    "validate": "corpus.checking",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'scant' has no attribute {name!r}")
    return getattr(import_module(f"scant.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
