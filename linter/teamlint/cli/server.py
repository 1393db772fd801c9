"""`teamlint server`."""

import click

from teamlint.language import CODES


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Changes nothing. Some editors add it.")
@click.option("--lang", type=click.Choice(CODES), help="The language of each rule's summary and remedy.")
def server(lang: str | None) -> int:
    """Run the language server for an editor, on stdin and stdout."""
    from teamlint.server.app import serve  # pygls is slow to import, and `--help` loads every command

    return serve(lang)
