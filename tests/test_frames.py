"""Chapters in varied frames: no story may be lost, and no matter may pass for story."""

import random
import re
import textwrap

from scant.text.layout import Layout

OWN = [
    "Nobody on the quay had slept since the gale, and the ferry lay where the tide had left it.",
    '"Is the lamp lit?" asked Wenna.',
    "Note to self: never trust a man with wet boots.",
    "For years the salt house had stood empty.",
    "To Orla the sea was always a kind of clock. She read it without looking up.",
    "The appendix had burst.",
    "The end.",
    "Introduction was hardly needed, for they had been at school together.",
    "By Monday the rope had frozen to the rail, and Fenwick had to cut it free with the bread knife.",
    "Chapter and verse, he gave her, and she listened to none of it.",
    "I went down alone.",
    "Contents of the box: a key, a comb, and a letter that nobody had opened.",
    "About the author of the letter she knew nothing at all.",
    "Dedication. That was what her uncle called it.",
    '"It costs $3.00 by the night," he said, "and the copyright in the view is mine."',
]
FILLER = (
    "Her uncle came out of the shed with a coil of rope on his arm. They walked along the wall as far as "
    "the last post, and neither of them spoke. The rain had stopped, but the planks were dark and slick."
)

REMARKS = (
    "I owe this book to my friends at Quillon, who read every page of it twice and told me the truth about "
    "most of them. Its faults are my own, and I have grown fond of several."
)
TITLES = ["The Lamp", "A Coil of Rope", "Salt", "What the Tide Left", "Fog at Noon", "Landfall"]
WORDS, ROMANS = "One Two Three Four Five Six".split(), "I II III IV V VI".split()
STYLES = [
    "CHAPTER {roman}.",
    "Chapter {n}",
    "Chapter {word}: {title}",
    "CHAPTER {roman}\n\n{TITLE}",
    "Chapter {n} - {title}",
    "**Chapter {n}**",
    "Ch. {n}: {title}",
    "{roman}",
    "{n}",
    "{word}",
    "{n}. {title}",
    "{roman}. {TITLE}",
    "{n}\n\n{title}",
    "## {title}",
    "## Chapter {n}",
    "{title}\n--------",
    "{TITLE}",
    "{title}",
    "LETTER {roman}",
    "PART {WORD}",
]
TITLE_PAGES = [
    [],
    ["THE QUILLON FERRY", "By Anna Quillon"],
    ["# The Quillon Ferry", "by Anna Quillon", "Copyright © 2021 Anna Quillon. All rights reserved."],
    [
        "Title: The Quillon Ferry",
        "Rating: General (Quillon)",
        "Summary: Quillon takes the ferry. It is late.",
    ],
    [
        "[Illustration: Quillon harbour\n\nFrom the Quillon wall.]",
        "THE QUILLON FERRY",
        "BY A. QUILLON",
        "This is a work of fiction. Any resemblance to actual persons in Quillon is an accident.",
        "For my mother, who rowed to Quillon and back.",
    ],
]
PREFACES = [
    [],
    [],
    ["PREFACE", REMARKS, REMARKS],
    ["Author's Note", REMARKS],
    ["## Acknowledgements", REMARKS],
]
ENDINGS = [
    [],
    ["THE END"],
    ["About the Author", REMARKS],
    ["THE END", "ACKNOWLEDGMENTS", REMARKS, "Also by Anna Quillon", "Quillon Nights"],
    ["APPENDIX A", REMARKS, REMARKS],
    ["Transcriber's Notes:", "The spelling of Quillon has been kept as it was printed."],
    ["* * *", "QUILLON NIGHTS", "By Anna Quillon", "12mo, cloth, Quillon, $1.50", REMARKS],
]
NOTES = [
    "[Illustration: The wall at Quillon]",
    "[Illustration:\n\nThe Quillon ferry. It is late.\n\nQUILLON]",
    "[Footnote 1: Quillon is so called in the north [and nowhere else].]",
    "[Sidenote: Quillon waits.]",
    "A/N: Thanks to Quillon for reading this! More next week.",
    "[Transcriber's note: a page of the Quillon copy is torn here.]",
    "<<THIS QUILLON TEXT IS COPYRIGHT 1990, AND PROJECT GUTENBERG OFFERS IT BY LEAVE.>>",
]
SMALL_PRINT = (
    "***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***\nQuillon may not sell this.\n"
    "*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*END*"
)
OLD_HEADER = ["The Project Gutenberg Etext of Quillon", "Copyright laws change, even in Quillon."]
GUTENBERG = [
    ([], []),
    ([], []),
    (
        ["The Project Gutenberg eBook of Quillon", "*** START OF THE PROJECT GUTENBERG EBOOK QUILLON ***"],
        ["*** END OF THE PROJECT GUTENBERG EBOOK QUILLON ***", "Quillon may not sell this."],
    ),
    ([*OLD_HEADER, SMALL_PRINT], ["End of Project Gutenberg's Quillon"]),
    (OLD_HEADER, [SMALL_PRINT, "End of the Project Gutenberg Etext of Quillon"]),
]


