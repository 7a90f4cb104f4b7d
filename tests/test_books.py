"""EPUB, HTML and TEI as TEXT: the words that are kept, and the chapters that are found."""

import random
from html import escape
from pathlib import Path

import pytest
from books import PREFACE, PROSE, A, B, C, D, epub, page, tei, zipped
from books import epub_files as files_of

import scant
from scant.corpus.texts import find_texts

pytestmark = pytest.mark.filterwarnings("error::scant.ScantWarning")


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(content, name=None):
    if isinstance(content, str):
        name, content = name or ("nets.xml" if "<teiHeader>" in content else "nets.html"), content.encode()
    (path := Path(name or "nets.epub")).write_bytes(content)
    [document] = find_texts(path)
    return document


def headings(document):
    return [chapter.heading for chapter in document.layout.contents.chapters]


def story(document):
    layout = document.layout
    told = (
        document.text[a:b]
        for (a, b), role in zip(layout.sentences, layout.roles, strict=True)
        if role == "prose"
    )
    return " ".join(" ".join(told).split())


def both(body, head=""):
    """As XHTML and as HTML, which have a parser each."""
    return read(page(body, head)), read(f"<html><head>{head}</head><body>{body}</body></html>")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Orla  lit\n the <i>st</i>ove&nbsp;&mdash; caf&eacute;.</p>", "Orla lit the stove — café."),
        ("<p>Or&shy;la&#8288;— lit&#8203; it.</p>", "Orla— lit it."),
        ("<p>The tide is in,<br/>\nthe boats are out.</p>", "The tide is in,\nthe boats are out."),
        ("<div>She left.<br/><br/>He stayed.</div>", "She left.\n\nHe stayed."),
        ('<div class="stanza"><div>Tide in,</div><div>boats out.</div></div>', "Tide in,\nboats out."),
        ("<pre>She left\n  at dawn.\n\nHe stayed.</pre>", "She left\nat dawn.\n\nHe stayed."),
        ("<table><tr><td>Cod</td><td>four</td></tr></table>", "Cod four"),
        ("<p><q>Go,</q> she said.</p>", "“Go,” she said."),
        ('<p><span class="dropcap">S</span>\nhe left.</p>', "She left."),
        ('<p><span class="dropcap">I</span> left.</p>', "I left."),
        ('<div class="drop-cap">S</div><p>he left.</p>', "She left."),
        ('<p><img src="s.png" alt="S"/>he left.</p>', "She left."),
        ('<div><img class="drop-cap" alt="S"/></div><p class="drop-cap">SHE left.</p>', "SHE left."),
        ('<p>She le<span class="pagenum"><a id="p3">[Pg 3]</a></span>ft.</p>', "She left."),
        ('<p>She <span epub:type="pagebreak">3</span>left.</p>', "She left."),
        ('<div class="page"><p>She left.</p></div><p class="page">3</p>', "She left."),
        ('<p>She left.<a role="doc-noteref" href="#n">1</a></p><aside id="n">So.</aside>', "She left."),
        ('<p>She left.<sup><a href="#n">1</a></sup></p><p id="n">1. At six.</p>', "She left."),
        (
            '<p>She left.<a id="r" href="#n">[1]</a></p><p><a id="n" href="#r">[1]</a> At six.</p>',
            "She left.",
        ),
        ('<p>She left.</p><h3>FOOTNOTES:</h3><div class="footnote"><p>At six.</p></div>', "She left."),
        ('<p>She left on the 3<sup>rd</sup>, at <a href="#x">6</a>.</p>', "She left on the 3rd, at 6."),
        ('<p class="note">Come at six.</p>', "Come at six."),
        (
            '<p>She left.</p><figure><img alt="A boat"/><figcaption>The boat.</figcaption></figure>',
            "She left.",
        ),
        ('<p>She left.</p><div class="figcenter"><img alt=""/><p>The boat.</p></div>', "She left."),
        (
            '<nav><a href="a">Home</a></nav><p>She left.</p><script>go()</script><footer>Us</footer>',
            "She left.",
        ),
        ('<p>She left.</p><p><a href="#top">Back to contents</a></p>', "She left."),
        ("<div>Sign in</div><main><p>She left.</p></main>", "She left."),
        ("<blockquote><p>Come.</p><footer>Orla</footer></blockquote>", "Come.\n\nOrla"),
        (
            '<p>She left.</p><p hidden="">No.</p><p style="display: none">No.</p><p class="x">No.</p>',
            "She left.",
        ),
        (
            '<p class="y">She left.</p><p>Tide in,<span class="z">boats out.</span></p>',
            "She left.\n\nTide in,\nboats out.",
        ),
    ],
)
def test_the_words_of_a_page(body, text):
    style = "<style>p.x, .w {display:none} @media print {.y {display:none}} .z {display: block}</style>"
    assert [one.text for one in both(body, style)] == [text + "\n"] * 2


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>She <choice><sic>lfet</sic><corr>left</corr></choice>.</p>", "She left."),
        ('<p>She <sic corr="left">lfet</sic>&mdash;so.</p>', "She left—so."),
        ("<p>She <subst>\n<del>ran</del>\n<add>left</add>\n</subst>.</p>", "She left."),
        ("<p>She <app><rdg>ran</rdg><lem>left</lem></app>.<note><p>At six.</p></note></p>", "She left."),
        ('<p>She<lb/>de-\n  <lb break="no"/>\n parted.</p>', "She departed."),
        ('<p>She de<fw>NETS</fw>\n<pb n="3" break="no"/>parted.</p>', "She departed."),
        ('<p>She de<g ref="char:EOLhyphen"/>parted.<ref target="#n">1</ref></p>', "She departed."),
        ("<p><said>Go,</said> she said. <q>“No.”</q></p>", "“Go,” she said. “No.”"),
        ("<lg><l>Tide in,</l>\n<l>boats out.</l></lg>", "Tide in,\nboats out."),
        ("<p><w>She</w>\n<w>left</w>\n<pc>.</pc><figure><head>A boat</head></figure></p>", "She left."),
    ],
)
def test_the_words_of_tei(body, text):
    assert read(tei(f"<body>{body}</body>")).text == text + "\n"


