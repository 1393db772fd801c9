"""teamai's `config.yaml`, and the roles and projects that it gives a member.

It can hold a token inside a URL, so only a few keys are read and no message quotes its text.
"""

import os
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from teamlint.machine.files import LocalFile, Problem, shown, teamai_home
from teamlint.resolve.audience import Context
from teamlint.resolve.contexts import NOBODY, assigned_roles
from teamlint.resolve.resolver import Resolver
from teamlint.rules.settings import Membership
from teamlint.source.git import NoRepository, Repository, find_repository
from teamlint.source.roots import EMBEDDED_ROOT, SETTINGS_FILE
from teamlint.syntax.nodes import Node
from teamlint.team.manifests import MEMBERS_FILE, RoleOrProject
from teamlint.team.model import Team
from teamlint.wording import listed, quote, suggestion

CONFIG_FILE = "config.yaml"

_LISTS = ("additionalRoles", "projects", "subscribedTags", "enabledAgents", "disabledAgents")
_REMEDY = "Fix the file, or move it aside and run `teamai init`."


class MemberConfig(NamedTuple):
    file: LocalFile
    clone: Path  # the team root that teamai delivers from
    username: str
    roles: tuple[str, ...]  # the primary one first
    projects: tuple[str, ...]
    tags: tuple[str, ...]  # those that the member subscribes to
    enabled_tools: tuple[str, ...] | None  # None: every installed tool
    disabled_tools: tuple[str, ...]
    scoring: Node
    is_embedded: bool  # single-repo mode


class Configs(NamedTuple):
    """teamai's configs on this machine.

    `active` is None if teamai is not set up, or if the config that would count is broken.
    """

    active: MemberConfig | None
    user: MemberConfig | None  # some of its settings hold for the whole machine
    problems: list[Problem]

    @property
    def broken_files(self) -> list[Path]:
        return [Path(os.path.expanduser(problem.path)) for problem in self.problems if problem.path]


def find_configs(folder: Path) -> Configs:
    """The configs that apply in a folder. `folder` is absolute, with no link in it."""
    user = load_config(LocalFile(teamai_home() / CONFIG_FILE))
    project = next(filter(None, (load_config(file, top) for file, top in _project_files(folder))), None)
    active = project or user
    return Configs(
        active if isinstance(active, MemberConfig) else None,
        user if isinstance(user, MemberConfig) else None,
        [each for each in (project, user) if isinstance(each, Problem)],
    )


def _project_files(folder: Path) -> Iterator[tuple[LocalFile, Path]]:
    """Each with the top of the project's work tree."""
    top = folder
    try:
        repository = find_repository(folder)
    except NoRepository:
        pass
    else:
        top = repository.top
        yield from ((LocalFile(data / CONFIG_FILE), top) for data in _data_folders(repository))
    if legacy := legacy_config(top):
        yield legacy, top


def legacy_config(project: Path) -> LocalFile | None:
    """The config that older installs keep in the project, unless a stranger has put a link in its place."""
    path = project / EMBEDDED_ROOT / CONFIG_FILE
    is_plain = os.path.realpath(path) == str(path) != os.path.realpath(teamai_home() / CONFIG_FILE)
    return LocalFile(path) if is_plain else None


def _data_folders(repository: Repository) -> list[Path]:
    """A project's folder ends in a hash of its main work tree's path, which some file systems have in lower case."""
    common = repository.common_folder
    anchors = [str(common.parent if common.name == ".git" else common), str(repository.top)]
    anchors += [anchor.lower() for anchor in anchors if _same_folder(anchor, anchor.lower())]
    hashes = dict.fromkeys(sha256(os.fsencode(anchor)).hexdigest()[:16] for anchor in anchors)
    # The longer name is the newer one.
    return [
        folder
        for hash in hashes
        for folder in sorted((teamai_home() / "projects").glob(f"*-{hash}"), key=lambda each: -len(each.name))
    ]


def _same_folder(first: str, second: str) -> bool:
    return os.path.exists(first) and os.path.exists(second) and os.path.samefile(first, second)


def load_config(file: LocalFile, project: Path | None = None) -> MemberConfig | Problem | None:
    """The config in a file, or why teamai cannot use it. `project` is the folder that it serves, if not the user."""
    if not file.exists:
        return None
    document = file.documents.yaml(file.name, "config")
    root = document.root
    if not document.is_valid:
        fault = document.faults[0]
        cause = {"unreadable": "it cannot be read", "encoding": "it is not UTF-8 text"}.get(fault.kind)
        message = f"teamai cannot use its config: {cause or 'it is not valid YAML'}"
        return file.problem("fail", "member-config-invalid", message, _REMEDY, fault.span)
    if project is None and root.type == "mapping" and "repo" not in root and "username" not in root:
        return None  # it holds only settings for the machine, which `read_preferences` reads
    for node, demand in _breaches(root, in_project=project is not None):
        message = f"teamai cannot use its config: {demand}"
        return file.problem("fail", "member-config-invalid", message, _REMEDY, node.span if node else None)
    lists = {key: tuple(dict.fromkeys(item.text for item in root[key].items)) for key in _LISTS}
    clone = Path(os.path.expanduser(root["repo"]["localPath"].text))
    is_embedded = root["repo"]["kind"].string == "self"
    if project and is_embedded:
        clone = project / EMBEDDED_ROOT  # each work tree has its own copy
    primary = root["primaryRole"].string
    return MemberConfig(
        file,
        clone,
        root["username"].text,
        tuple(dict.fromkeys((primary, *lists["additionalRoles"]))) if primary else (),
        lists["projects"],
        lists["subscribedTags"],
        lists["enabledAgents"] if "enabledAgents" in root else None,
        lists["disabledAgents"],
        root["scoring"],
        is_embedded,
    )


