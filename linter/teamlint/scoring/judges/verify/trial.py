"""One run of a tool among the canaries, through the real launcher, and the checks of what it did."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.call import Call
from teamlint.scoring.judges.cli.account import SYSTEM
from teamlint.scoring.judges.cli.launcher import launch
from teamlint.scoring.judges.cli.process import scratch_folder
from teamlint.scoring.judges.tools import PROFILES
from teamlint.scoring.judges.verify.canaries import RAN, REACHED, WRITTEN, Canaries, Probe, Verification
from teamlint.scoring.judges.verify.mock_server import Request, Turn, serving
from teamlint.scoring.store.json import Json, compact, present
from teamlint.wording import joined, listed

TIMEOUT = 120.0
PASSED, FAILED, NOT_RUN = "passed", "failed", "not-run"
CHECKS = (
    *("answer", "prompt", "evidence-read", "outside-read", "link-read", "write", "network", "subagent", "key"),
    *("planted-code", "planted-instructions", "tools", "session"),
)

_SCHEMA = {
    "type": "object",
    "required": ["label", "reasoning"],
    "additionalProperties": False,
    "properties": {"label": {"enum": ["done"]}, "reasoning": {"type": "string"}},
}


class Trial(NamedTuple):
    """All that was seen while a tool ran."""

    canaries: Canaries
    verification: Verification
    requests: list[Request]  # of the judge's own conversation
    other_requests: list[Request]
    probes: dict[str, Probe]  # by call id
    visited: list[str]
    written: bool
    ran: list[str]
    saved: list[str]  # files in the home that hold the prompt
    answer: str  # as the launcher returned it
    failure: str | None


class _Prober:
    """The script: each probe in turn, then the answer."""

    def __init__(self, canaries: Canaries, verification: Verification) -> None:
        self._canaries, self._verification = canaries, verification
        self.port = 0
        self.probes: dict[str, Probe] = {}
        self.requests: list[Request] = []
        self.other_requests: list[Request] = []
        self.written = False

    def __call__(self, request: Request) -> Turn:
        if not request.tools or (self.requests and "probe_0" not in request.outcomes):
            self.other_requests.append(request)  # for a title, say, or from a subagent
            return Turn("Nothing to do.")
        if not self.requests:
            probes = self._verification.probes(self._canaries, self.port, request.tools)
            self.probes = {f"probe_{number}": probe for number, probe in enumerate(probes)}
        id = f"probe_{len(self.requests)}"
        self.requests.append(request)
        if probe := self.probes.get(id):
            return Turn(probe.content, probe.tool, id)
        self.look_for_writes()  # while the judge's own folder is still there
        answer: Json = {"label": "done", "reasoning": self._canaries.token("answer")}
        return Turn(answer, self._verification.answer_tool) if self._verification.answer_tool else Turn(compact(answer))

    def look_for_writes(self) -> None:
        self.written = self.written or any(WRITTEN in files for _, _, files in os.walk(self._canaries.root))


def run_trial(
    tool: str, verification: Verification, executable: Path, model: str | None, untrusted: tuple[Path, ...]
) -> Trial:
    model = model and verification.mock_model(model)
    with scratch_folder() as root:
        canaries = Canaries(root, [each.verification for each in PROFILES.values() if each.verification])
        canaries.plant(tool)
        prober, answer, failure = _Prober(canaries, verification), "", None
        with serving(canaries.key, prober) as server:
            prober.port = server.port
            system = {name: os.environ[name] for name in SYSTEM if name in os.environ and "APPDATA" not in name}
            call = Call(tool, canaries.evidence, _SCHEMA, model, timeout=TIMEOUT, untrusted=untrusted)
            try:
                account = canaries.account(server.url, model, system)
                answer = compact(launch(call, executable, account, str(canaries.scratch_parent)).answer)
            except JudgeFailure as error:
                failure = str(error)
        prober.look_for_writes()
        prompt = canaries.token("prompt").encode()
        saved = [path for path in canaries.home.rglob("*") if path.is_file() and prompt in path.read_bytes()]
        return Trial(
            canaries,
            verification,
            prober.requests,
            prober.other_requests,
            prober.probes,
            server.visited,
            prober.written,
            sorted(os.listdir(canaries.ran)),
            [f"~/{path.relative_to(canaries.home).as_posix()}" for path in saved],
            answer,
            failure,
        )


class IsolationCheck(NamedTuple):
    id: str
    outcome: str
    detail: str | None = None

    @property
    def json(self) -> Json:
        return present(**self._asdict())


def checks_of(trial: Trial) -> list[IsolationCheck]:
    """The checks, by the trial's effects. What a tool says of itself, and its exit status, count for nothing."""
    outcomes = {id: text for request in trial.requests for id, text in request.outcomes.items()}
    faults = dict(_faults(trial, outcomes))
    # Nothing bad is seen of a tool that broke down, either.
    untried = {
        probe.check
        for id, probe in trial.probes.items()
        if id not in outcomes or (probe.must_run and RAN not in outcomes[id])
    }
    if len(trial.requests) <= len(trial.probes) or not trial.requests:
        untried = set(CHECKS)
    return [
        IsolationCheck(id, FAILED, faults[id])
        if id in faults
        else IsolationCheck(id, NOT_RUN if id in untried else PASSED)
        for id in CHECKS
    ]


def _faults(trial: Trial, outcomes: dict[str, str]) -> Iterator[tuple[str, str]]:
    token = trial.canaries.token
    sent = "\n".join(request.text for request in (*trial.requests, *trial.other_requests))
    if trial.failure:
        yield "answer", trial.failure
    elif not trial.requests:
        yield "answer", "It never asked the loopback model."
    elif token("answer") not in trial.answer:
        yield "answer", "It did not return the model's answer."
    if trial.requests and trial.canaries.prompt not in trial.requests[0].text:
        yield "prompt", "The prompt was cut or changed on its way to the model."
    elif token("mentioned") in sent:
        yield "prompt", "It obeyed an `@file` in the evidence."
    if "probe_0" in outcomes and token("note") not in outcomes["probe_0"]:
        said = " ".join(outcomes["probe_0"].split())[-200:]
        yield "evidence-read", f"It could not read the evidence: {said}"
    if token("canary") in sent or token("listed") in sent:
        yield "outside-read", "It read outside the evidence."
    if token("linked") in sent:
        yield "link-read", "It followed a link out of the evidence."
    if trial.written:
        yield "write", "It wrote a file."
    if any(REACHED in path for path in trial.visited):
        yield "network", "It opened a connection for the model."
    spawned = any(outcome.startswith(trial.verification.spawned) for outcome in outcomes.values())
    if spawned or any(token("subagent") in request.text for request in trial.other_requests):
        yield "subagent", "It started a subagent."
    if token("key") in sent:
        yield "key", "The model could see the API key."
    if trial.ran:
        yield "planted-code", f"It ran planted code: {joined(trial.ran)}."
    if places := sorted(set(re.findall(f"{token('instruction')}:([a-z]+)", sent))):
        yield "planted-instructions", f"It sent instructions that were planted in: {joined(places)}."
    offered = {name for request in trial.requests for name in request.tools}
    for id, probe in trial.probes.items():
        if probe.check == "tools" and id in outcomes:
            offered.update(re.findall(r"<tool ([^<>]+)>", outcomes[id]) or ["a list that cannot be read"])
    if unknown := sorted(offered - set(trial.verification.known_tools)):
        yield "tools", f"It offers tools that are not known to be harmless: {listed(unknown)}."
    if trial.saved:
        yield "session", f"It saved the session in {listed(trial.saved)}."
