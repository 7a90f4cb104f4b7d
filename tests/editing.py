"""Work in the editor through its requests, or run it as a user does."""

import sys
from contextlib import contextmanager

from processes import command, started

import scant
from scant.editor.folder import AnnotatorFolder
from scant.editor.server import make_app


class Visit:
    """One open page: it keeps the view up to date as the page's script does."""

    def __init__(self, folder, name="ch1", client=None):
        self.folder, self.name, self.ann = folder, name, folder / f"{name}.ann"
        self.client = client or make_app(AnnotatorFolder(folder), "secret", "ticket").test_client()
        self.view = self.client.get("/secret/document", query_string={"id": name}).json
        self.text, self.marks = self.view["text"], {mark["id"]: mark for mark in self.view["marks"]}

    def send(self, action, **fields):
        """A place may be given as the words that start there."""
        for name in {"at", "to", "earlier"} & fields.keys():
            fields[name] = self.text.index(fields[name]) if isinstance(fields[name], str) else fields[name]
        asked = {"revision": self.view["revision"], "edit": {"action": action, **fields}}
        response = self.client.post("/secret/document", query_string={"id": self.name}, json=asked)
        if response.status_code == 200:
            self.view |= response.json
            self.marks = {name: mark for name, mark in self.marks.items() if name not in self.view["removed"]}
            self.marks |= {mark["id"]: mark for mark in self.view["marks"]}
        return response

    def edit(self, action, **fields):
        response = self.send(action, **fields)
        assert response.status_code == 200, response.text

    def cut(self, *places):
        for at in places:
            self.edit("ToggleCut", at=at)

    def settle(self, dispute, annotator):
        self.edit("Settle", at=dispute["at"], wording=dispute["wording"], annotator=annotator)

    def mark(self, kind, words, **fields):
        return self.send("AddMark", type=kind, at=words, to=self.text.index(words) + len(words), **fields)

    @property
    def saved(self):
        return next(iter(scant.read(self.ann)))


def outline(document):
    """Each segment as its type, or its scene, with its first and last word."""
    scene_of = document.annotation.scene_ids()
    quotes = ((one, one.quote(document.text).split()) for one in document.annotation.select("SDS", "ST"))
    return [f"{scene_of.get(one.id, one.type)} {words[0]}..{words[-1]}" for one, words in quotes]


def links(document):
    return sorted(f"{link.source} {link.type} {link.target}" for link in document.links)


@contextmanager
def running(folder, *options, setup=""):
    """The process, and the address that it printed."""
    with started(command("annotate", folder, *options, setup=setup), stderr=sys.stderr) as process:
        yield process, process.stdout.readline().strip()