def own_openings():
    rng = random.Random(0)
    return [[OWN[n % len(OWN)], *rng.sample(OWN, 3), *[FILLER] * 5] for n in range(45) if n % len(OWN) != 6]


def real_openings(shared_data):
    """Chapters' first paragraphs, from the first that is a long sentence, and only such as end like one."""
    openings = []
    for path in sorted(shared_data.glob("*novels/*.txt")):
        text = path.read_text("utf-8")[:120_000]
        for after in re.split(r"\n\n(?:CHAPTER|Chapter) [^\n]*\n", text)[1:4]:
            paragraphs = [" ".join(one.split()) for one in after.split("\n\n")[:40]]
            kept = [one for one in paragraphs if re.fullmatch(r"[\"“']?[A-Z][^\[*]* [a-z]+[.?!][\"”']?", one)]
            if len(" ".join(kept[:12]).split()) > 300:
                openings.append(kept[:12])
    return openings


def framed(rng, openings):
    """A book's text, the paragraphs of its story, and the first paragraph of each chapter."""
    style, count = rng.choice(STYLES), rng.randint(3, 6)
    titles = [
        style.format(n=n + 1, roman=ROMANS[n], word=WORDS[n], WORD=WORDS[n].upper(), title=t, TITLE=t.upper())
        for n, t in enumerate(TITLES[:count])
    ]
    marks = "## " * style.startswith("#")
    titles = (
        [f"{marks}Prologue"] * (rng.random() < 0.3) + titles + [f"{marks}EPILOGUE"] * (rng.random() < 0.3)
    )
    header, footer = rng.choice(GUTENBERG)
    sections = [header, rng.choice(TITLE_PAGES)]
    if has_contents := rng.random() < 0.4:
        pages = rng.choice(["", "      {}", " ..... {}"])
        entries = [
            " ".join(title.strip("#-\n").split()) + pages.format(9 * n + 1) for n, title in enumerate(titles)
        ]
        sections.append(["CONTENTS", rng.choice(["\n", "\n\n"]).join(entries)])
    sections.append(preface := rng.choice(PREFACES))
    is_numbered = bool(re.search(r"{(n|roman|word|WORD)}", style))
    if not preface and (is_numbered or (marks and not has_contents)) and rng.random() < 0.3:
        titles.insert(0, "")
    chapters = rng.sample(openings, len(titles))
    for title, paragraphs in zip(titles, chapters, strict=True):
        body = list(paragraphs)
        if rng.random() < 0.3:
            body.insert(rng.randint(1, len(body)), rng.choice(NOTES))
        sections.append([title, *body] if title else body)
    sections += [rng.choice(ENDINGS), footer]
    width, gap = rng.choice([70, 10_000]), "\n" * rng.randint(2, 5)
    wrap = lambda one: one if "\n" in one else textwrap.fill(one, width, break_on_hyphens=False)  # noqa: E731
    text = gap.join("\n\n".join(map(wrap, section)) for section in sections if section) + "\n"
    return text.replace("\n", rng.choice(["\n", "\r\n"])), chapters


def squeezed(text):
    return "".join(text.split())


def check(seed, openings):
    text, chapters = framed(random.Random(seed), openings)
    layout = Layout(text)
    told = [
        text[slice(*where)]
        for where, role in zip(layout.sentences, layout.roles, strict=True)
        if role == "prose"
    ]
    assert squeezed("".join(told)) == squeezed("".join(map("".join, chapters))), seed
    assert len(layout.contents.chapters) == len(chapters), seed
    for found, paragraphs in zip(layout.contents.chapters, chapters, strict=True):
        assert squeezed(paragraphs[0]) in squeezed(text[found.body : found.end]), seed
    assert not layout.contents.doubts, seed


def test_our_own_chapters_in_any_frame():
    openings = own_openings()
    for seed in range(300):
        check(seed, openings)


def test_real_chapters_in_any_frame(shared_data):
    openings = real_openings(shared_data)
    assert len(openings) > 100
    for seed in range(300):
        check(seed, openings)
