"""Turn texts into numbered sheets for a labeller, and the labeller's answers into brat files.

    python tools/labelling.py sheet TEXT...
    python tools/labelling.py check TEXTS ANSWERS...
    python tools/labelling.py write TEXTS OUT ANSWERS...

`labelling.md`, beside this file, gives the form of the answers. Nothing here decides a label.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from scant import schema
from scant.annotation import Annotation, Relation, Span
from scant.document import Document
from scant.text.offsets import Range
from scant.text.paragraphs import split_paragraphs
from scant.text.sentences import split_sentences

ENTITY_FIELDS = {"who": schema.CHARACTER, "when": schema.TIME, "where": schema.LOCATION}
SEGMENT = re.compile(r"(\d+)(?:-(\d+))? +(SDS|ST|NON)(?: +(\w+))?(?: +(\w+))?")
VISUAL = re.compile(r"(\d+)(?:-(\d+))? +(VDL|IVDL) +(.+)")
WORD = re.compile(r"[^\W_]+")


class AnswerError(Exception):
    pass


def read_text(path: Path) -> str:
    return path.read_bytes().decode("utf-8")


def sheet(path: Path) -> str:
    """One paragraph a line, with each sentence after its number."""
    text = read_text(path)
    lines, count = [], 0
    for paragraph in split_paragraphs(text):
        sentences = [" ".join(text[start:end].split()) for start, end in split_sentences(text, [paragraph])]
        lines.append(" ".join(f"[{number}] {words}" for number, words in enumerate(sentences, count + 1)))
        count += len(sentences)
    return "\n".join([f"# {path.stem} ({count} sentences)", *lines, ""])


class Answers:
    """One labeller's answers for one text, gathered line by line."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.sentences = split_sentences(text)
        self.spans: list[Span] = []
        self.relations: list[Relation] = []
        self.next_sentence = 1
        self.first_segments: dict[str, str] = {}
        self.links: dict[tuple[str, str], str] = {}
        self.last_scene: str | None = None
        self.visual_end = 0

    def add(self, line: str) -> None:
        head, *fields = (part.strip() for part in line.split("|"))
        if visual := VISUAL.fullmatch(line):
            self.add_visual(int(visual[1]), int(visual[2] or visual[1]), visual[3], visual[4])
        elif segment := SEGMENT.fullmatch(head):
            first, last = int(segment[1]), int(segment[2] or segment[1])
            if first != self.next_sentence or last < first:
                expected, self.next_sentence = self.next_sentence, last + 1
                raise AnswerError(f"the next segment should start at {expected}")
            self.next_sentence = last + 1
            if segment[3] != "NON":
                span = self.add_span(segment[3], [(self.sentence(first)[0], self.sentence(last)[1])])
                if span.type == schema.SDS:
                    self.add_scene(span, segment[4], segment[5])
                    self.add_entities(fields, range(first, last + 1))
        else:
            raise AnswerError("not understood")

    def add_span(self, kind: str, pieces: list[Range]) -> Span:
        self.spans.append(Span(f"T{len(self.spans) + 1}", kind, tuple(pieces)))
        return self.spans[-1]

    def add_relation(self, kind: str, source: str, target: str) -> None:
        self.relations.append(Relation(f"R{len(self.relations) + 1}", kind, source, target))

    def add_scene(self, span: Span, scene: str | None, link: str | None) -> None:
        if scene is None:
            raise AnswerError("an SDS needs a scene name")
        first = self.first_segments.setdefault(scene, span.id)
        if first != span.id:
            self.add_relation(schema.SAME_SCENE, first, span.id)
        previous, self.last_scene = self.last_scene, scene
        if previous is None or previous == scene:
            return
        if link is None or link not in schema.PROGRESSION_TYPES:
            raise AnswerError(f"say how scene {scene} follows {previous}: {schema.PROGRESSION_TYPES}")
        if (previous, scene) not in self.links:
            if link == schema.SEQUENCE and self.leads_to(scene, previous):
                raise AnswerError(f"only sequence links lead from {scene} to here, so it cannot be resumed")
            self.links[previous, scene] = link
            self.add_relation(link, self.first_segments[previous], first)
        elif self.links[previous, scene] != link:
            raise AnswerError(f"{previous} to {scene} was {self.links[previous, scene]} before")

    def leads_to(self, scene: str, goal: str) -> bool:
        onward = (b for (a, b), link in self.links.items() if a == scene and link == schema.SEQUENCE)
        return scene == goal or any(self.leads_to(following, goal) for following in onward)

    def add_entities(self, fields: list[str], inside: range) -> None:
        for entry in filter(None, fields):
            name, _, listed = entry.partition(":")
            mentions = [mention.split(maxsplit=1) for mention in listed.split(";") if mention.strip()]
            if name not in ENTITY_FIELDS or (name == "where" and len(mentions) > 1):
                raise AnswerError("the fields are who, when and where, with one place at most")
            for number, *phrase in mentions:
                if not (phrase and number.isdigit() and int(number) in inside):
                    raise AnswerError(f"{name}: {number} is not a sentence of this SDS, or has no words")
                self.add_span(ENTITY_FIELDS[name], [self.find(phrase[0], *self.sentence(int(number)))])

    def add_visual(self, first: int, last: int, kind: str, quoted: str) -> None:
        for number in range(first, last + 1):
            start, end = self.sentence(number)
            if self.visual_end > end or (quoted == "*" and self.visual_end > start):
                raise AnswerError("spans go in the order of the text and do not overlap")
            pieces = []
            for phrase in quoted.split("+"):
                pieces.append(self.find(phrase.strip(), max(start, self.visual_end), end))
                self.visual_end = pieces[-1][1]
            if (len(pieces) > 1) != (kind == schema.IVDL):
                raise AnswerError("an IVDL has several parts joined by +, and a VDL has one")
            self.add_span(kind, pieces)

    def sentence(self, number: int) -> Range:
        if not 1 <= number <= len(self.sentences):
            raise AnswerError(f"there is no sentence {number}")
        return self.sentences[number - 1]

    def find(self, phrase: str, start: int, end: int) -> Range:
        """Locate quoted words whatever the punctuation. `a ... b` runs from a to the next b; `*` is all."""
        if phrase == "*":
            words = list(WORD.finditer(self.text, start, end))
            if words:
                return words[0].start(), words[-1].end()
        parts = [r"[\W_]+".join(WORD.findall(part)) for part in phrase.split("...")]
        pattern = ".*?".join(rf"(?<![^\W_]){part}(?![^\W_])" for part in parts)
        found = all(parts) and re.compile(pattern, re.DOTALL).search(self.text, start, end)
        if not found:
            raise AnswerError(f"{phrase!r} is not in {' '.join(self.text[start:end].split())!r}")
        return found.span()


