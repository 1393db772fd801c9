"""`teamlint judge range` and `judge session`, which need no workflow."""

from collections.abc import Callable, Iterator
from functools import partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from teamlint.cli.options import chosen_format, destinations
from teamlint.cli.output import Destination, emit, write_reports
from teamlint.cli.scoring_options import (
    PATH,
    TeamOptions,
    check_flag,
    interrupted_by_signals,
    json_flag,
    judge_flags,
    task_option,
    team_options,
)
from teamlint.scoring.errors import ScoringError, warn
from teamlint.scoring.judges.call import JudgeOptions
from teamlint.scoring.store.json import Json, present
from teamlint.wording import quote

if TYPE_CHECKING:
    from teamlint.scoring.direct.judge import Results, Work

_FORMATS = ("text", "json", "markdown", "junit", "github")
_SHARED_FLAGS = (
    click.option(
        "--scorer",
        "scorers",
        metavar="NAME",
        multiple=True,
        required=True,
        help="A scorer of the team, or the path of a rubric file. Repeatable.",
    ),
    judge_flags,
    click.option(
        "--jobs", metavar="N", type=click.IntRange(1, 32), default=4, help="Calls at a time. The default is 4."
    ),
    click.option("--no-cache", is_flag=True, help="Ask again, though the judge has answered this very prompt before."),
    click.option("--dry-run", is_flag=True, help="Show each prompt and its size, and make no call."),
    click.option("--reasoning", is_flag=True, help="Show the judge's reasoning, which may quote your code."),
    click.option(
        "--format", "format_name", type=click.Choice(_FORMATS), help="The report's format. The default is text."
    ),
    click.option(
        "--report",
        "reports",
        metavar="FORMAT=FILE",
        multiple=True,
        callback=destinations(_FORMATS),
        help="Also write this.",
    ),
    json_flag,
    team_options,
)


def _shared_flags(command: Callable[..., int]) -> Callable[..., int]:
    return reduce(lambda inner, flag: flag(inner), reversed(_SHARED_FLAGS), command)


class _Output:
    """The flags that shape the report."""

    def __init__(
        self, format_name: str | None, as_json: bool, reports: list[Destination], reasoning: bool, dry_run: bool
    ) -> None:
        self._format, self._reports, self._reasoning = chosen_format(format_name, as_json), reports, reasoning
        self.is_dry = dry_run
        if dry_run and (reports or self._format not in ("text", "json")):
            raise click.UsageError("--dry-run prints text or JSON, and writes no report.")

    def labels(self, results: "Results") -> list[Json]:
        return [
            each.label | present(reasoningText=each.reasoning if self._reasoning else None) for each in results.judged
        ]

    def show(self, document: Json) -> int:
        """Prints it, and returns the exit status."""
        from teamlint.scoring.direct import reports

        for error in document["errors"]:
            output = f" Its output: {error['output']}" if "output" in error else ""
            warn(f"{quote(error['scorer'])} was not judged. {error['message']}{output}")
        status = 2 if document["errors"] else int(not all(each["passed"] for each in document.get("labels", ())))
        document = {"ok": not status, **document}
        if self.is_dry and self._format == "text":
            emit(reports.preview_text(document))
        else:
            emit(reports.render(self._format, document), for_program=self._format != "text")
        write_reports(self._reports, partial(reports.render, document=document))
        return status


