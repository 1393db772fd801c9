"""From a scratch repo to a scoring report, offline. Usage: run.py PAGE.html

The commands are the real ones. The work, the judge, the hand labels and the dates are scripted.
"""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent

import scripted_judge

HERE = Path(__file__).resolve().parent
JUDGE = ("--tool", "openai", "--model", scripted_judge.NAME)
LEFTOVERS = {"print": '    print("here", value)\n', "todo": "    # TODO: negative values\n", "": ""}
# Four weeks of four changes: what each leaves behind, and whether it has a test.
WEEKS = (
    [("print", True), ("", False), ("print", True), ("print", True)],
    [("", True), ("print", False), ("todo", False), ("", True)],
    [("", True), ("", True), ("print", True), ("", False)],
    [("", True), ("", True), ("", True), ("", True)],
)
STEPS = ("write", "extend")


class Scratch:
    """A machine of its own: nothing is inherited, and its PATH holds only git."""

    def __init__(self, folder: Path, git: str, judge_url: str) -> None:
        self.folder, self.team, self.app = folder, folder / "team", folder / "app"
        for name in ("home", "bin", "app"):
            (folder / name).mkdir()
        (folder / "bin/git").symlink_to(git)
        (folder / "home/.gitconfig").write_text("[user]\nname = scripted demo\nemail = demo@example.com\n")
        self._env = {
            "PATH": str(folder / "bin"),
            "HOME": str(folder / "home"),
            "PYTHONUTF8": "1",
            "GIT_CONFIG_NOSYSTEM": "1",
            "TEAMLINT_HOME": str(folder / "data"),
            "TEAMLINT_MEMBER": "scripted-demo",
            "OPENAI_BASE_URL": judge_url,
        }

    def git(self, repo: Path, *arguments: str) -> None:
        self._run(["git", *arguments], repo)

    def commit(self, repo: Path, message: str) -> None:
        self.git(repo, "add", "--all")
        self.git(repo, "commit", "--allow-empty", "--message", message)

    def teamlint(self, *arguments: str, weeks_ago: int = 0, show: bool = True) -> str:
        program = [str(HERE / "weeks_ago.py"), str(weeks_ago)] if weeks_ago else ["-m", "teamlint"]
        output = self._run([sys.executable, *program, *arguments], self.team)
        if show:
            print(indent(f"$ teamlint {shlex.join(arguments)}\n{output}", "   "), end="", flush=True)
        return output.strip()

    def _run(self, command: list[str], folder: Path) -> str:
        done = subprocess.run(command, cwd=folder, env=self._env, capture_output=True, encoding="utf-8")
        if done.returncode:
            sys.exit(f"`{shlex.join(command)}` exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


def narrate(text: str) -> None:
    print(f"\n{text}", flush=True)


def set_up(scratch: Scratch) -> None:
    shutil.copytree(HERE / "team", scratch.team)
    scratch.git(scratch.folder, "init", "--bare", "remote.git")
    for repo in (scratch.team, scratch.app):
        scratch.git(repo, "init")
        scratch.commit(repo, "Start")
    scratch.git(scratch.team, "remote", "add", "origin", str(scratch.folder / "remote.git"))
    scratch.git(scratch.team, "push", "origin", "HEAD")


def make_change(scratch: Scratch, number: int, leftover: str, has_test: bool) -> None:
    name = f"times_{number}"
    (scratch.app / f"{name}.py").write_text(f"def {name}(value):\n{LEFTOVERS[leftover]}    return value * {number}\n")
    if has_test:
        test = f"from {name} import {name}\n\n\ndef test_{name}():\n    assert {name}(2) == {2 * number}\n"
        (scratch.app / f"test_{name}.py").write_text(test)
    scratch.commit(scratch.app, f"Add {name}")


def work_and_judge(scratch: Scratch, week: int) -> list[tuple[str, str, str]]:
    """Gives each change's run, step and leftover."""
    weeks_ago, recorded = len(WEEKS) - 1 - week, []
    for at, (leftover, has_test) in enumerate(WEEKS[week]):
        number, step = week * len(WEEKS[week]) + at, STEPS[at % len(STEPS)]
        make_change(scratch, number, leftover, has_test)
        work = ("--workflow", "build", "--step", step, "--key", str(number // len(STEPS)))
        change = ("--repo", "../app", "--range", "HEAD~..HEAD")
        run = scratch.teamlint("runs", "record", *work, *change, "-q", weeks_ago=weeks_ago, show=number == 0)
        recorded.append((run, step, leftover))
    scratch.teamlint("judge", "drain", *JUDGE, weeks_ago=weeks_ago)
    return recorded


def demo(scratch: Scratch, page: Path) -> None:
    narrate("1. A scratch team with two scorers, and a bare remote on this disk.")
    set_up(scratch)
    scratch.teamlint("check")

    narrate("2. Four weeks of scripted changes, recorded and judged with the clock set back.")
    print("   The judge is scripted: two fixed rules on loopback, and no model. It counts words as tokens.")
    changes = [*work_and_judge(scratch, 0), *work_and_judge(scratch, 1)]
    print("   The team rewords `tidy`, which makes a new rubric version.")
    with open(scratch.team / "scorers/tidy.md", "a") as rubric:
        rubric.write("A note such as TODO is a leftover too.\n")
    scratch.commit(scratch.team, "Count notes as leftovers")
    changes += [*work_and_judge(scratch, 2), *work_and_judge(scratch, 3)]

    narrate("3. Hand labels. These are scripted too: no person gave them. One corrects the judge, which missed a TODO.")
    for run, step, leftover in changes[5:8]:
        label = "messy" if leftover else "clean"
        scratch.teamlint("labels", "set", "--run", run, "--step", step, "--scorer", "tidy", "--label", label)

    narrate("4. Labels were published as they came. The audit trail accounts for each.")
    scratch.teamlint("labels", "publish")
    scratch.teamlint("labels", "verify")

    narrate("5. The scripted judge, measured on four model-labelled cases.")
    scratch.teamlint("calibrate", "tidy", *JUDGE)

    narrate("6. The report.")
    scratch.teamlint("labels", "report", "--weight", "tidy=1", "--weight", "tested=2", "--html", str(page))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not (git := shutil.which("git")):
        sys.exit("The demo needs git on PATH.")
    with TemporaryDirectory(prefix="teamlint-demo-") as folder, scripted_judge.serving() as judge_url:
        demo(Scratch(Path(folder), git, judge_url), Path(sys.argv[1]).resolve())
    narrate(f"Open {sys.argv[1]} in a browser. Its figures come from scripts, and say nothing of any model.")


if __name__ == "__main__":
    main()
