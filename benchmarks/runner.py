"""Decides what runs on which team."""

import fnmatch
import os
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path

import click

from benchmarks import editing, history, programs, teams
from benchmarks.targets import commit, edited, first_commit, repeat, tenfold
from benchmarks.teams import floods
from benchmarks.timing import Job, Result, measure

ROWS = (*teams.TEAMS, "rivals", *map(tenfold, teams.TEAMS), "floods", "fixes", "commit", "push", "editor", "history")


def run(rows: Collection[str], scratch: Path) -> Iterator[Result]:
    """A row brings along the jobs that its targets compare it with."""
    (home := scratch / "home").mkdir()
    for name in teams.TEAMS:
        with_rivals = name == "skills" and "rivals" in rows
        if not (name in rows or tenfold(name) in rows or with_rivals):
            continue
        click.echo(f"Measuring {name}…", err=True)
        ours = _our_job(name, 1, scratch)
        jobs = [ours, ours._replace(program=programs.teamlint(_source(name)), team=repeat(name))]
        if name == "small":
            jobs.append(ours._replace(program=programs.bare_python()))
        for rival in programs.rivals() if with_rivals else ():
            try:
                programs.install(rival.name)
                jobs.append(ours._replace(program=rival))
            except programs.NotMeasured as reason:
                yield Result(ours._replace(program=rival), [], str(reason))
        if tenfold(name) in rows:
            jobs.append(_our_job(name, 10, scratch))
        yield from measure(jobs, home)
    for name in floods.LEAKY if "floods" in rows else ():
        click.echo(f"Measuring {name}…", err=True)
        leaky = [_our_job(name, times, scratch)._replace(program=programs.teamlint_on_leaks()) for times in (1, 10)]
        yield from measure([*leaky, *(_our_job(floods.clean_twin(name), times, scratch) for times in (1, 10))], home)
    for name in teams.TEAMS if "fixes" in rows else ():
        click.echo(f"Measuring fixes in {name}…", err=True)
        yield from measure(fix_jobs(name, scratch), home)
    for name in teams.TEAMS if "commit" in rows else ():
        click.echo(f"Measuring a commit to {name}…", err=True)
        yield from measure(commit_jobs(name, scratch), home)
    if "push" in rows:
        click.echo("Measuring pushes…", err=True)
        yield from measure([push_job(name, scratch) for name in ("small", "skills")], home)
    for name in teams.EDITED if "editor" in rows else ():
        click.echo(f"Measuring edits of {name}…", err=True)
        yield edit_result(name, scratch, home)
    if "history" in rows:
        click.echo("Measuring history…", err=True)
        yield from measure(history_jobs(scratch), home)


def fix_jobs(name: str, scratch: Path) -> list[Job]:
    """A team in which up to 300 names differ from their files, and the same team without those faults."""
    clean, faulty = scratch / f"{name}-no-typos", scratch / f"{name}-typos"
    paths = list(teams.generate(name, clean))
    teams.generate(name, faulty)
    named = [path for path in paths if path.endswith("/SKILL.md") or path.startswith(("agents/", "workflows/"))][:300]
    for path in named:
        (faulty / path).write_bytes((faulty / path).read_bytes().replace(b"name: ", b"name: x", 1))
    return [
        Job(programs.teamlint(), f"{name}, no typos", clean, paths),
        Job(programs.teamlint_on_typos(), f"{name}, typos", faulty, named),
        Job(programs.teamlint_on_typos("--json"), f"{name}, typos, as JSON", faulty, named),
    ]


def commit_jobs(name: str, scratch: Path) -> list[Job]:
    """The hook on a risky edit, and on the same files with no commit to compare them with."""
    jobs = []
    for team, program in ((first_commit(name), programs.teamlint("--staged")), (commit(name), programs.hook_on_risk())):
        folder = scratch / team
        paths = list(teams.generate(name, folder))
        for tools in ("Read", "Read, Bash"):
            (folder / "agents").mkdir(exist_ok=True)
            agent = f"name: added\ndescription: Looks over a change.\ninstructions: Look.\ntools: [{tools}]\n"
            (folder / "agents/added.yaml").write_text(agent, encoding="utf-8")
            teams.git(folder, "add", "--all")
            if team == commit(name) and tools == "Read":
                teams.git(folder, "commit", "--quiet", "--message", "Start")
        jobs.append(Job(program, team, folder, paths))
    return jobs


def push_job(name: str, scratch: Path) -> Job:
    """A whole `git push` of one new skill, whose broken link shows that the gate ran."""
    folder, remote = scratch / f"{name}-push", scratch / f"{name}-remote.git"
    paths = list(teams.generate(name, folder))
    teams.git(folder, "commit", "--quiet", "--message", "Start")
    teams.git(folder, "clone", "--quiet", "--bare", ".", str(remote))
    teams.git(folder, "remote", "add", "--fetch", "origin", str(remote))
    (folder / "skills/added").mkdir(parents=True)
    skill = "---\nname: added\ndescription: Use it to cut a release.\n---\nSee [the list](absent.md).\n"
    (folder / "skills/added/SKILL.md").write_text(skill, encoding="utf-8")
    teams.git(folder, "add", "--all")
    teams.git(folder, "commit", "--quiet", "--message", "Add a skill")
    install = [str(programs.teamlint().executable), "hook", "install"]
    env = {"PATH": os.environ["PATH"], "HOME": str(scratch / "home")}
    subprocess.run(install, cwd=folder, env=env, check=True, capture_output=True)
    return Job(programs.guarded_push(), f"{name}, pushed", folder, paths)


def edit_result(name: str, scratch: Path, home: Path) -> Result:
    """Edits of one file of each kind that the team has."""
    folder = scratch / f"{name}-edited"
    paths = list(teams.generate(name, folder))
    kinds = ("skills/*/SKILL.md", "workflows/*", "agents/*", "scorers/*.md", "models/aliases.yaml")
    files = [path for kind in kinds for path in fnmatch.filter(paths, kind)[:1]]
    return editing.measure_edits(Job(programs.server(), edited(name), folder, paths), files, home)


def history_jobs(scratch: Path, runs: int = history.RUNS) -> list[Job]:
    """A lease that is handed back has its evidence already. A new one builds it, from outputs alone."""
    team, data = scratch / "history", scratch / "history-data"
    teams.generate("small", team)
    again = Job(programs.next_lease(), "history", team, history.generate(data, runs), data)
    return [
        again,
        again._replace(team="history, new lease", reset=lambda: history.forget_leases(data)),
        again._replace(team="history, no cache", reset=lambda: history.forget_cache(data)),
        again._replace(team="history, listed", program=programs.runs_list()),
    ]


def _our_job(name: str, times: int, scratch: Path) -> Job:
    team = name if times == 1 else tenfold(name)
    folder = scratch / team
    # Git's own files lie elsewhere, or `--all-files` would make detect-secrets read them too.
    paths = teams.generate(name, folder, times, git_folder=scratch / f"{team}.git")
    return Job(programs.teamlint(f"{_source(name)} --no-cache".lstrip()), team, folder, list(paths))


def _source(name: str) -> str:
    return "--staged" if name == "small" else ""