@pytest.mark.parametrize(
    "mark",
    [
        "<hr/>",
        "<hr/><p>&#160;</p><hr/>",
        '<p class="center">❦</p>',
        "<h3>* * * * *</h3>",
        '<div class="scene-break"></div>',
        '<p class="SpaceBreak1">&#160;</p>',
        '<p><img src="images/orn.png" alt=""/></p>',
        '<p><img src="a.png" alt="* * *"/></p>',
        "<p>&#160;</p>",
    ],
)
def test_a_scene_break(mark):
    for document in both(f"<h2>I</h2><hr/>{A}{B}{C}{mark}{D}{A}{B}{C}{D}{A}<hr/><h2>II</h2>{B}<hr/>"):
        assert document.text.count("* * *") == 1
        assert f"{PROSE[2]}\n\n* * *\n\n{PROSE[3]}" in document.text


@pytest.mark.parametrize("between", ["<p>&#160;</p>", '<hr class="pb"/>', '<p class="no-break"></p>'])
def test_spacing_is_no_scene_break(between):
    assert "*" not in read(page(between.join([A, B, C, D]))).text


def test_a_milestone_is_a_scene_break_unless_it_counts_pages():
    document = read(tei(f'<body>{A}<milestone unit="pause"/>{B}<milestone unit="page" n="2"/>{C}</body>'))
    assert document.text == f"{PROSE[0]}\n\n* * *\n\n{PROSE[1]}\n\n{PROSE[2]}\n"


def tagged(template, *titles):
    return "".join(template.format(title, prose) for title, prose in zip(titles, (A, B, C, D), strict=True))


