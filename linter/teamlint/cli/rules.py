"""`teamlint rules`."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from teamlint.cli.options import language_option
from teamlint.cli.output import emit, printed_language
from teamlint.engine.config import Config
from teamlint.errors import CannotRun, NoTeam
from teamlint.report import rules as pages
from teamlint.report.terminal import log_line
from teamlint.source.open import Source, open_trees
from teamlint.team.settings import stated_language
from teamlint.wording import quote, suggestion


@click.command()
@click.argument("rule", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@language_option
def rules(rule: str | None, as_json: bool, lang: str | None) -> None:
    """List the rules, or explain RULE. Inside a team, its house and plugin rules count too."""
    known = pages.built_in()
    if rule not in known:
        known |= {entry.rule.id: entry for entry in _of_the_team()}
    if rule is not None and rule not in known:
        raise CannotRun(f"There is no rule {quote(rule)}. {suggestion(rule, known, '`teamlint rules` lists them.')}")
    chosen = [known[rule]] if rule else list(known.values())
    if as_json:
        emit(json.dumps({"version": 1, "rules": list(map(pages.as_json, chosen))}) + "\n")
    else:
        language = printed_language(lang, None if lang else _language_of_the_team())
        emit(pages.page(known[rule], language) if rule else pages.listing(chosen, language))


def _language_of_the_team() -> str | None:
    with suppress(CannotRun), open_trees(Source(Path())) as trees:
        return stated_language(trees)
    return None


def _of_the_team() -> Iterator[pages.Entry]:
    """The rules of the team in the current folder. What keeps some from being listed goes to standard error."""
    try:
        with open_trees(Source(Path())) as trees:
            for tree in trees:
                config = Config(tree, with_plugins=True)
                if config.lacks_rules:
                    _warn("Some of the team's own rules did not load. `teamlint check` says why.")
                yield from pages.of_config(config)
    except NoTeam:
        return
    except CannotRun as error:
        _warn(f"Only teamlint's own rules are known here. {error}")


def _warn(text: str) -> None:
    click.echo(log_line(text), err=True)
