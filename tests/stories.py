"""Small texts and a short way to annotate them."""

import re

TEXT = (
    "Orla lit the stove at dawn. The kitchen smelled of smoke.\n"
    "Later she walked to the harbour.\n"
    "Fenwick waited on the pier. He had mended the nets.\n"
    "Back at the stove, the kettle sang.\n"
    "A gull stole the bait.\n"
)


def span(name, kind, *quotes, text=TEXT):
    """A T line over the quoted words, where `a...b` runs from a to b. Several quotes leave gaps."""
    fragments = []
    for quote in quotes:
        found = re.search(".*?".join(map(re.escape, quote.split("..."))), text, re.DOTALL)
        fragments += re.compile(r"\S(?:.*\S)?").finditer(text, *found.span())
    offsets = ";".join(f"{part.start()} {part.end()}" for part in fragments)
    return f"{name}\t{kind} {offsets}\t{' '.join(part[0] for part in fragments)}"


def link(name, kind, source, target):
    return f"{name}\t{kind} Arg1:{source} Arg2:{target}\t"


def write_pair(folder, *lines, name="ch1", text=TEXT):
    """Write a brat pair, and give its folder."""
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / f"{name}.ann").write_bytes("".join(line + "\n" for line in lines).encode())
    return folder


def numbered_text(sentences):
    return " ".join(f"Step {number} came." for number in range(sentences)) + "\n"


def write_segments(folder, sentences, *extents, name="ch1"):
    """A text of numbered sentences with an SDS over each (first, last), or another type given third."""
    text = numbered_text(sentences)
    lines = [
        span(
            f"T{number}",
            kind[0] if kind else "SDS",
            f"Step {first} came" + f"...Step {last} came" * (last > first),
            text=text,
        )
        for number, (first, last, *kind) in enumerate(extents, 1)
    ]
    return write_pair(folder, *lines, name=name, text=text)


KITCHEN = span("T1", "SDS", "Orla...smoke.")
WALK = span("T2", "ST", "Later...harbour.")
PIER = span("T3", "SDS", "Fenwick...nets.")
KETTLE = span("T4", "SDS", "Back...sang.")
GULL = span("T5", "SDS", "A gull...bait.")