TITLES = ["Smoke", "What the tide did.", "Notes", "Lamps"]
NUMBERS = [f"Chapter {number}" for number in range(1, 5)]
IN_PARTS = ["Part One Smoke", "Tide", "Part Two Gull", "Lamps"]
FRAME = "<pre>The Project Gutenberg EBook of Nets\n\n*** {} OF THE PROJECT GUTENBERG EBOOK NETS ***\n</pre>"
LINKS = "".join(f'<p><a href="#c{n}">{title}</a></p>' for n, title in enumerate(TITLES))
ARCHIVE = (
    '<div class="meta group"><h2 class="heading">{}</h2><p>Chapter Notes</p><blockquote class="userstuff">'
    '<p>Thanks to all who read it.</p></blockquote></div><div class="userstuff">{}</div>'
)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (tagged("<h2>{}</h2>{}", *TITLES), TITLES),
        (tagged('<p class="Chapter-Title">{}</p>{}', *TITLES), TITLES),
        (tagged('<h1><img src="t.png" alt="{}"/></h1>{}', *TITLES), TITLES),
        (tagged('<div><img src="t.png" alt="{}"/></div>{}', *NUMBERS), NUMBERS),
        ("<h1>Nets</h1>" + tagged('<p class="c3"><b>{}</b></p>{}', *NUMBERS), NUMBERS),
        (tagged('<section epub:type="chapter">{}{}</section>', "", "", "", ""), [""] * 4),
        (
            tagged('<div role="doc-chapter"><h3>{}</h3><h1>Dawn</h1>{}</div>', *"1234"),
            [f"{n} Dawn" for n in "1234"],
        ),
        (tagged("<h3>{}</h3><h2>Dawn</h2>{}", *"1234"), [f"{n} Dawn" for n in "1234"]),
        (f"<h2>Chapter 1</h2>{A}<h3>Later that day.</h3>{B}<h2>Chapter 2</h2>{C}{D}", NUMBERS[:2]),
        (
            f"<h2>Smoke</h2><h3>I</h3>{A}<h3>II</h3>{B}<h2>Gull</h2><h3>I</h3>{C}<h3>II</h3>{D}",
            ["Smoke", "Gull"],
        ),
        (f"<h2>Chapter 1</h2>{A}<h2>Chapter 2</h2>{B}<p>Chapter 3</p>{C}<h3>Chapter 4</h3>{D}", NUMBERS),
        (
            f"<h1>Part One</h1><h2>Smoke</h2>{A}<h2>Tide</h2>{B}"
            f"<h1>Part Two</h1><h2>Gull</h2>{C}<h2>Lamps</h2>{D}",
            IN_PARTS,
        ),
        (
            f"<h1>Winter</h1><h2>1</h2>{A}<h2>2</h2>{B}<h1>Spring</h1><h2>3</h2>{C}<h2>4</h2>{D}",
            ["Winter 1", "2", "Spring 3", "4"],
        ),
        (
            f"{FRAME.format('START')}<h1>Nets</h1><h3>by</h3><h2>I. Marsh</h2><h2>Preface</h2>{PREFACE}"
            f"{tagged('<h3>{}</h3>{}', *NUMBERS)}<h3>THE END</h3>{FRAME.format('END')}{PREFACE}",
            NUMBERS,
        ),
        (
            f"<h2>Contents</h2>{LINKS}"
            + "".join(f'<p id="c{n}">{t}</p>{(A, B, C, D)[n]}' for n, t in enumerate(TITLES)),
            TITLES,
        ),
        (
            f'<div id="preface"><h1>Nets</h1>{PREFACE}</div>{tagged(ARCHIVE, *TITLES)}'
            f'<div id="afterword">{PREFACE}</div>',
            TITLES,
        ),
        (f"{A}<h2>Chapter 1</h2>{B}<h2>Chapter 2</h2>{C}<h2>Epilogue</h2>{D}".replace(A, A + A), None),
        (f"<h1>Nets</h1>{A}{B}{C}{D}<h2>About the Author</h2>{PREFACE}", ["Nets"]),
        (A + B + C + D, [""]),
        (f"<blockquote>{PREFACE * 2}</blockquote>{tagged('<h2>{}</h2>{}', *NUMBERS)}", NUMBERS),
        (
            f'<div role="doc-prologue">{A}</div><p>Chapter 1</p>{B}<p>Chapter 2</p>{C}'
            f'<div role="doc-epilogue">{D}</div>',
            ["", *NUMBERS[:2], ""],
        ),
        (f"{tagged('<h2>{}</h2>{}', *NUMBERS)}<p>THE END</p><h2>New Books</h2>{PREFACE}", NUMBERS),
        (
            '<p>Smoke<a href="#Page_1">1</a></p><p>Gull<a href="#Page_2">2</a></p>'
            f'<h2>Smoke</h2>{A}{B}<h2>Gull</h2><a id="Page_2"></a>{C}{D}',
            ["Smoke", "Gull"],
        ),
    ],
)
def test_the_chapters_of_a_page(body, expected):
    for document in both(body):
        assert headings(document) == (expected or ["", "Chapter 1", "Chapter 2", "Epilogue"])
        assert story(document) == " ".join(PROSE if expected else [PROSE[0], *PROSE])


