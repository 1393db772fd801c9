"""`judge range`: labels a branch's own changes, with no workflow run. Its verdicts never enter the label store."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from teamlint import kinds
from teamlint.errors import CannotRun, NoTeam
from teamlint.machine.clones import Clone, nearest_folder
from teamlint.machine.config import find_configs
from teamlint.report.terminal import columns, log_line, log_safe
from teamlint.scoring.errors import JudgeFailure, ScoringError, warn
from teamlint.scoring.evidence.attachments import read_log
from teamlint.scoring.evidence.write import for_range
from teamlint.scoring.judges import launch
from teamlint.scoring.judges.call import Call, Judge, JudgeOptions, added, answers_by_scorer, tokens
from teamlint.scoring.labels import scope
from teamlint.scoring.labels.store import reasoning_text
from teamlint.scoring.redaction import redactor
from teamlint.scoring.rubrics import InvalidRubric, Pin, Rubric, answer_schema, read_rubric
from teamlint.scoring.runs.commits import open_repository
from teamlint.scoring.setup import Setup
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import make_folder, read_bytes, remove, write_file
from teamlint.scoring.store.home import HOME_VARIABLE
from teamlint.scoring.store.json import Json, digest, present
from teamlint.source.disk import DiskStore
from teamlint.source.git import Repository
from teamlint.source.objects import commit_id
from teamlint.source.revisions import merge_base
from teamlint.source.store import MAX_CHARACTERS, Entry
from teamlint.source.tree import Tree
from teamlint.team.layout import folder_faults
from teamlint.team.names import is_token
from teamlint.team.scorers import MARKER
from teamlint.wording import counted, listed, quote

OpenTeam = Callable[[Path | None], AbstractContextManager[Setup]]


class BranchChanges(NamedTuple):
    """What `A..B` stands for: B's own changes since it left A, as a pull request shows them."""

    repository: Repository
    given: str
    start: str  # the merge base
    end: str
    commits: int
    paths: list[str]  # that differ between the two

    @property
    def json(self) -> Json:
        return {
            "given": self.given,
            "from": self.start,
            "to": self.end,
            "commits": self.commits,
            "files": len(self.paths),
        }


def resolve_range(folder: Path, given: str) -> BranchChanges:
    """The changes that `given` names. Raises CannotRun if there is nothing to judge."""
    base, head = _sides(given)
    repository = open_repository(folder)
    base_id, end = (_commit(repository, ref) for ref in (base, head))
    if (start := merge_base(repository.top, base, head)) == end:
        hint = "Commit the work, or name the branch that it started from."
        if base_id != end:
            hint = f"Did you mean {quote(f'{head}..{base}')}?"
        raise ScoringError(
            "range_empty", f"There is nothing to judge: {quote(head)} has no commit that {quote(base)} lacks. {hint}"
        )
    names = repository.run("diff-tree", "-r", "--name-only", "-z", "--ignore-submodules=none", start, end, "--").stdout
    if not (paths := os.fsdecode(names).split("\0")[:-1]):
        cause = f"together, the commits of {quote(given)} change no file"
        raise ScoringError(
            "range_empty", f"There is nothing to judge: {cause}. Commit the work, or give another range."
        )
    commits = int(repository.run("rev-list", "--count", f"{base_id}..{end}", "--").stdout)
    return BranchChanges(repository, given, start, end, commits, paths)


def _sides(given: str) -> tuple[str, str]:
    """The base and the head. As in git, a side that is left out is HEAD."""
    base, dots, head = given.partition("..." if "..." in given else "..")
    if not dots or ".." in head or any(side.startswith(("-", ".")) for side in (base, head)):
        raise ScoringError(
            "invalid_arguments", f"{quote(given)} is not a range. Give BASE..HEAD, such as `origin/main..HEAD`."
        )
    return base or "HEAD", head or "HEAD"


def _commit(repository: Repository, ref: str) -> str:
    try:
        return commit_id(repository, ref)
    except CannotRun as error:
        if repository.attempt("rev-parse", "--is-shallow-repository").stdout.strip() != b"true":
            raise
        remedy = (
            "Check the name, or clone with the whole history (`fetch-depth: 0` on GitHub, `GIT_DEPTH: 0` on GitLab)."
        )
        raise CannotRun(f"This shallow clone has no {quote(ref)}. {remedy}") from error


class _NoFiles(DiskStore):
    def has(self, path: str) -> bool:
        return False

    def entries(self, folder: str) -> dict[str, Entry]:
        return {}


