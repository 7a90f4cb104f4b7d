"""Refuse any plan in which a model would be scored on a text that it has learnt from or been tuned on."""

from collections.abc import Sequence

from scant.errors import ScantError
from scant.experiments.folds import Fold
from scant.models.examples import Labelled
from scant.models.registry import AnyModel, load_model
from scant.models.unlabelled import read_unlabelled


def refuse_shared_texts(examples: Sequence[Labelled], plan: Sequence[Fold]) -> None:
    """Two documents may hold one text. The thesis' folds part a single document, which is meant."""
    digests = [example.document.layout.checksum for example in examples]
    for fold in plan:
        for kind, scored in fold.scored.items():
            for role, part in ("training", fold.train), ("dev", {} if kind == "dev" else fold.dev):
                used = {digests[index]: index for index in part}
                for index in scored:
                    if (twin := used.get(digests[index], index)) != index:
                        names = examples[index].document.id, examples[twin].document.id
                        raise ScantError(f"{names[0]} is also a {role} text, as {names[1]}; take one out")


def refuse_seen_texts(
    label: str, model: AnyModel, examples: Sequence[Labelled], plan: Sequence[Fold]
) -> None:
    scored = {
        index: (kind, examples[index].document)
        for fold in plan
        for kind, part in fold.scored.items()
        for index in part
    }
    if model.provenance is None:
        unlabelled = getattr(model.settings, "unlabelled", "")
        for _ in read_unlabelled(unlabelled, (document for _, document in scored.values())):
            pass  # reading them is the check
        for name in model.builds_on:
            refuse_seen_texts(f"{name}, on which {label} builds,", load_model(name), examples, plan)
        return
    trained = [document.id for _, document in scored.values() if model.has_seen(document.layout)]
    dev_texts = model.provenance.dev_texts
    tuned = [one.id for kind, one in scored.values() if kind != "dev" and one.layout.checksum in dev_texts]
    for how, names in ("trained", trained), ("tuned", tuned):
        if names:
            raise ScantError(
                f"{label} was {how} on {names[0]}; "
                "score it on held-out texts with --protocol split, or train it anew with --models"
            )