def test_a_sign_that_is_marked_as_a_heading_stays_in_its_chapter():
    document = read(
        page(f"<h2>Smoke</h2>{A}<p>On the door it said:</p><h2>GONE FISHING</h2>{B}<h2>Gull</h2>{C}")
    )
    assert headings(document) == ["Smoke", "Gull"]
    assert "GONE FISHING" in story(document)


def listed(*labels):
    return [(label, f"{number}.xhtml") for number, label in enumerate(labels, 1)]


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize(
    ("pages", "options", "expected"),
    [
        ([A, B, C, D], {"contents": listed(*TITLES)}, TITLES),
        (
            [f"<p>{t}</p>{p}" for t, p in zip(TITLES, (A, B, C, D), strict=True)],
            {"contents": listed(*TITLES)},
            TITLES,
        ),
        (
            [f'<p id="a">Smoke</p>{A}{B}<p><a id="b"/>Gull</p>{C}{D}'],
            {"contents": [("Smoke", "1.xhtml#a"), ("Gull", "1.xhtml#b")]},
            ["Smoke", "Gull"],
        ),
        ([tagged("<h2>{}</h2>{}", *TITLES)], {"contents": listed("Start")}, TITLES),
        (
            [f"<p>Chapter 1</p>{A}", f"{B}<p>Chapter 2</p>{C}", D],
            {"contents": listed("Section 1", "Section 2", "Section 3")},
            NUMBERS[:2],
        ),
        ([f"<h2>Smoke</h2>{A}", B, f"<h2>Gull</h2>{C}", D], {}, ["Smoke", "Gull"]),
        ([A + B, C + D], {}, [""]),
        (
            [
                A + B,
                C + D,
                f"<h1>About the Author</h1>{PREFACE}",
                "<h1>Also by Ida Marsh</h1><h1>Copyright</h1>",
            ],
            {"contents": listed(*NUMBERS[:2])},
            NUMBERS[:2],
        ),
        (
            ["<p>I</p><p>WINTER</p>", f"<p>1</p><p>Orla</p>{A}{B}", f"<p>2</p><p>Fenwick</p>{C}{D}"],
            {"contents": listed("Part I: Winter", "Chapter 1: Orla", "Chapter 2: Fenwick")},
            ["I WINTER 1 Orla", "2 Fenwick"],
        ),
        (
            [f'<h2>Smoke</h2>{A}<a id="r"/>{B}', f"<h2>Gull</h2>{C}{D}"],
            {"contents": [*listed("Smoke", "Gull"), ("↩", "1.xhtml#r"), ("1", "1.xhtml#r")]},
            ["Smoke", "Gull"],
        ),
        (
            [A, B, C, D],
            {
                "contents": [
                    ("Prologue", "1.xhtml"),
                    ("Part One", "2.xhtml", ("Tide", "2.xhtml")),
                    ("Part Two", "3.xhtml", ("Gull", "3.xhtml"), ("Lamps", "4.xhtml")),
                ]
            },
            ["Prologue", "Tide", "Gull", "Lamps"],
        ),
        ({"ch01.xhtml": A + B, "ch02.xhtml": C + D}, {}, ["", ""]),
        (
            {
                "a_split_000.xhtml": f'<section epub:type="chapter"><h2>Smoke</h2>{A}</section>',
                "a_split_001.xhtml": f'<section epub:type="chapter">{B}</section>',
                "b.xhtml": f'<section epub:type="chapter"><h2>Gull</h2>{C}{D}</section>',
            },
            {},
            ["Smoke", "Gull"],
        ),
        (
            [
                "<p>Part One</p>",
                f"<p>Smoke</p>{A}",
                f"<p>Tide</p>{B}",
                "<p>Part Two</p>",
                f"<p>Gull</p>{C}",
                f"<p>Lamps</p>{D}",
            ],
            {
                "contents": [
                    ("Part One", "1.xhtml", ("Smoke", "2.xhtml"), ("Tide", "3.xhtml")),
                    ("Part Two", "4.xhtml", ("Gull", "5.xhtml"), ("Lamps", "6.xhtml")),
                ]
            },
            IN_PARTS,
        ),
        (
            [
                f"<h1>Part One</h1><h2>Smoke</h2>{A}<h2>Tide</h2>{B}",
                f"<h1>Part Two</h1><h2>Gull</h2>{C}<h2>Lamps</h2>{D}",
            ],
            {"contents": listed("Part One", "Part Two")},
            IN_PARTS,
        ),
        (
            [
                '<img src="c.png" alt="Cover"/>',
                PREFACE,
                A + B,
                C + D,
                PREFACE,
                f"<h2>Chapter 1</h2>{PREFACE}",
            ],
            {"contents": listed("Cover", "Dedication", "Smoke", "Gull", "Sneak Peek")},
            ["Smoke", "Gull"],
        ),
        (
            [PREFACE, f"<h2>Smoke</h2>{A}{B}", f"<h2>Gull</h2>{C}{D}", PREFACE],
            {"guide": [("text", "2.xhtml"), ("colophon", "4.xhtml")]},
            ["Smoke", "Gull"],
        ),
        (
            [f"<h2>Prologue</h2>{A}", f"<h2>Smoke</h2>{B}{C}{D}"],
            {"guide": [("text", "2.xhtml")], "contents": [("Smoke", "2.xhtml")]},
            ["Prologue", "Smoke"],
        ),
        (
            [
                page(PREFACE, attributes=' epub:type="frontmatter"'),
                f'<section epub:type="chapter"><h2>Introduction</h2>'
                f'<p epub:type="epigraph">{PROSE[0]}</p>{B}</section>',
                page(f'<section epub:type="epilogue">{C}{D}</section>', attributes=' epub:type="backmatter"'),
                f'<section epub:type="colophon">{PREFACE}</section>',
            ],
            {},
            ["Introduction", ""],
        ),
    ],
)
def test_the_chapters_of_an_epub(pages, options, expected, version):
    document = read(epub(pages, version=version, **options))
    assert headings(document) == expected
    assert story(document) == " ".join(PROSE)
    assert document.metadata == {"title": "Nets", "author": "Ida Marsh"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (tagged('<div type="chapter"><head>{}</head>{}</div>', *TITLES), TITLES),
        (tagged("<div>{}{}</div>", "", "", "", ""), [""] * 4),
        (tagged("<p>{}</p>{}", *NUMBERS), NUMBERS),
        (tagged('<div type="letter">{}{}</div>', "", "", "", ""), [""] * 4),
        (f'<div>{A}<div type="letter">{B}</div>{C}</div><div>{D}</div>', ["", ""]),
        (tagged('<milestone unit="chapter"/>{}{}', "", "", "", ""), [""] * 4),
        (
            f'<div1 type="book"><head>Part One</head><div2><head>Smoke</head>{A}</div2>'
            f"<div2><head>Tide</head>{B}</div2></div1>"
            f'<div1 type="book"><head>Part Two</head><div2><head>Gull</head>{C}</div2>'
            f"<div2><head>Lamps</head>{D}</div2></div1>",
            IN_PARTS,
        ),
        (
            f'<div type="chapter"><head>I</head><head>Smoke</head>{A}'
            f'<floatingText><body><div type="letter">{B}</div></body>'
            f'</floatingText></div><div type="chapter"><div>{C}</div><div>{D}</div></div>',
            ["I Smoke", ""],
        ),
    ],
)
@pytest.mark.parametrize("root", ["TEI", "TEI.2"])
def test_the_chapters_of_tei(body, expected, root):
    doctype = '<!DOCTYPE TEI.2 SYSTEM "tei2.dtd" [<!ENTITY % TEI.prose "INCLUDE"><!ENTITY dash "&#x2014;">]>'
    document = read(
        tei(
            f"<front>{PREFACE}</front><body>{body}</body><back>{PREFACE}</back>",
            doctype * (root != "TEI"),
            root,
        )
    )
    assert headings(document) == expected
    assert story(document) == " ".join(PROSE)
    assert [part.kind for part in document.layout.contents.parts] == [
        "front",
        *["chapter"] * len(expected),
        "back",
    ]
    assert document.metadata == {"title": "Nets", "author": "Ida Marsh"}


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [
        ("", "utf-8"),
        ("", "cp1252"),
        ("", "utf-8-sig"),
        ("", "utf-16"),
        ("iso-8859-1", "cp1252"),
        ("iso-8859-1", "utf-8"),
        ("utf-8", "cp1252"),
        ("macintosh", "mac-roman"),
        ("no-such", "utf-8"),
    ],
)
def test_encodings(declared, encoding):
    text = f"“It’s a café,” she said — and left. {PROSE[0]}"
    html = f'<html><head><meta charset="{declared}"></head>\r\n<p>{text}'
    assert read(html.encode(encoding), "NETS.HTM").text == text + "\n"
    xml = tei(f"<body><p>{text}</p></body>").replace("?>", f' encoding="{declared or "utf-8"}"?>')
    assert read(xml.encode(encoding), "nets.XML").text == text + "\n"