@contextmanager
def open_team(open_at: OpenTeam, team: Path | None, repo: Path, scorers: Sequence[str]) -> Iterator[Setup]:
    """Opens `team`, else the usual one, else the judged repo, else an empty team for scorers given as paths."""
    names = [each for each in scorers if not _is_path(each)]
    with ExitStack() as stack:

        def opened(place: Path | None) -> Setup | None:
            try:
                return stack.enter_context(open_at(place))
            except ScoringError as error:
                # A team that does not open, or that a broken config may name, has settings that must not be missed.
                if team or not NoTeam.caused(error) or find_configs(nearest_folder(place or Path())).problems:
                    raise
                return None

        setup = opened(team)
        if not team and (not setup or (names and not _defines_any(setup, names))):
            own = opened(repo)
            setup = own if own and (not setup or _defines_any(own, names)) else setup
        if not setup and names:
            remedy = f"Add {quote(f'scorers/{names[0]}.md')} to the repo, give --team, or give the path of a rubric."
            raise ScoringError("scorer_not_found", f"There is no team here that could have {listed(names)}. {remedy}")
        yield setup or Setup(Clone(repo, Tree(_NoFiles(repo), "", "", repo)), find_configs(repo), None)


def chosen_rubrics(setup: Setup, scorers: Sequence[str], changes: BranchChanges) -> list[Rubric]:
    rubrics: dict[str, Rubric] = {}
    for each in scorers:
        file = _file_of(Path(each)) if _is_path(each) else None
        rubric = _rubric_in(file) if file else setup.rubric(each)
        if rubrics.setdefault(rubric.name, rubric).pin.source_hash != rubric.pin.source_hash:
            raise ScoringError(
                "invalid_arguments", f"Two of these scorers are called {quote(rubric.name)}. Rename one."
            )
        if _is_written_by(changes, file or setup.clone.root / str(rubric.pin.relative_path)):
            remedy = "To judge it by the base's, give --team a checkout of the base."
            warn(f"This range changes the scorer {quote(rubric.name)} that judges it. {remedy}")
    return list(rubrics.values())


def _is_path(scorer: str) -> bool:
    """Whether a scorer is given by its path. No scorer's name looks like one."""
    return scorer.lower().endswith(".md") or "/" in scorer or os.sep in scorer


def _defines_any(setup: Setup, names: Sequence[str]) -> bool:
    return any(name in setup.lint.resolver.definitions(kinds.SCORER) for name in names)


def _file_of(path: Path) -> Path:
    return path / MARKER if os.path.isdir(path) else path


def _rubric_in(file: Path) -> Rubric:
    """The rubric in a file, named and hashed as it would be in a team."""
    if not os.path.isfile(file):
        raise ScoringError(
            "scorer_not_found", f"There is no file {quote(str(file))}. Give a scorer's name, or its path."
        )
    folder = Path(os.path.realpath(file.parent)) if file.name == MARKER else None
    name = folder.name if folder else file.stem
    try:
        if not is_token(name):
            raise InvalidRubric("its name may hold only letters, digits, `.`, `_` and `-`")
        return read_rubric(name, Pin.freeze(_text_of(file), files=_support_files(folder) if folder else None))
    except InvalidRubric as error:
        message = f"{quote(str(file))} is not a valid scorer: {error}. Fix that, and run it again."
        raise ScoringError("scorer_not_found", message) from error


def _text_of(file: Path) -> str:
    if file.stat().st_size > MAX_CHARACTERS:
        raise InvalidRubric(f"it is larger than {MAX_CHARACTERS:,} bytes")
    try:
        return (read_bytes(file) or b"").decode()
    except UnicodeDecodeError:
        raise InvalidRubric("it is not UTF-8 text") from None


def _support_files(folder: Path) -> dict[str, str]:
    tree = Tree(DiskStore(folder), "", "")
    if fault := next((each for each in folder_faults(tree, "", MARKER, "scorer") if each.span.path[0] != "."), None):
        raise InvalidRubric(f"{fault.message} ({fault.span.path})")
    paths = [path for path in tree.entries if path != MARKER and "/." not in f"/{path}"]
    return {path: tree.blob(path).data.decode(errors="replace") for path in paths}


def _is_written_by(changes: BranchChanges, file: Path) -> bool:
    """Whether the range changes this file, and what is on disk is not the base's version."""
    repository, real = changes.repository, Path(os.path.realpath(file))
    if not real.is_relative_to(repository.top):
        return False
    if (path := real.relative_to(repository.top).as_posix()) not in changes.paths:
        return False
    return repository.attempt("cat-file", "blob", f"{changes.start}:{path}").stdout != read_bytes(real)


