"""CoNLL-style `token<TAB>tag` lines."""

from collections import Counter
from collections.abc import Sequence

from scant.document import Document, Range
from scant.labels.tokens import OUTSIDE, Tagger

DOCUMENT_START = f"-DOCSTART-\t{OUTSIDE}\n\n"


def write(
    document: Document, sentences: Sequence[Range], types: Sequence[str], scheme: str, tokenizer: str
) -> tuple[str, Counter[str]]:
    tagger = Tagger(document.text, sentences, tokenizer)
    lines = [DOCUMENT_START]
    sentence = 0
    for stretch in tagger.stretches(document.annotation.select(*types)):
        if stretch.sentence != sentence:
            lines.append("\n")
            sentence = stretch.sentence
        if not (words := tagger.words(stretch)):
            continue
        # All but the outer two tokens share a tag, and one join is far quicker than a line for each.
        tags = stretch.tags(min(len(words), 3), scheme)
        lines.append(f"{words[0]}\t{tags[0]}\n")
        if len(words) > 2:
            ending = f"\t{tags[1]}\n"
            lines += (ending.join(words[1:-1]), ending)
        if len(words) > 1:
            lines.append(f"{words[-1]}\t{tags[-1]}\n")
    if sentences:
        lines.append("\n")
    return "".join(lines), tagger.changes
