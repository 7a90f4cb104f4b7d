"""The editor's pages and requests. It answers only on this machine, and only under a secret path."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import cast

import msgspec
from flask import Flask, Response, abort, redirect, render_template, request
from markdown_it import MarkdownIt
from waitress.server import TcpWSGIServer, create_server
from werkzeug.exceptions import HTTPException
from werkzeug.wrappers import Response as AnyResponse

from scant.editor.edits import Edit
from scant.editor.files import ConflictError, OpenDocument
from scant.editor.folder import AnnotatorFolder
from scant.editor.passages import EditError
from scant.editor.view import changed_view, whole_view
from scant.errors import ScantError, cause_of
from scant.package import bundled

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 65_536
"""For a request's headers, and for its body. An edit names places, and never holds the text."""

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _EditRequest(msgspec.Struct, forbid_unknown_fields=True):
    revision: str
    edit: Edit


class EditorServer:
    """It listens as soon as it is made, and answers once it is run."""

    def __init__(self, folder: AnnotatorFolder, port: int = 0) -> None:
        secret, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a page asks for all its files at once
        try:
            made = create_server(
                make_app(folder, secret, ticket),
                host=HOST,
                port=port,
                max_request_body_size=MAX_REQUEST_BYTES,
                max_request_header_size=MAX_REQUEST_BYTES,
            )
        except OSError as error:
            raise ScantError(
                f"cannot listen on port {port}: {error.strerror}; choose another --port"
            ) from None
        self._server = cast(TcpWSGIServer, made)
        top = f"http://{HOST}:{self._server.getsockname()[1]}"
        self.address, self.one_time_address = f"{top}/{secret}/", f"{top}/{ticket}"

    def run(self) -> None:
        """Until Ctrl-C."""
        import_module("scant.text.chapters")  # its patterns compile while the browser starts
        self._server.run()


def make_app(folder: AnnotatorFolder, secret: str, ticket: str) -> Flask:
    """The secret is in the path, since a browser would send a cookie to every port of this machine.

    The `ticket` leads there once. It is for starting a browser, whose command line other users can read.
    """
    app = Flask(__name__, static_url_path=f"/{secret}/static")
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES)
    tickets = [ticket]

    @app.before_request
    def guard() -> AnyResponse | None:
        if "Host" not in request.headers:
            abort(400, "The request names no host.")
        if request.origin not in (None, f"http://{request.host}"):
            abort(403, "Only the editor's own page may ask.")
        given = request.path.split("/")[1].encode()
        if secrets.compare_digest(given, secret.encode()):
            return None
        if not (tickets and secrets.compare_digest(given, ticket.encode()) and tickets.pop()):
            abort(403, "Open the address that `scant annotate` printed. It changes with each start.")
        return redirect(f"/{secret}/")

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.path.endswith(".js") and response.status_code == 200:
            response.mimetype = "text/javascript"  # Windows' registry may say otherwise
        return response

    @contextmanager
    def opened() -> Iterator[OpenDocument]:
        with ExitStack() as stack:
            try:
                document = stack.enter_context(folder.opened(request.args.get("id", "")))
            except KeyError:
                abort(404, f"{folder.name} has no such document.")
            yield document

    @app.get(f"/{secret}/")
    def listing() -> str:
        return render_template("documents.html", annotator=folder.name, documents=folder.progress())

    @app.get(f"/{secret}/edit")
    def page() -> str:
        names, name = list(folder.pairs()), request.args.get("id", "")
        if name not in names:
            abort(404, f"{folder.name} has no such document.")
        following = names[names.index(name) + 1 :][:1]
        return render_template("editor.html", annotator=folder.name, name=name, following=following)

    @app.get(f"/{secret}/guidelines")
    def guidelines() -> Response:
        """The project's own copies, where a team writes down what it has settled."""
        pages = []
        for path in sorted(bundled("guidelines").glob("*.md")):
            own = folder.path.absolute().parent / f"guidelines-{path.name}"
            pages.append((own if own.is_file() else path).read_text("utf-8-sig", "replace"))
        plain = MarkdownIt("js-default").disable(["link", "image"])  # this preset shows HTML as text
        return _json({"html": plain.render("\n\n".join(pages))})

    @app.get(f"/{secret}/document")
    def read() -> Response:
        with opened() as document:
            return _json(whole_view(document))

    @app.post(f"/{secret}/document")
    def write() -> Response:
        if not request.is_json:
            abort(415, "Send JSON.")
        try:
            asked = msgspec.json.decode(request.get_data(), type=_EditRequest)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            abort(400, f"That is no edit: {error}.")
        with opened() as document:
            before = document.version.annotation
            document.apply(asked.edit, asked.revision)
            return _json(changed_view(document, before))

    app.register_error_handler(Exception, _failure)
    return app


def _json(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")


def _failure(error: Exception) -> Response:
    """The cause as plain text. The page takes 422 for a hint, and anything else for a failed save."""
    if isinstance(error, HTTPException):
        status, cause = error.code or 500, str(error.description)
    elif isinstance(error, OSError):
        status, cause = 500, f"{error.filename or 'The file'}: {error.strerror or error}."
    else:
        status = 409 if isinstance(error, ConflictError) else 422 if isinstance(error, EditError) else 500
        cause = cause_of(error)
    return Response(cause.encode(errors="replace"), status, mimetype="text/plain")