class RangeVerdict(NamedTuple):
    """One scorer's label on the range."""

    label: Json  # with its scope, and the path of its reasoning
    reasoning: str


class RangeResults(NamedTuple):
    """Every scorer's outcome, and what the calls cost."""

    judged: list[RangeVerdict]
    errors: list[Json]  # one for each scorer that has no label
    usage: Json | None

    @property
    def status(self) -> int:
        return 2 if self.errors else int(not all(each.label["passed"] for each in self.judged))


class _Batch(NamedTuple):
    judge: Judge
    rubrics: list[Rubric]


class RangeJudge:
    """Asks for each scorer's label on one range."""

    def __init__(self, setup: Setup, changes: BranchChanges, options: JudgeOptions) -> None:
        self._setup, self._changes, self._options = setup, changes, options
        self._redact = redactor(setup.team)
        self._untrusted = (setup.clone.extent, changes.repository.top)
        self._usage: Json | None = None

    def run(self, rubrics: Sequence[Rubric], logs: Sequence[Path]) -> RangeResults:
        """Judges the range. What can be known raises before any call; a failed call costs no other scorer its label."""
        batches = self._batches(rubrics)
        self._require_home_outside_repo()
        judged: list[RangeVerdict] = []
        errors: list[Json] = []
        with self._scratch() as scratch:
            logs = [self._rereadable(log, scratch / f"log-{number}") for number, log in enumerate(logs)]
            for number, batch in enumerate(batches):
                try:
                    judged += self._judge(batch, scratch / f"range-{self._changes.end[:12]}-{number}", logs)
                except JudgeFailure as failure:
                    errors += self._errors(batch, failure)
        order = [rubric.name for rubric in rubrics]
        return RangeResults(sorted(judged, key=lambda each: order.index(each.label["scorer"])), errors, self._usage)

    def _batches(self, rubrics: Sequence[Rubric]) -> list[_Batch]:
        may_share = self._setup.policy.batch
        tools = launch.offered_tools(self._options.tool, self._untrusted)
        batches: list[_Batch] = []
        for rubric in rubrics:
            judge = self._setup.local_judge(rubric, tools, self._options.model, launch.isolation_here(self._untrusted))
            if shared := next((each for each in batches if may_share and each.judge.runs_like(judge)), None):
                shared.rubrics.append(rubric)
            else:
                batches.append(_Batch(judge, [rubric]))
        return batches

    def _judge(self, batch: _Batch, evidence: Path, logs: Sequence[Path]) -> list[RangeVerdict]:
        setup, changes, (judge, rubrics) = self._setup, self._changes, batch
        seen = for_range(evidence, setup, changes.repository.top, changes.start, changes.end, rubrics, logs)
        schema, timeout = answer_schema(rubrics), self._options.timeout
        call = Call(judge.tool, evidence, schema, judge.model, judge.effort, timeout, self._untrusted)
        call = call._replace(temperature=self._options.temperature)
        answer = launch.ask(setup.home, call, setup.policy.isolation_for(rubrics))
        remove(evidence)
        self._usage = added(self._usage, answer.usage)
        answers = answers_by_scorer(answer.answer, rubrics)
        return [self._verdict(rubric, answers[rubric.name], batch, answer, seen) for rubric in rubrics]

    def _verdict(self, rubric: Rubric, own: Json, batch: _Batch, answer: launch.Answer, seen: Json) -> RangeVerdict:
        judge, value, reasoning = batch.judge, own["label"], self._redact(own["reasoning"])
        minimum = self._setup.policy.minimum_test_strength.get(rubric.name)
        decision = scope.decide(rubric, value, seen, judge, answer.isolation, answer.access, answer.model, minimum)
        label = {
            "scorer": rubric.name,
            "rubric": rubric.pin.version,
            "label": value,
            "score": rubric.choices[value].score,
            "passed": decision.passed,
            "judge": present(
                kind="model",
                tool=judge.tool,
                model=present(requested=judge.model, reported=answer.model, alias=judge.alias) or None,
                effort=present(requested=judge.effort) or None,
                usage=answer.usage if rubric is batch.rubrics[0] else None,
                isolation=answer.isolation,
                access=answer.access,
                batched=len(batch.rubrics) > 1 or None,
            ),
            "scoredAt": clock.stamp(clock.now()),
            "scope": decision.scope,
        }
        subject = {"from": self._changes.start, "to": self._changes.end}
        path = self._keep(reasoning_text(label | {"subject": subject}, reasoning), ".md")
        return RangeVerdict(label | {"reasoning": path}, reasoning)

    def _errors(self, batch: _Batch, failure: JudgeFailure) -> list[Json]:
        self._usage = added(self._usage, failure.usage)
        output = self._keep(self._redact(failure.output), ".txt") if failure.output else None
        error = present(code=failure.code, message=self._redact(str(failure)), output=output)
        return [{"scorer": rubric.name} | error for rubric in batch.rubrics]

    def _keep(self, text: str, suffix: str) -> str:
        path = self._setup.home.path("ranges", f"{self._changes.end[:12]}-{digest(text)[:12]}{suffix}")
        write_file(path, text)
        return str(path)

    def _rereadable(self, log: Path, folder: Path) -> Path:
        """A file with the log's text. Each call's evidence reads it again, and a pipe would be empty by then."""
        if os.path.isfile(log):
            return log
        write_file(folder / log.name, read_log(log, self._redact).text)
        return folder / log.name

    def _require_home_outside_repo(self) -> None:
        root, top = Path(os.path.realpath(self._setup.home.root)), self._changes.repository.top
        if root.is_relative_to(top) and not Path(os.path.realpath(Path.home())).is_relative_to(top):
            where = f"The data folder {quote(str(root))} lies inside the repo, where reasoning could be committed."
            raise ScoringError("scoring_unavailable", f"{where} Set {HOME_VARIABLE} to a folder outside it.")

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """A folder outside any checkout, of which some judges could read the rest and obey the instruction files."""
        places = (Path(os.path.realpath(each)) for each in (tempfile.gettempdir(), self._setup.home.path("ranges")))
        if (place := next((each for each in places if not _is_in_a_repo(each)), None)) is None:
            cause = "The temporary folder and the data folder both lie inside a git repo, where no evidence is built."
            raise ScoringError("scoring_unavailable", f"{cause} Set TMPDIR to a folder outside it.")
        make_folder(place)
        with tempfile.TemporaryDirectory(prefix="teamlint-range-", dir=place, ignore_cleanup_errors=True) as folder:
            yield Path(folder)


