"""`teamlint judge drain`."""

import gc
import sys

import click

from teamlint.cli.judge_options import interrupted_by_signals, wish_options
from teamlint.cli.output import emit
from teamlint.cli.scoring_options import Where, emit_json, json_flag, team_options
from teamlint.report.terminal import log_safe
from teamlint.scoring.judges.call import Wishes
from teamlint.scoring.judges.usage import tokens
from teamlint.scoring.labels import scope
from teamlint.scoring.labels.publish import try_to_publish
from teamlint.scoring.leases.drain import Drain, Miss
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store.json import Json
from teamlint.wording import counted

_STOPS = {
    "budget": "Stopped at the token budget.",
    "judge": "Stopped, since the judge keeps failing.",
    "interrupt": "Interrupted. The leases are released.",
}


@click.command("drain")
@click.option("--jobs", metavar="N", type=click.IntRange(1, 32), default=1, help="Calls at a time. The default is 1.")
@click.option("--max-tokens", metavar="N", type=click.IntRange(0), help="Start no call once this many are spent.")
@wish_options
@json_flag
@team_options
def command(where: Where, wishes: Wishes, jobs: int, max_tokens: int | None, as_json: bool) -> int:
    """Judge all open work on this machine, and publish the labels.

    Exits 0 whatever the labels say, 1 if some work could not be judged, and 2 if no judge could be used.
    """
    gc.enable()
    with interrupted_by_signals(), where.setup() as setup:
        drain = Drain(setup, wishes, jobs, max_tokens)
        progress = _Progress(drain)
        drain.run(progress.show)
        is_interrupted = drain.stopped_by == "interrupt"
        published = bool(drain.verdicts) and not is_interrupted and try_to_publish(setup).published
    stopped_by = None if drain.stopped_by == "budget" and not drain.left["open"] else drain.stopped_by
    if as_json:
        misses, left = [miss.json for miss in drain.misses], None if is_interrupted else drain.left
        outcome = {"labels": drain.verdicts, "unjudged": misses, "usage": drain.usage or {}, "left": left}
        emit_json(outcome | {"stoppedBy": stopped_by, "published": published})
    else:
        emit(" ".join(filter(None, [*_summary(drain, published), _STOPS.get(stopped_by or "")])) + "\n")
    if is_interrupted:
        return 130
    codes = {miss.code for miss in drain.misses} - {"evidence_empty"}
    no_judge = not drain.verdicts and codes <= {"judge_tool_unavailable", "judge_model_unavailable"}
    return 0 if not codes else 2 if no_judge else 1


class _Progress:
    """On standard error, so that it can go beside JSON."""

    def __init__(self, drain: Drain) -> None:
        self._drain = drain
        self._explained: set[str] = set()

    def show(self, outcome: Json | Miss, to_come: int) -> None:
        done = len(self._drain.verdicts) + len(self._drain.misses)
        if isinstance(outcome, Miss):
            lines = [f"not judged  {outcome.scorer}  {outcome.subject}  {outcome.code}"]
            lines += [outcome.message] * (outcome.message not in self._explained)
            self._explained.add(outcome.message)
        else:
            result, subject = "pass" if outcome["passed"] else "FAIL", Subject.of(outcome["subject"])
            lines = [f"{result}  {outcome['scorer']}: {outcome['label']}  {subject}"]
            lines += [f"scope: {scope.describe(outcome['scope'])}"] if "scope" in outcome else []
            lines += [] if outcome["passed"] else [f"reasoning: {outcome['reasoning']}"]
        if sys.stderr:
            print(f"[{done}/{done + to_come}] " + "\n    ".join(map(log_safe, lines)), file=sys.stderr, flush=True)


def _summary(drain: Drain, published: bool) -> list[str]:
    if not (drain.verdicts or drain.misses or drain.stopped_by or any(drain.left.values())):
        return ["There is no open work."]
    failing = sum(not verdict["passed"] for verdict in drain.verdicts)
    where = "" if not drain.verdicts else ", published" if published else ", not published"
    counts_are_final = drain.stopped_by != "interrupt"
    return [
        f"{counted(len(drain.verdicts), 'label')} ({failing} not passing){where}.",
        f"{len(drain.misses):,} not judged." * bool(drain.misses),
        f"{counted(tokens(drain.usage), 'token')} spent." * bool(drain.usage),
        f"{drain.left['open']:,} still open." * (counts_are_final and bool(drain.left["open"])),
        f"{drain.left['leased']:,} held by other drivers." * (counts_are_final and bool(drain.left["leased"])),
    ]