def _breaches(root: Node, *, in_project: bool) -> Iterator[tuple[Node, str]]:
    if root.type != "mapping":
        yield root, "it is empty" if root.type in ("null", "missing") else "it must be a mapping"
    path = root["repo"]["localPath"]
    if not path.string or "\0" in path.text:
        yield path, "`repo.localPath` must be a folder's path"
    for key, node in (("repo.remote", root["repo"]["remote"]), ("username", root["username"])):
        if node.type != "string":
            yield node, f"`{key}` must be text"
    if "primaryRole" in root and not root["primaryRole"].string:
        yield root["primaryRole"], "`primaryRole` must be a role's id"
    for key in _LISTS:
        if key in root and (root[key].type != "list" or root[key].strings != root[key].items):
            yield root[key], f"`{key}` must be a list of names"
    if in_project and root["scope"].string != "project":
        yield root["scope"], "a project's config must say `scope: project`"


class Identity(NamedTuple):
    member: Membership
    context: Context
    sources: tuple[str, ...] = ()  # the files that decide it
    problems: tuple[Problem, ...] = ()


def serves_another_team(config: MemberConfig, team: Team) -> bool:
    """Whether a config is for another team: both name and address differ, since a branch may change either."""
    file = LocalFile(config.clone / SETTINGS_FILE)
    if not file.exists or not team.settings:
        return False
    theirs, ours = file.documents.yaml(file.name, "teamai").root, team.settings.root
    return all(theirs[key] and ours[key] and theirs[key].text != ours[key].text for key in ("team", "repo"))


def choose_identity(
    chosen: Membership | None, config: MemberConfig | None, configs: Configs, resolver: Resolver
) -> Identity:
    """The member's roles and projects.

    `chosen` comes from flags. `config` is the active one of `configs`, if it is for this team.
    """
    if chosen is not None:
        return Identity(chosen, resolver.contexts.of(*chosen))
    if config:
        return identify(config, resolver)
    if configs.problems and not configs.active:
        return Identity(Membership(), NOBODY)  # the broken config is the cause
    cause = "teamai is set up for another team here" if configs.active else "teamai is not set up here"
    problem = Problem(
        "warn" if resolver.team.manifests.holders else "info",
        "member-unknown",
        f"{cause}, so this audit is for a member with no role or project",
        "Give --role and --project, or run doctor in a folder where `teamai init` has set this team up.",
        shown(configs.active.file.path) if configs.active else None,
    )
    return Identity(Membership(), NOBODY, problems=(problem,))


def identify(config: MemberConfig, resolver: Resolver) -> Identity:
    manifests, contexts, sources = resolver.team.manifests, resolver.contexts, (shown(config.file.path),)
    if manifests.invalid:  # no id can be told from a mistyped one
        member = Membership(config.roles, config.projects)
        return Identity(member, contexts.of(*member), sources)
    # One undeclared id makes teamai pass over every id of that kind.
    lost_projects = tuple(_undeclared(config, "project", config.projects, manifests.projects))
    projects = () if lost_projects else config.projects
    if (roles := assigned_roles(manifests, config.username)) is not None:
        member = Membership(roles, projects, assigned=True)
        return Identity(member, contexts.of(*member), (*sources, MEMBERS_FILE), lost_projects)
    lost_roles = tuple(_undeclared(config, "role", config.roles, manifests.roles))
    member = Membership(() if lost_roles else config.roles, projects)
    return Identity(member, contexts.of(*member), sources, lost_roles + lost_projects)


def _undeclared(
    config: MemberConfig, noun: str, ids: tuple[str, ...], holders: list[RoleOrProject]
) -> Iterator[Problem]:
    declared = [holder.id for holder in holders]
    for id in ids:
        if id not in declared:
            message = f"the team declares no {noun} {quote(id)}, so teamai ignores all of your {noun}s"
            help = f"The team has no {noun}s. Remove it from this file."
            if declared:
                hint = suggestion(id, declared, f"The team has {listed(declared)}.")
                help = f"{hint} Choose with `teamai {noun}s set <{noun}>`."
            yield config.file.problem("fail", f"{noun}-undeclared", message, help)