@pytest.mark.parametrize("seed", range(25))
def test_any_book_keeps_its_words_and_chapters_in_every_format(seed):
    chance = random.Random(seed)
    words = ["the", "gull", "café", "a<b", "&amp;", "“so”", "left,", "naïve", "]]>", "😀", "over"]
    chapters = {
        f"{chance.choice(['Smoke', 'Low Tide', 'Gulls & Nets'])} {chr(65 + number) * 2}": [
            f"Then she saw {' '.join(chance.choices(words, k=chance.randint(3, 60)))} and went home."
            for _ in range(chance.randint(2, 5))
        ]
        for number in range(chance.randint(2, 6))
    }

    def marked(paragraph, inline, note):
        letters = [escape(letter).replace(" ", chance.choice([" ", "\r\n  "])) for letter in paragraph]
        first, second = sorted(chance.choices(range(len(letters)), k=2))
        inner = "".join(letters[first:second])
        return (
            f"<p>{''.join(letters[:first])}<{inline}>{inner}</{inline}>{note}{''.join(letters[second:])}</p>"
        )

    def bodies(head, *markup):
        return [
            f"<{head}>{escape(t)}</{head}>" + "".join(marked(p, *markup) for p in ps)
            for t, ps in chapters.items()
        ]

    pages = bodies(f"h{chance.randint(1, 4)}", "i", '<span class="pagenum">[12]</span>')
    divisions = "".join(f"<div>{body}</div>" for body in bodies("head", "hi", "<note>Not so.</note>"))
    text = "\n\n".join(line for title, paragraphs in chapters.items() for line in (title, *paragraphs)) + "\n"
    for document in *both("".join(pages)), read(epub(pages)), read(tei(f"<body>{divisions}</body>")):
        assert (document.text, headings(document)) == (text, list(chapters))


