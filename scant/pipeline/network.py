"""Who shares scenes with whom, as GraphML, which Gephi and NetworkX open."""

from collections.abc import Iterator
from html import escape

from scant.pipeline.analysis import Analysis
from scant.util.messages import printable

_KEYS = [
    ("label", "node", "string"),
    ("book", "node", "string"),
    ("scenes", "node", "int"),
    ("words", "node", "int"),
    ("weight", "edge", "double"),
    ("shared_words", "edge", "int"),
]
HEAD = "".join(
    [
        '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n',
        *(
            f'<key id="{name}" for="{of}" attr.name="{name}" attr.type="{kind}"/>\n'
            for name, of, kind in _KEYS
        ),
        '<graph edgedefault="undirected">\n',
    ]
)
TAIL = "</graph>\n</graphml>\n"


def graph_lines(analysis: Analysis, alone: bool) -> Iterator[str]:
    """One book's nodes and edges. Unless it is `alone`, a node's id starts with the book's."""

    def node(name: str) -> str:
        return escape(printable(name if alone else f"{analysis.document.id}/{name}"))

    for one in analysis.character_rows:
        data = _data(label=one.name, book=analysis.title, scenes=one.scenes, words=one.words)
        yield f'<node id="{node(one.name)}">{data}</node>\n'
    for pair in analysis.pair_rows:
        data = _data(weight=pair.weight, shared_words=pair.words)
        yield f'<edge source="{node(pair.source)}" target="{node(pair.target)}">{data}</edge>\n'


def _data(**values: object) -> str:
    return "".join(
        f'<data key="{key}">{escape(printable(str(value)))}</data>' for key, value in values.items()
    )
