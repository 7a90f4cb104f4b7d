"""Books in markup, made from text of our own."""

import zipfile
from io import BytesIO

PROSE = [
    "Orla lit the stove at dawn, and the kitchen filled with smoke. She opened the door to let it out.",
    "Fenwick waited on the pier with the nets over his arm. The tide had turned an hour before.",
    "A gull stole the bait while nobody was looking. It carried the fish to the roof of the café.",
    "By evening the boats were in, and the lamps were lit along the quay. Nobody spoke of the storm.",
]
A, B, C, D = (f"<p>{paragraph}</p>" for paragraph in PROSE)
PREFACE = "<p>This tale was written one winter for a few friends, who asked that it should be printed.</p>"
CONTAINER = '<container><rootfiles><rootfile full-path="OPS/book.opf"/></rootfiles></container>'


def page(body, head="", attributes=""):
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<!DOCTYPE html>\n'
        '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops">'
        f"<head><title>Nets</title>{head}</head><body{attributes}>{body}</body></html>"
    )


def tei(text, doctype="", root="TEI"):
    statement = "<titleStmt><title>Nets : ELTeC edition</title><author>Ida Marsh</author></titleStmt>"
    header = f"<teiHeader><fileDesc>{statement}</fileDesc></teiHeader>"
    return f'<?xml version="1.0"?>{doctype}<{root}>{header}<text>{text}</text></{root}>'


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def _nav(entries):
    items = (
        f'<li><a href="{href}">{label}</a>{_nav(inner) if inner else ""}</li>'
        for label, href, *inner in entries
    )
    return f"<ol>{''.join(items)}</ol>"


def _ncx(entries):
    return "".join(
        f'<navPoint><navLabel><text>{label}</text></navLabel><content src="{href}"/>{_ncx(inner)}</navPoint>'
        for label, href, *inner in entries
    )


def epub_files(pages, contents=(), version=3, guide=(), spine=None):
    """`pages` are bodies by their file's name. An entry of the `contents` is (label, href, *entries)."""
    if not isinstance(pages, dict):
        pages = {f"{number}.xhtml": body for number, body in enumerate(pages, 1)}
    style = '<link rel="stylesheet" href="style.css"/>'
    files = {name: body if body.startswith("<?xml") else page(body, style) for name, body in pages.items()}
    items = "".join(f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in pages)
    if version == 3:
        files["nav.xhtml"] = page(f'<nav epub:type="toc">{_nav(contents)}</nav>')
        items += '<item id="nav" href="nav.xhtml" properties="nav" media-type="application/xhtml+xml"/>'
    else:
        files["toc.ncx"] = f"<ncx><navMap>{_ncx(contents)}</navMap></ncx>"
        items += '<item id="ncx" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
    references = "".join(f'<itemref idref="{name}"/>' for name in spine or pages)
    landmarks = "".join(f'<reference type="{kind}" href="{href}"/>' for kind, href in guide)
    files["book.opf"] = (
        '<package xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:opf="http://www.idpf.org/2007/opf">'
        '<metadata><dc:title>Nets</dc:title><dc:creator opf:role="ill">Tom Reed</dc:creator>'
        "<dc:creator>Ida Marsh</dc:creator></metadata>"
        f"<manifest>{items}</manifest><spine>{references}</spine><guide>{landmarks}</guide></package>"
    )
    inside = {f"OPS/{name}": content for name, content in files.items()}
    return {"mimetype": "application/epub+zip", "META-INF/container.xml": CONTAINER} | inside


def epub(*arguments, extra=None, **options):
    return zipped(epub_files(*arguments, **options) | (extra or {}))