BOOK = [page(PREFACE, attributes=' epub:type="frontmatter"'), A + "<hr/>" + B, C + D]
CONTENTS = [("Smoke", "2.xhtml"), ("Gull", "3.xhtml")]


def test_every_command_takes_a_book(cli, cli_json):
    Path("nets.epub").write_bytes(epub(BOOK, CONTENTS))
    for command in "segment", "vdl":
        [found] = cli_json(command, "nets.epub")["documents"]
        assert (found["id"], found["title"], found["author"]) == ("nets", "Nets", "Ida Marsh")
    outline = scant.segment(Path("nets.epub"))
    assert {scene.heading for scene in outline} == {"Smoke", "Gull"}

    cli("segment", "nets.epub", "-o", "out")
    [written] = scant.read("out")
    assert (written.text, written.layout.sentences) == (
        outline.document.text,
        outline.document.layout.sentences,
    )

    cli("report", "nets.epub", "-o", "page.html")
    assert "<h1>Nets, by Ida Marsh</h1>" in Path("page.html").read_text(encoding="utf-8")

    cli("init", "whole", "nets.epub", "--annotators", "a")
    assert Path("whole/a/nets.txt").read_bytes() == written.text.encode()
    cli("init", "split", "nets.epub", "--annotators", "a", "--chapters")
    texts = [path.read_text(encoding="utf-8") for path in sorted(Path("split/a/nets").glob("*.txt"))]
    assert texts == [f"{PROSE[0]}\n\n* * *\n\n{PROSE[1]}\n", f"{PROSE[2]}\n\n{PROSE[3]}\n"]