def _is_in_a_repo(folder: Path) -> bool:
    """Whether a git repo lies around the folder. An empty `.git` makes none, for git either."""
    marks = (above / ".git" for above in (folder, *folder.parents))
    return any(os.path.isfile(mark) or os.path.lexists(mark / "HEAD") for mark in marks)


def range_json(changes: BranchChanges, results: RangeResults, with_reasoning: bool) -> Json:
    labels = [each.label | ({"reasoningText": each.reasoning} if with_reasoning else {}) for each in results.judged]
    return present(ok=not results.status, range=changes.json, labels=labels, errors=results.errors, usage=results.usage)


def range_text(changes: BranchChanges, results: RangeResults, with_reasoning: bool) -> str:
    size = f"{counted(changes.commits, 'commit')}, {counted(len(changes.paths), 'file')}"
    lines = [log_line(f"{changes.given} ({changes.start[:7]}..{changes.end[:7]}): {size}"), ""]
    unjudged = [["ERROR", error["scorer"], "not judged"] for error in results.errors]
    rows = columns([*(_row(each.label) for each in results.judged), *unjudged]).split("\n")
    for row, judged in zip(rows, results.judged, strict=False):
        lines += [row, *(f"  {log_safe(line)}".rstrip() for line in _details(judged, with_reasoning))]
    lines += rows[len(results.judged) :]
    passed = sum(each.label["passed"] for each in results.judged)
    spend = f"; {counted(tokens(results.usage), 'token')}" if results.usage else ""
    missing = f", {len(unjudged)} not judged" if unjudged else ""
    return "\n".join([*lines, f"{passed} of {len(results.judged) + len(unjudged)} passed{missing}{spend}\n"])


def _row(label: Json) -> list[str]:
    models = label["judge"].get("model", {})
    judge = f"by {label['judge']['tool']} {models.get('reported') or models.get('requested', '')}"
    return ["pass" if label["passed"] else "FAIL", label["scorer"], label["label"], judge]


def _details(judged: RangeVerdict, with_reasoning: bool) -> list[str]:
    lines = [f"scope: {scope.describe(judged.label['scope'])}"]
    if not judged.label["passed"]:
        lines.append(f"reasoning: {judged.label['reasoning']}")
    return lines + ([f"> {line}" for line in judged.reasoning.splitlines()] if with_reasoning else [])