def read_answers(texts: Path, files: list[Path]) -> dict[str, Answers]:
    """Gather the answers by text, or exit with everything that is wrong with them."""
    lines_of: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for path in files:
        lines = []
        for number, line in enumerate(read_text(path).splitlines(), 1):
            if line.startswith("#"):
                lines = lines_of[line[1:].split()[0]]
            elif line.strip():
                lines.append((f"{path}:{number}", line.strip()))
    faults, answers = [], {}
    for name, lines in lines_of.items():
        answers[name] = current = Answers(read_text(texts / f"{name}.txt"))
        for place, line in lines:
            try:
                current.add(line)
            except AnswerError as error:
                faults.append(f"{place}: {error}")
        if current.next_sentence not in (1, len(current.sentences) + 1):
            faults.append(f"{name}: the segments must end at sentence {len(current.sentences)}")
    if faults:
        sys.exit("\n".join(faults))
    return answers


def write(answers: dict[str, Answers], folder: Path) -> None:
    folder.mkdir(parents=True)
    for name, answer in answers.items():
        standoff = Document("", answer.text, Annotation.of(answer.spans, answer.relations)).standoff
        (folder / f"{name}.txt").write_bytes(answer.text.encode())
        (folder / f"{name}.ann").write_bytes(standoff.encode())


def main(command: str = "", *arguments: str) -> None:
    match command, *map(Path, arguments):
        case "sheet", *texts if texts:
            print("\n".join(map(sheet, texts)))
        case "check", texts, *answers if answers:
            print("ok:", *read_answers(texts, answers))
        case "write", texts, out, *answers if answers:
            write(read_answers(texts, answers), out)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
