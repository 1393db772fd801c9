"""Resources that reach nobody or everybody, and roles that nothing reaches."""

from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Lint
from teamlint.rules.listings import Listings
from teamlint.rules.rule import Rule, check
from teamlint.team import kinds
from teamlint.team.prose import skill_submodules
from teamlint.team.tags import tagged_skills
from teamlint.wording import counted, listed, quote

ROOT_SKILL = Rule("root-skill-undelivered", "warn", "structure", "A root skill reaches no role or project.")
ROOT_RESOURCE = Rule(
    "root-resource", "info", "structure", "Root resources go to everyone, though namespaces exist.", strict_only=True
)
EMPTY_TARGETS = Rule("empty-targets", "warn", "format", "An agent's `targets` is an empty list.")
EMPTY_ROLE = Rule("role-receives-nothing", "warn", "structure", "A role gets nothing, while other roles do.")

_EVERY_ROLE_LISTS = (kinds.SKILL, kinds.RULE, kinds.CLAUDEMD)


@check(ROOT_SKILL)
def root_skills(lint: Lint) -> Iterator[Finding]:
    team, contexts = lint.team, lint.resolver.contexts
    skills = [skill for skill in team.items[kinds.SKILL] if skill.namespace is None]
    if not skills or not contexts.holders:
        return
    tagged = tagged_skills(team.documents)
    public = {name.text for name in team.settings.root["publicSkills"].strings} if team.settings else set()
    namespaces = contexts.listed(kinds.SKILL)
    for skill in skills:
        lacking = lint.resolver.resolve(kinds.SKILL, skill.name).lacking
        if skill.name in tagged or not lacking.singles & contexts.combinable:
            continue
        home = max(namespaces, key=lambda name: namespaces[name].bit_count(), default="<namespace>")
        help = f"Move it to a listed namespace, such as {quote(f'skills/{home}/')}, or give it a tag in `tags.yaml`."
        if skill.name in namespaces:
            help = (
                f"`resources.skills` lists folders of skills, so move it to {quote(f'{skill.folder}/{skill.name}/')}."
            )
        yield ROOT_SKILL.at(
            Span(skill.folder or skill.path),
            f"members with a role or project get no skill from the top of `skills/`, so they lack {quote(skill.name)}",
            help,
            level="info" if skill.name in public else "warn",
            contexts=lint.labels(lacking),
        )


@check(ROOT_RESOURCE)
def root_resources(lint: Lint) -> Iterator[Finding]:
    """One line for each type, however much it holds."""
    shared: dict[str, dict[str, None]] = {}
    for kind, items in lint.team.items.items():
        if lint.resolver.contexts.listed(kind) and not kind.filters_root and kind is not kinds.WIKI:
            names = (item.name for item in items if item.namespace is None and "/" not in item.name)
            shared.setdefault(kind.folder, {}).update(dict.fromkeys(name for name in names if name[:1] != "."))
    for folder, names_at_root in shared.items():
        if names_at_root:
            yield ROOT_RESOURCE.at(
                Span(folder),
                f"every member gets {counted(len(names_at_root), 'resource')} from the top of this folder: "
                f"{listed(names_at_root, most=3)}",
                "Move into a namespace whatever only some roles or projects need.",
            )


@check(EMPTY_TARGETS)
def empty_targets(lint: Lint) -> Iterator[Finding]:
    for agent in lint.team.agents:
        targets = agent.node["targets"]
        if not agent.is_markdown and targets.type == "list" and not targets.items:
            message = f"`targets` is empty, so no tool gets the agent {quote(agent.name)}"
            yield EMPTY_TARGETS.at(targets.span, message, "List the tools, or remove `targets` to reach them all.")


@check(EMPTY_ROLE)
def empty_roles(lint: Lint) -> Iterator[Finding]:
    resolver, contexts = lint.resolver, lint.resolver.contexts
    if contexts.roles.bit_count() < 2:
        return
    served = taught = 0
    for kind, items in lint.team.items.items():
        for item in {item.namespace: item for item in items if "/." not in item.path}.values():
            if kind is kinds.PROMPT:  # of no use without a workflow
                continue
            if resolver.is_shared(item) and not kind.filters_root:
                return
            served |= (listers := resolver.listers(kind, item.namespace) if item.namespace else 0)
            taught |= listers if kind in _EVERY_ROLE_LISTS else 0
    for submodule in skill_submodules(lint.team.tree):
        served |= resolver.listers(kinds.SKILL, submodule.namespace or submodule.name)
    if not served & contexts.roles:
        return
    # Without skills or rules for any role, or with tags to subscribe to, a bare role is no surprise.
    is_surprising = taught & contexts.roles and not tagged_skills(lint.team.documents)
    listings = Listings(lint)
    for bit, role in contexts.holders.items():
        names = ((key, name.text) for key, listed_names in role.namespaces.items() for name in listed_names)
        # A misspelt namespace is the cause then, and has its own finding.
        if bit & contexts.roles & ~served and not any(listings.is_misspelt(key, name) for key, name in names):
            yield EMPTY_ROLE.at(
                role.node["id"].span,
                f"the role {quote(role.id)} gets nothing: its namespaces are empty, and no resource goes to everyone",
                "List a namespace that has content, or remove the role.",
                level="warn" if is_surprising else "info",
                contexts=lint.labels(Audience(bit, (bit,))),
            )
