"""Calibration cases: the material in a case's files, and the files that hold a pass's material."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from teamlint.scoring.evidence.checkout import CommitFiles, text_of
from teamlint.scoring.evidence.collect import Material
from teamlint.scoring.evidence.folder import file_name, is_safe_path
from teamlint.scoring.evidence.transcripts.formats import read_transcript
from teamlint.scoring.gaps import real
from teamlint.scoring.redaction import Redactor, colourless, redact_log, redact_patch, redact_value
from teamlint.scoring.store.json import Json, encoded, parse, readable
from teamlint.scoring.test_results.risk import by_risk
from teamlint.scoring.test_results.strength import CommandOutput, assess
from teamlint.source.store import Blob

T = TypeVar("T")

# A number keeps logs in the order in which they were made. A command's log starts with its command line.
_COMMAND_LOG = "command.log"
_NUMBER = re.compile(r"\A[0-9]{3,}-(?=.)")
_COMMAND_LINE = re.compile(r"((?:\$(?: .*)?\n)++)\n")


def gather_case(files: Mapping[str, str], redact: Redactor) -> Material:
    """The material in a case's files. Their order and line endings differ between machines, and do not count."""
    texts = {path: _with_plain_line_ends(files[path]) for path in sorted(files)}
    material = Material({"kind": "prompt"})  # as for a pass, so that a judge cannot tell that it is being tested
    if "diff.patch" in texts:
        material.patch = redact_patch(texts["diff.patch"], redact)
    material.task, material.messages = (
        redact(texts[name]) if name in texts else None for name in ("task.md", "commits.txt")
    )
    material.gaps += redact(texts.get("gaps.txt", "")).split()
    if "outputs.json" in texts:
        material.outputs = redact_value(_json_or_text(texts["outputs.json"]), redact)
    for name, text in _below("transcripts/", texts).items():
        if name.endswith(".md"):  # rendered already, and within its limits
            material.add_rendered(name.removesuffix(".md"), redact(colourless(text)))
        elif (transcript := read_transcript(text, None)).entries:
            material.add_transcript(Path(name).stem, transcript.redacted(redact))
    for name, text in _below("logs/", texts).items():
        material.commands.append(output := _as_output(_NUMBER.sub("", name), redact_log(text, redact)))
        if output.name is not None:  # a command's output is in the transcript already
            material.add_log(output.name, output.text)
    repo = {path: encoded(text) for path, text in _below("repo/", texts).items()}
    material.repo = CommitFiles(list(repo), lambda paths: (Blob(repo[path], len(repo[path])) for path in paths))
    return material


def as_case(material: Material, redact: Redactor) -> dict[str, str]:
    files = {} if material.patch is None else {"diff.patch": material.patch}
    gaps = "".join(f"{gap}\n" for gap in real(material.all_gaps))
    about = {"task.md": material.task, "commits.txt": material.messages, "gaps.txt": gaps}
    files |= {name: text for name, text in about.items() if text}
    if material.has_outputs:
        files["outputs.json"] = readable(material.outputs)
    files |= material.transcripts
    kept = _needed_outputs(material)
    for number, output in enumerate(kept, 1):
        name = _COMMAND_LOG if output.name is None else file_name(output.name)
        lines = "".join(f"$ {line}\n" for line in (output.command or "").split("\n"))
        text = output.text if output.command is None else f"{lines}\n{output.text}"
        files[f"logs/{number:0{max(3, len(str(len(kept))))}}-{name}"] = text
    if material.repo:
        paths = [path for path in _needed_files(material, kept) if is_safe_path(path)]
        texts = dict(zip(paths, map(text_of, material.repo.read(paths)), strict=True))
        files |= {f"repo/{path}": redact(text, path) for path, text in texts.items() if text is not None}
    return files


def _needed_outputs(material: Material) -> list[CommandOutput]:
    """The logs, the commands that ran tests, and any other command without which the facts would change."""
    outputs = material.commands

    def facts(numbers: Iterable[int]) -> Json:
        return _facts(material, [outputs[number] for number in sorted(numbers)], material.repo_paths)

    everything = set(range(len(outputs)))
    whole, nothing = facts(everything), facts([])
    doubtful = [at for at, each in enumerate(outputs) if each.command is not None and facts([at]) == nothing]
    return [outputs[at] for at in sorted(_without(everything, doubtful, lambda rest: facts(rest) == whole))]


def _needed_files(material: Material, outputs: Sequence[CommandOutput]) -> list[str]:
    """The changed files, and the others that decide which file a test run means, or whether a change has a test."""
    paths, changed = material.repo_paths, {change.path for change in material.changes}

    def facts(kept: Iterable[str]) -> object:
        return _facts(material, outputs, kept := sorted(kept)), by_risk(material.changes, kept)

    whole, unchanged = facts(paths), [path for path in paths if path not in changed]
    return sorted(_without(set(paths), unchanged, lambda rest: facts(rest) == whole))


def _facts(material: Material, outputs: Sequence[CommandOutput], paths: Iterable[str]) -> Json:
    return assess(outputs, [change.path for change in material.changes], paths, redact=str)  # all is redacted


def _without(kept: set[T], doubtful: Sequence[T], suffices: Callable[[set[T]], bool]) -> set[T]:
    """Drops as many of the doubtful as it can, by halves."""
    if not doubtful or suffices(kept.difference(doubtful)):
        return kept.difference(doubtful)
    if (half := len(doubtful) // 2) == 0:
        return kept
    return _without(_without(kept, doubtful[:half], suffices), doubtful[half:], suffices)


def _as_output(name: str, log: str) -> CommandOutput:
    if name == _COMMAND_LOG and (head := _COMMAND_LINE.match(log)):
        return CommandOutput(log[head.end() :], "\n".join(line[2:] for line in head[1].split("\n")[:-1]))
    return CommandOutput(log, name=name)


def _below(folder: str, texts: Mapping[str, str]) -> dict[str, str]:
    return {path.removeprefix(folder): text for path, text in texts.items() if path.startswith(folder)}


def _with_plain_line_ends(text: str) -> str:
    return re.sub(r"(?<!\r)\r++\n", "\n", text.removeprefix("\ufeff"))


def _json_or_text(text: str) -> Any:
    try:
        return parse(text)
    except ValueError:
        return text
