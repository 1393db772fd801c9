"""What `teamlint show --json` prints for one team."""

from teamlint.report.member_data import Data, Writer
from teamlint.resolve.assignments import listed_users
from teamlint.resolve.audience import bits
from teamlint.resolve.delivery import Delivery, Withheld
from teamlint.resolve.member import Why
from teamlint.resolve.resolver import Resolver
from teamlint.team.manifests import Manifests


def team_data(delivery: Delivery, tools: list[str], write: Writer, user: str | None = None) -> Data:
    members = delivery.member.members
    manifests, scoring = members.team.manifests, delivery.scoring
    holds = [write.hold(kind, hold) for kind, hold in delivery.holds]
    return {
        "root": write.root,
        "context": write.text(members.contexts.label(delivery.member.context)) if members.contexts.known else None,
        "user": None if user is None else {"name": write.text(user), "rolesFrom": _roles_from(manifests, user)},
        "declaredRoles": write.texts(role.id for role in manifests.roles),
        "declaredProjects": write.texts(project.id for project in manifests.projects),
        "stoppedBy": write.paths(members.stopped_by),
        "held": [*holds, write.hold("scoring", scoring.hold)] if scoring.hold else holds,
        "received": [write.item(item) | {"replaces": write.paths(replaces)} for item, replaces in delivery.received],
        "withheld": [_withheld(each, members.resolver, write) for each in delivery.withheld],
        "unscored": [write.unscored(workflow, need) for workflow, need in delivery.unscored],
        "scoring": [{"name": name} | write.setting(setting) for name, setting in scoring.settings.items()],
        "tools": write.texts(tools),
        "models": [
            {
                "type": row.type,
                "name": write.text(row.name),
                "path": write.path(row.path),
                "tools": {write.text(tool): write.cell(cell) for tool, cell in row.cells.items()},
            }
            for row in delivery.models
        ],
    }


def _roles_from(manifests: Manifests, user: str) -> str:
    if manifests.members_file and not manifests.members_file.is_valid:
        return "invalid"
    return "members" if user in listed_users(manifests) else "default"


def _withheld(withheld: Withheld, resolver: Resolver, write: Writer) -> Data:
    item, why, causes, need = withheld
    listers = resolver.listers(item.kind, item.namespace) if item.namespace and why is Why.NOT_LISTED else 0
    return write.item(item) | {
        "namespace": write.optional(item.namespace),
        "reason": why.value,
        "causes": write.paths(causes),
        "needs": write.need(need),
        "listedBy": write.texts(map(resolver.contexts.label, bits(listers))),
    }