@pytest.mark.filterwarnings("default::scant.ScantWarning")
@pytest.mark.parametrize("library", ["library", "library.zip"])
def test_a_library_loses_no_book_and_takes_no_report(cli, cli_json, library):
    scant.write_report(scant.Document("seen", PROSE[0]), "report.html")
    files = {
        "nets.txt": PROSE[0].encode(),
        "nets.epub": epub(BOOK, CONTENTS),
        "gull.HTML": page(C).encode(),
        "gull_files/advert.html": page(D).encode(),
        "tide.xml": tei(f"<body>{B}</body>").encode(),
        "lamps.tei": tei(f"<body>{D}</body>").encode(),
        "report.html": Path("report.html").read_bytes(),
    }
    Path("library.zip").write_bytes(zipped(files))
    Path("library/gull_files").mkdir(parents=True)
    for name, content in files.items():
        Path("library", name).write_bytes(content)
    ids = [one["id"] for one in cli_json("segment", library)["documents"]]
    assert sorted(ids) == ["gull", "lamps", "nets", "nets.epub", "tide"]
    assert "passed over 2 other files" in cli("report", library, "-o", "all.html").stderr
    assert "a report that scant wrote" in cli("segment", "report.html", code=1).stderr


def test_a_run_can_write_beside_its_books_again_and_again(cli):
    Path("library").mkdir()
    for name in "nets.epub", "gull.epub":
        Path("library", name).write_bytes(epub(BOOK, CONTENTS))
    Path("library/gull.txt").write_text(PROSE[2], encoding="utf-8")
    for command in ["segment"], ["segment"], ["vdl", "--force"]:
        cli(*command, "library", "-o", "library")
    documents = {document.id: document for document in scant.read("library")}
    assert sorted(documents) == ["gull", "gull.epub", "nets"]
    assert documents["gull"].text == PROSE[2]
    assert len(documents["nets"].scenes) >= 3


def test_a_book_does_not_replace_another_edition(cli):
    Path("nets.epub").write_bytes(epub(BOOK))
    Path("nets.txt").write_text("Mine.")
    assert "nets.txt" in cli("segment", "nets.epub", "-o", ".", code=1).stderr
    assert Path("nets.txt").read_text() == "Mine."


def test_an_epub_that_was_renamed_or_zipped_again_is_one_book():
    inside = {f"nets/{name}": content for name, content in files_of(BOOK, CONTENTS).items()}
    for document in read(epub(BOOK, CONTENTS), "nets.zip"), read(zipped(inside)):
        assert headings(document) == ["Smoke", "Gull"]


def test_tei_is_no_source_unless_it_has_scenes(cli):
    Path("nets.xml").write_text(tei(f"<body>{A}</body>"), encoding="utf-8")
    assert "it is a story in TEI" in cli("stats", "nets.xml", code=1).stderr
    Path("nets.xml").write_text(f'<TEI><text><sds id="T1">{PROSE[0]}</sds></text></TEI>', encoding="utf-8")
    assert [len(document.scenes) for document in scant.read("nets.xml")] == [1]


@pytest.mark.parametrize(
    ("book", "novel"),
    [
        ("the-great-gatsby.epub", "64317_the_great_gatsby.txt"),
        ("the-wonderful-wizard-of-oz.htm", "55_the_wonderful_wizard_of_oz.txt"),
        ("alices-adventures-in-wonderland.xml", "11_alices_adventures_in_wonderland.txt"),
    ],
)
def test_a_real_book_reads_like_its_plain_text(shared_data, book, novel):
    marked, plain = find_texts([shared_data / "ebooks" / book, shared_data / "novels" / novel])
    assert headings(marked) == headings(plain)
    assert len(story(marked).split()) == pytest.approx(len(story(plain).split()), rel=0.02)
