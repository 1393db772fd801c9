"""The results as Markdown."""

import os
import platform
import subprocess
from importlib.metadata import version
from pathlib import Path

from benchmarks.programs import RIVAL_VERSIONS
from benchmarks.targets import TARGETS, Target
from benchmarks.timing import Result


def markdown(results: list[Result], load: float) -> str:
    medians = {(result.job.team, result.job.program.name): result.median for result in results if result.runs}
    targets = [_target_row(target, target.value(medians)) for target in TARGETS]
    figures = [_figures_row(result) for result in results]
    sections = [
        _table(["Target", "Limit", "Measured", "Result"], targets),
        _table(["Team", "Command", "Read", "Runs", "Wall", "Range", "CPU", "Peak memory"], figures),
        "Figures are medians of whole processes, run in turn after one untimed run each. CPU time includes\n"
        "child processes. Peak memory is that of the largest process. For `server`, a run is one edit, and the\n"
        "memory is what the process holds after it.",
        f"Machine: {_machine()}. Load average at the start: {load:.1f}.",
        f"Versions: {_versions(results)}.",
    ]
    return "\n\n".join(sections)


def _target_row(target: Target, value: float | None) -> list[str]:
    def shown(number: float) -> str:
        if target.per:
            return f"{round(number, 2):g}×"
        return _megabytes(number) if target.figure == "memory" else f"{round(number, 3):g} s"

    limit = f"{target.bound} {shown(target.limit)}"
    if value is None:
        return [target.text, limit, "", "not measured"]
    return [target.text, limit, shown(value), "met" if target.is_met_by(value) else "**missed**"]


def _figures_row(result: Result) -> list[str]:
    program = result.job.program
    row = [result.job.team, f"`{program.name} {program.arguments.partition('--json')[0].strip()}`"]
    if not result.runs:
        return [*row, f"not measured: {result.note}", "0", "", "", "", ""]
    wall, cpu, memory = result.median
    spread = f"{min(result.runs).wall:.3f}–{max(result.runs).wall:.3f} s"
    return [*row, result.note, str(len(result.runs)), f"{wall:.3f} s", spread, f"{cpu:.3f} s", _megabytes(memory)]


def _megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def _table(head: list[str], rows: list[list[str]]) -> str:
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (head, ["---"] * len(head), *rows)]
    return "\n".join(f"| {line} |" for line in lines)


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    model = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{model or 'unknown processor'}, {cores} cores, {platform.system()} on {platform.machine()}"


def _versions(results: list[Result]) -> str:
    measured = {result.job.program.name for result in results if result.runs}
    git = subprocess.run(["git", "--version"], capture_output=True, text=True, check=True).stdout.split()[2]
    rivals = [f"{name} {pinned}" for name, pinned in RIVAL_VERSIONS.items() if name in measured]
    return ", ".join([f"teamlint {version('teamlint')}", f"Python {platform.python_version()}", f"git {git}", *rivals])
