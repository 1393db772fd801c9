"""Names in the manifests that point at nothing."""

from collections.abc import Iterator

from teamlint.findings import Finding
from teamlint.rules.lint import Lint
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import Node
from teamlint.team.manifests import ROLES_FILE
from teamlint.team.workflows import Step
from teamlint.wording import quote, suggestion

UNKNOWN_ROLE = Rule("unknown-role", "fail", "workflows structure", "A role is used but not declared.")


@check(UNKNOWN_ROLE)
def unknown_roles(lint: Lint) -> Iterator[Finding]:
    manifests = lint.team.manifests
    declared = {role.id for role in manifests.roles}

    def is_unknown(role: str) -> bool:
        if manifests.roles_file and not manifests.roles_file.is_valid:
            lint.could_not_check(f"the roles that other files name, since {ROLES_FILE} is invalid")
            return False
        return role not in declared

    def advice(role: str) -> str:
        return suggestion(role, declared, f"Declare it in `{ROLES_FILE}`.")

    for roles in manifests.assignments:
        for role in roles.strings:
            if is_unknown(role.text):
                message = f"there is no role {quote(role.text)}, so teamai drops this assignment"
                yield UNKNOWN_ROLE.at(role.span, message, advice(role.text), check="structure")
    for workflow in lint.team.workflows:
        written = [workflow.node["defaults"]["role"], *(_role(step) for step in workflow.steps)]
        for role in filter(None, written):
            name = (role.string or "").strip()
            if name and "{{" not in name and is_unknown(name):
                contexts = lint.labels(lint.resolver.audience(workflow))
                yield UNKNOWN_ROLE.at(role.span, f"there is no role {quote(name)}", advice(name), contexts=contexts)


def _role(step: Step) -> Node | None:
    """A clone pinned to a revision takes its roles from that revision."""
    return None if step.node["workspace"]["clone"]["team"]["revision"] else step.node["role"]
