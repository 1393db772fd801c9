"""What the scoring commands have in common: choosing the team, the member and the judge, and printing."""

import signal
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from teamlint.cli.output import emit
from teamlint.report.terminal import log_json
from teamlint.scoring.judges.call import LEAST_BUDGET, TIMEOUT, JudgeOptions, Limits
from teamlint.scoring.labels import journal
from teamlint.scoring.store.home import Home, chosen_home
from teamlint.scoring.store.json import Json

if TYPE_CHECKING:
    from teamlint.rules.context import RuleContext
    from teamlint.rules.settings import Membership
    from teamlint.scoring.setup import Setup

PATH = click.Path(path_type=Path, readable=False)  # the command says what is wrong with it
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
member_option = click.option(
    "--member", metavar="NAME", help="Publish as this member. The default is TEAMLINT_MEMBER, else teamai's username."
)

_LONGEST_TIMEOUT = 1500  # a call must end within its lease


class Subcommands(click.Group):
    """A group whose help lists its commands in the order in which they are defined."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


class TeamOptions(NamedTuple):
    """The flags that choose the team and the member."""

    team: Path | None
    roles: tuple[str, ...]
    projects: tuple[str, ...]

    def setup(self) -> AbstractContextManager["Setup"]:
        from teamlint.scoring.setup import open_setup  # it loads the linter, which `home` can often do without

        return open_setup(self.team, self._member if self.roles or self.projects else None)

    def home(self) -> Home:
        """The data folder, for a command that only reads it. With TEAMLINT_HOME it needs no team."""
        if self.team or not (home := chosen_home()):
            with self.setup() as setup:
                home = setup.home
        journal.complete(home)
        return home

    def _member(self, lint: "RuleContext") -> "Membership":
        from teamlint.cli.team_choices import chosen_members

        ((_, member),) = chosen_members([lint], self.roles, self.projects)
        return member


def team_options(command: Callable[..., int]) -> Callable[..., int]:
    """Adds --team, --role and --project, which the command gets as `where`."""

    @click.option(
        "--team",
        metavar="PATH",
        type=PATH,
        help="The team repo. The default is the one around the current folder, else teamai's clone.",
    )
    @click.option("--role", "roles", metavar="ID", multiple=True, help="Act for this role, not yours. Repeatable.")
    @click.option("--project", "projects", metavar="ID", multiple=True, help="Likewise for a project.")
    @wraps(command)
    def with_where(team: Path | None, roles: tuple[str, ...], projects: tuple[str, ...], **options: Any) -> int:
        return command(where=TeamOptions(team, roles, projects), **options)

    return with_where


def emit_json(document: Json) -> None:
    emit(log_json({"version": 1, **document}), for_program=True)


_JUDGE_FLAGS = (
    click.option("--tool", metavar="ID", help="The judge: a CLI such as claude, or the API anthropic or openai."),
    click.option("--model", metavar="NAME", help="A model or an alias, in place of the scorer's."),
    click.option(
        "--timeout",
        metavar="SECONDS",
        type=click.IntRange(1, _LONGEST_TIMEOUT),
        default=int(TIMEOUT),
        help=f"How long one call may take. The default is {TIMEOUT:g}.",
    ),
    click.option(
        "--temperature", metavar="T", type=click.FloatRange(0, 2), help="For an API judge. By default, none is sent."
    ),
    click.option(
        "--prompt-budget",
        metavar="CHARS",
        type=click.IntRange(LEAST_BUDGET),
        help=f"The most characters in one prompt. The default is {Limits().budget}.",
    ),
    click.option(
        "--max-parts",
        metavar="N",
        type=click.IntRange(1, 999),
        help=f"The most prompts into which long work is split. The default is {Limits().parts}.",
    ),
)
check_flag = click.option(
    "--run-checks/--skip-checks",
    default=None,
    help="Run a scorer's `check`, which is the team's code; or judge without it.",
)


def judge_flags(command: Callable[..., int]) -> Callable[..., int]:
    """Adds the flags that choose and limit a judge. The command gets them, and `check_flag`, as `judge_options`."""

    @wraps(command)
    def with_options(**options: Any) -> int:
        given = {name: options.pop(name) for name in JudgeOptions._fields if name in options}
        return command(judge_options=JudgeOptions(**given), **options)

    return reduce(lambda inner, flag: flag(inner), reversed(_JUDGE_FLAGS), with_options)


def interrupted_by_signals() -> AbstractContextManager[None]:
    """Makes being told to end, or losing the terminal, clean up as Ctrl-C does."""
    from teamlint.scoring.judges.cli.process import on_ending_signals

    return on_ending_signals(signal.default_int_handler)


def task_option(help: str) -> Callable[[Callable[..., int]], Callable[..., int]]:
    def text(_context: click.Context, _option: click.Parameter, given: str | None) -> str | None:
        if not given or not given.startswith("@"):
            return given
        from teamlint.scoring.evidence.attachments import read_given

        return read_given(Path(given[1:]), "task").replace("\r\n", "\n")

    return click.option("--task", metavar="TEXT|@FILE", callback=text, help=help)
