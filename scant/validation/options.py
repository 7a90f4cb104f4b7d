"""How strictly annotations are read."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from scant.schema import RELATION_TYPES, SPAN_TYPES, TypeNames, fold, standard_name
from scant.util.checks import as_list, require_choice
from scant.validation.problems import CODES

SCHEMAS = ("sceneml", "none")


@dataclass(frozen=True, slots=True)
class Options:
    sceneml: bool = True
    ignore: frozenset[str] = frozenset()
    vocabulary: TypeNames = field(default_factory=TypeNames)
    errors_only: bool = False
    """Whether the rules that can only warn may be skipped."""

    @classmethod
    def of(
        cls,
        schema: str = "sceneml",
        ignore: str | Iterable[str] = (),
        map: Mapping[str, str] | None = None,
        types: Iterable[str] = (),
    ) -> "Options":
        """Check a caller's settings, so that a misspelt one is not dropped in silence."""
        require_choice("schema", schema, SCHEMAS)
        codes = frozenset(as_list(ignore))
        for code in codes:
            require_choice("problem code", code, CODES)
        if schema == "none":
            renamed = {fold(theirs): ours for theirs, ours in (map or {}).items()}
            return cls(False, codes, TypeNames(renamed, literal=True))
        extra_types = {fold(name): name for name in types if standard_name(name) not in SPAN_TYPES}
        renamed = {fold(theirs): standard_name(ours) for theirs, ours in (map or {}).items()}
        for ours in renamed.values():
            if fold(ours) not in extra_types:
                require_choice("type", ours, (*SPAN_TYPES, *RELATION_TYPES))
        return cls(True, codes, TypeNames(renamed, extra_types))

    def then(self, later: "Options") -> "Options":
        """For a corpus that was read with these, and is passed on with others."""
        vocabulary = self.vocabulary.then(later.vocabulary)
        return Options(self.sceneml and later.sceneml, self.ignore | later.ignore, vocabulary)
