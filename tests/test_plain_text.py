import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scant
from scant.errors import FormatError
from scant.text.encodings import decode_plain
from scant.text.language import is_plainly_not_english

TEXTS = {
    "short": "“Zoë lit the stove,” said André.\r\n\r\nIt smoked.\r\n",
    "ascii": "Orla lit the stove.\r\n",
    "one accent": "Orla lit the stove. " * 50_000 + "It was a café.",
    "ornaments": "§§§ ¤¤¤ ••• ~*~*~ †‡†\n" * 30 + "She left.",
}
FOREIGN = [
    "Eine große Frau in einem roten Mantel stand am weißen Tor. Am nächsten Morgen ging sie zum Hafen.",
    "Орла разожгла печь. Серый кот лежал на стене. На следующий день она пошла на пристань.",
    "Une grande femme en manteau rouge attendait devant la porte. Le lendemain, elle partit pour le port.",
    "Una mujer alta con un abrigo rojo esperaba junto a la puerta. Al día siguiente se fue al puerto.",
    "Una donna alta con un cappotto rosso aspettava al cancello. Il giorno dopo andò al porto.",
    "Een lange vrouw in een rode jas stond bij het hek. De volgende dag was ze naar de haven gegaan.",
    "Uma mulher alta de casaco vermelho esperava junto ao portão. No dia seguinte ela foi ao porto.",
    "En lång kvinna i röd kappa stod vid grinden. Nästa morgon gick hon till hamnen och väntade.",
    "Wysoka kobieta w czerwonym płaszczu stała przy bramie. Następnego dnia poszła do portu.",
    "一个穿红大衣的高个子女人站在门口。第二天早上她去了港口。",
    "Mwanamke mrefu aliyevaa koti jekundu alisimama karibu na lango. Siku iliyofuata alikwenda bandarini "
    "kumtafuta mjomba wake, lakini hakumwona mtu yeyote pale. Mvua ilikuwa imenyesha usiku kucha, kwa hiyo "
    "njia zote zilijaa matope. Alikaa chini ya mti mkubwa akisubiri mashua irudi kutoka kisiwani jioni.",
]


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_text_reads_like_its_utf8_twin(name, encoding):
    assert decode_plain(TEXTS[name].encode(encoding)) == TEXTS[name]


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_utf8_comes_back_as_it_is(text):
    assert decode_plain(f"\ufeff{text}\r\n".encode()) == f"\ufeff{text}\r\n"
    assert decode_plain(text.encode()) == text


def zipped(text):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("a.txt"), text)  # with a fixed date
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped(TEXTS["short"]), "application/zip"),
        (gzip.compress(TEXTS["short"].encode(), mtime=0), "application/gzip"),
        (b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n1 0 obj\n", "application/pdf"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image/png"),
        (TEXTS["short"].encode("utf-32"), "not text in UTF-8, UTF-16 or Windows-1252"),
        ("Zoë isn’t here’".encode()[:-1], "broken at byte 17"),
    ],
    ids=["zip", "gzip", "pdf", "png", "utf-32", "cut"],
)
def test_other_files_are_refused_with_the_cause(content, cause):
    with pytest.raises(FormatError, match=cause):
        decode_plain(content)


@pytest.mark.parametrize("text", FOREIGN)
def test_another_language_is_plain_even_inside_an_english_licence(text):
    licence = "You may copy this book and give it away, with almost no limits at all.\n" * 200
    start, end = (f"*** {edge} OF THIS PROJECT GUTENBERG EBOOK A ***" for edge in ("START", "END"))
    assert is_plainly_not_english(text)
    assert is_plainly_not_english("\n\n".join([licence, start, *[text] * 30, end, licence]))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "* * *",
        "Go home.",
        "Zoë, André, Søren, José de la Cruz, Émile du Bois, Åsa, Björn, Renée, Chloë, Noël, François",
        "“Je ne sais pas ce que vous voulez dire, mon ami,” said she, and she shut the door.",
        "Dey ain't no use er talkin', en de ole man he des sot dar en look at de fire twel mawnin'.",
        f"{FOREIGN[2]}\n\nSo the letter ran. She read it twice, and put it in the stove.",
    ],
)
def test_english_or_too_little_is_never_refused(text):
    assert not is_plainly_not_english(text)


def test_the_sample_is_english():
    assert not any(is_plainly_not_english(document.text) for document in scant.load_corpus("sample"))


def test_real_books(shared_data):
    for path in shared_data.glob("stss/train/*.json"):
        assert is_plainly_not_english(json.loads(path.read_bytes())["text"])
    for name in ("4300_ulysses", "76_adventures_of_huckleberry_finn", "1260_jane_eyre_an_autobiography"):
        text = decode_plain((shared_data / "novels" / f"{name}.txt").read_bytes())
        assert not any(is_plainly_not_english(text[at : at + 1000]) for at in range(0, len(text), 1000))
