"""`teamlint rules`."""

import json

import click

from teamlint.cli.output import emit
from teamlint.engine.registry import all_rules
from teamlint.errors import CannotRun
from teamlint.report import rules as pages
from teamlint.wording import quote, suggestion


@click.command()
@click.argument("rule", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def rules(rule: str | None, as_json: bool) -> None:
    """List the rules, or explain RULE."""
    known = all_rules()
    if rule is not None and rule not in known:
        raise CannotRun(f"There is no rule {quote(rule)}. {suggestion(rule, known, '`teamlint rules` lists them.')}")
    if as_json:
        chosen = [known[rule]] if rule else known.values()
        emit(json.dumps({"version": 1, "rules": [pages.as_json(each) for each in chosen]}) + "\n")
    else:
        emit(pages.page(known[rule]) if rule else pages.listing())