@click.command("range")
@click.argument("given", metavar="A..B")
@click.argument("more_scorers", metavar="", nargs=-1)
@task_option("What the change was meant to do.")
@click.option("--repo", metavar="PATH", type=PATH, default=".", help="The repo to judge. The default is this one.")
@click.option("--log", "logs", metavar="FILE", type=PATH, multiple=True, help="The output of tests. Repeatable.")
@click.option("--record", is_flag=True, help="Store and publish the labels, for the report and for calibration.")
@check_flag
@_shared_flags
def judge_range(
    where: TeamOptions,
    given: str,
    more_scorers: tuple[str, ...],
    scorers: tuple[str, ...],
    judge_options: JudgeOptions,
    task: str | None,
    repo: Path,
    logs: tuple[Path, ...],
    record: bool,
    jobs: int,
    no_cache: bool,
    **shape: Any,
) -> int:
    """Judge the changes that B has made since it left A, as in a pull request.

    Exits 1 if a label does not pass, and 2 if a scorer could not be judged.
    """
    from teamlint.scoring.direct.judge import DirectJudge
    from teamlint.scoring.direct.ranges import RangeWork, is_written_by, resolve_range
    from teamlint.scoring.direct.scorers import chosen_rubrics, open_team
    from teamlint.scoring.labels.publish import try_to_publish

    output, changes, scorers = _Output(**shape), resolve_range(repo, given), (*scorers, *more_scorers)
    top = changes.repository.top
    with (
        interrupted_by_signals(),
        open_team(lambda team: where._replace(team=team).setup(), where.team, top, scorers) as setup,
    ):
        rubrics = chosen_rubrics(setup, scorers, partial(is_written_by, changes))
        judge, judged = (
            DirectJudge(setup, rubrics, judge_options, top, reuse=not no_cache),
            RangeWork(setup, changes, logs, task),
        )
        if output.is_dry:
            prompts, errors = judge.preview(judged.work)
            return output.show({"range": changes.json, "prompts": prompts, "errors": errors})
        (results,) = judge.run([judged.work], jobs)
        document = present(
            range=changes.json, labels=output.labels(results), errors=results.errors, usage=results.usage
        )
        if record and results.judged:
            document |= {"subject": judged.record(results), "published": try_to_publish(setup).published}
    return output.show(document)


@click.command("session")
@click.argument("files", metavar="[FILE]...", type=PATH, nargs=-1)
@click.option(
    "--newest",
    metavar="N",
    type=click.IntRange(1),
    help="Judge the project's N newest sessions, or those in the given folders.",
)
@click.option("--repo", metavar="PATH", type=PATH, default=".", help="The project. The default is the current folder.")
@click.option("--record/--no-record", default=True, help="Store and publish the labels, which is the default.")
@_shared_flags
def judge_session(
    where: TeamOptions,
    files: tuple[Path, ...],
    scorers: tuple[str, ...],
    judge_options: JudgeOptions,
    newest: int | None,
    repo: Path,
    record: bool,
    jobs: int,
    no_cache: bool,
    **shape: Any,
) -> int:
    """Judge transcripts of Claude Code or Codex.

    Exits 1 if a label does not pass, and 2 if a session or a scorer could not be judged.
    """
    from teamlint.scoring.direct.judge import DirectJudge, total_usage
    from teamlint.scoring.direct.scorers import chosen_rubrics, open_team
    from teamlint.scoring.direct.sessions import AgentSession, newest_transcripts, read_session
    from teamlint.scoring.labels.publish import try_to_publish

    if not newest and (not files or any(path.is_dir() for path in files)):
        raise click.UsageError("Give a transcript's file, or --newest N for a project's or a folder's sessions.")
    output, project = _Output(**shape), repo.resolve()
    paths = newest_transcripts(files, project, newest) if newest else list(dict.fromkeys(files))
    sessions: list[AgentSession] = []
    errors: list[Json] = []
    with (
        interrupted_by_signals(),
        open_team(lambda team: where._replace(team=team).setup(), where.team, project, scorers) as setup,
    ):
        rubrics = chosen_rubrics(setup, scorers)
        judge = DirectJudge(setup, rubrics, judge_options, project, reuse=not no_cache)

        def works() -> Iterator["Work"]:
            for path in paths:
                try:
                    sessions.append(read_session(setup, path))
                except ScoringError as error:
                    errors.extend(
                        {"scorer": it.name, "path": str(path), "code": error.code, "message": str(error)}
                        for it in rubrics
                    )
                else:
                    yield sessions[-1].work

        if output.is_dry:
            previews = [(work.subject, *judge.preview(work)) for work in works()]
            prompts = [each | {"subject": subject} for subject, own, _ in previews for each in own]
            return output.show({"prompts": prompts, "errors": errors + [each for *_, own in previews for each in own]})
        found, labels = judge.run(works(), jobs), []
        for session, results in zip(sessions, found, strict=True):
            about = {"source": "session", "subject": session.subject.json}
            labels += [label | about for label in output.labels(results)]
            errors += [error | {"subject": session.subject.json} for error in results.errors]
            if record:
                session.record(setup, results)
        published = try_to_publish(setup).published if record and labels else None
    return output.show(
        present(sessions=len(paths), labels=labels, errors=errors, usage=total_usage(found), published=published)
    )
