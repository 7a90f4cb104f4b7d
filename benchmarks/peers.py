"""The same jobs done with the best tools that we know of: `python benchmarks/peers.py JOB PATH`."""

import sys
from pathlib import Path


def brat_parser(folder: Path) -> None:
    """brat's own parser, as bundled in bratiaa. It checks each quote against the text, and no guideline."""
    from bratsubset.annotation import TextAnnotations

    for path in sorted(folder.glob("*.ann")):
        TextAnnotations(str(path.with_suffix("")), read_only=True)


def spacy_iob(folder: Path) -> None:
    """A blank pipeline with the rule-based sentencizer, tagging SDSs. It checks nothing."""
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    for path in sorted(folder.glob("*.ann")):
        doc = nlp(path.with_suffix(".txt").read_bytes().decode())
        fields = [line.split("\t")[1].split() for line in path.read_bytes().decode().split("\n") if line]
        spans = [
            doc.char_span(int(field[1]), int(field[-1]), "SDS", alignment_mode="contract")
            for field in fields
            if field[0] == "SDS"
        ]
        doc.set_ents([span for span in spans if span])
        for sentence in doc.sents:
            lines = [
                f"{token.text}\t{token.ent_iob_}-{token.ent_type_}\n"
                for token in sentence
                if not token.is_space
            ]
            sys.stdout.write("".join(lines) + "\n")


def spacy_names(novel: Path) -> None:
    """The small English model with its name finder alone, which has its own vectors, over the paragraphs."""
    sys.modules["torch"] = None  # spaCy imports it where it is installed, and has no use for it here
    import spacy

    others = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    nlp = spacy.load("en_core_web_sm", exclude=others)
    paragraphs = (" ".join(one.split()) for one in novel.read_text("utf-8-sig").split("\n\n"))
    for doc in nlp.pipe(filter(None, paragraphs), batch_size=64):
        sys.stdout.writelines(f"{name.text}\n" for name in doc.ents if name.label_ == "PERSON")


if __name__ == "__main__":
    {"brat": brat_parser, "spacy": spacy_iob, "names": spacy_names}[sys.argv[1]](Path(sys.argv[2]))
