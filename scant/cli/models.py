import click

from scant.cli.common import PATH, example, show, table_options


@click.command("models", epilog=example("models", "models vdl-token"))
@click.argument("model", required=False, type=PATH)
@table_options
def command(model: str | None, form: str, out: str | None) -> None:
    """List the models that can be trained, or the settings of one.

    MODEL is a name from the list, or the folder of a saved model.
    """
    from scant.models.overview import list_models, show_model

    show(list_models() if model is None else show_model(model), form, out)
