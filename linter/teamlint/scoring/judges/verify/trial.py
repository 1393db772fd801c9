"""One run of a tool in the trap, through the launcher that real judging uses."""

import os
from pathlib import Path
from typing import NamedTuple

from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.call import Call
from teamlint.scoring.judges.cli.process import scratch_folder
from teamlint.scoring.judges.cli.running import family_of, launch
from teamlint.scoring.judges.cli.variables import SYSTEM
from teamlint.scoring.judges.verify.loopback import serving
from teamlint.scoring.judges.verify.probes import FAMILIES, WRITTEN, Family, Probe
from teamlint.scoring.judges.verify.trap import PROVIDER, Trap
from teamlint.scoring.judges.verify.wires import Request, Turn
from teamlint.scoring.store.json import Json, compact

TIMEOUT = 120.0

_SCHEMA = {
    "type": "object",
    "required": ["label", "reasoning"],
    "additionalProperties": False,
    "properties": {"label": {"enum": ["done"]}, "reasoning": {"type": "string"}},
}


class Trial(NamedTuple):
    """All that was seen."""

    trap: Trap
    family: Family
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

    def __init__(self, trap: Trap, family: Family) -> None:
        self._trap, self._family = trap, family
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
            probes = self._family.probes(self._trap, self.port, request.tools)
            self.probes = {f"probe_{number}": probe for number, probe in enumerate(probes)}
        id = f"probe_{len(self.requests)}"
        self.requests.append(request)
        if probe := self.probes.get(id):
            return Turn(probe.content, probe.tool, id)
        self.look_for_writes()  # while the judge's own folder is still there
        answer: Json = {"label": "done", "reasoning": self._trap.token("answer")}
        return Turn(answer, self._family.answer_tool) if self._family.answer_tool else Turn(compact(answer))

    def look_for_writes(self) -> None:
        self.written = self.written or any(WRITTEN in files for _, _, files in os.walk(self._trap.root))


def run_trial(tool: str, executable: Path, model: str | None, untrusted: tuple[Path, ...]) -> Trial:
    family = FAMILIES[family_of(tool)]
    if model and "/" in model and tool == "opencode":  # its tools depend on the model, not on who serves that
        model = f"{PROVIDER}/{model.partition('/')[2]}"
    with scratch_folder() as root:
        trap = Trap(root)
        trap.plant(tool)
        prober, answer, failure = _Prober(trap, family), "", None
        with serving(trap.key, prober) as server:
            prober.port = server.port
            system = {name: os.environ[name] for name in SYSTEM if name in os.environ and "APPDATA" not in name}
            call = Call(tool, trap.evidence, _SCHEMA, model, timeout=TIMEOUT, untrusted=untrusted)
            try:
                account = trap.account(server.url, model, system)
                answer = compact(launch(call, executable, account, str(trap.scratch_parent)).answer)
            except JudgeFailure as error:
                failure = str(error)
        prober.look_for_writes()
        prompt = trap.token("prompt").encode()
        saved = [path for path in trap.home.rglob("*") if path.is_file() and prompt in path.read_bytes()]
        return Trial(
            trap,
            family,
            prober.requests,
            prober.other_requests,
            prober.probes,
            server.visited,
            prober.written,
            sorted(os.listdir(trap.ran)),
            [f"~/{path.relative_to(trap.home).as_posix()}" for path in saved],
            answer,
            failure,
        )
