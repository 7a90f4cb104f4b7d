import click

from scant.cli.common import PATH, example, note


@click.command(
    "annotate",
    epilog=example(
        "annotate project --annotator ana",
        "annotate project --annotator consensus",
        "annotate project --annotator ben --port 8123 --no-browser",
    ),
)
@click.argument("project", type=PATH)
@click.option("--annotator", metavar="NAME", help="Whose documents to edit. Needed if there are several.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="Default: any that is free."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(project: str, annotator: str | None, port: int, no_browser: bool) -> None:
    """Mark and correct scenes in the browser.

    PROJECT is a folder from `scant init`, a consensus, or any folder of brat files. Each edit is saved to
    its .ann at once. The page is served only to this machine, at a secret address, until you press Ctrl-C.
    """
    import webbrowser
    from threading import Thread

    from scant.editor.folder import AnnotatorFolder
    from scant.editor.server import EditorServer

    folder = AnnotatorFolder(project, annotator)
    server = EditorServer(folder, port)
    note(f"Editing {folder.path}. Open this address, and keep it to yourself. Ctrl-C stops the editor.")
    click.echo(server.address)
    if not no_browser:  # some browsers hold their caller until they are closed
        Thread(target=webbrowser.open, args=[server.one_time_address], daemon=True).start()
    server.run()
