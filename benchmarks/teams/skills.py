"""A team that is mostly prose: 600 files and 3.5 MB of skills, with their references and scripts."""

from benchmarks.teams import phrases, resources
from benchmarks.teams.resources import Files
from benchmarks.teams.writer import Writer

_FILES, _BYTES = 600, 3_500_000


def team(times: int) -> Files:
    writer = Writer("skills")
    namespaces = [writer.name("<system>") for _ in range(6 * times)]
    roles = {name: {"knowledge": [], "skills": ["common", name]} for name in namespaces}
    files = {**resources.BASICS, "manifest/roles.yaml": resources.manifest(writer, "roles", roles)}
    folders = ["common", *namespaces]
    skills = written = 0
    while (left := _FILES * times - len(files)) > 0:
        support = min(left - 1, writer.random.choice((0, 0, 0, 1, 1, 2, 3, 4, 7)))
        added = _skill(writer, folders[skills % len(folders)], support, (_BYTES * times - written) // left)
        files |= added
        written += sum(len(text.encode()) for text in added.values())
        skills += 1
    return files


def _skill(writer: Writer, namespace: str, support_files: int, mean_size: int) -> Files:
    def size() -> int:
        return int(mean_size * writer.random.lognormvariate(-0.18, 0.6))  # a long tail, with a mean of 1

    writer.pick_language()
    name = writer.name("<verb>-<system>-<thing>")
    files = {}
    for kind in writer.random.choices(("md", "py", "sh"), weights=(15, 4, 1), k=support_files):
        stem = writer.name("<verb>-<thing>-<thing>")
        if kind == "md":
            files[f"references/{stem}.md"] = writer.markdown(size())
        elif kind == "py":
            imports = "import getpass\nimport json\nimport os\nimport time\n"
            files[f"scripts/{stem}.py"] = imports + writer.code(phrases.PYTHON, size())
        else:
            files[f"scripts/{stem}.sh"] = "#!/bin/sh\nset -eu" + writer.code(phrases.SHELL, size())
    files["SKILL.md"] = resources.skill(writer, name, size(), list(files))
    return {f"skills/{namespace}/{name}/{path}": text for path, text in files.items()}
