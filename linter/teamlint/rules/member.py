"""A run that judges one member instead of every possible one."""

from collections.abc import Iterable

from teamlint.errors import CannotRun
from teamlint.findings import Finding
from teamlint.resolve.audience import Audience
from teamlint.rules.lint import Harm, Lint
from teamlint.rules.settings import Member, Settings
from teamlint.team.aliases import ALIASES_FILE
from teamlint.team.model import Team
from teamlint.wording import listed, quote, suggestion


class MemberLint(Lint):
    def __init__(self, team: Team, settings: Settings, member: Member) -> None:
        super().__init__(team, settings)
        if self.resolver.contexts.known:
            _require_declared("role", member.roles, [role.id for role in team.manifests.roles])
            _require_declared("project", member.projects, [project.id for project in team.manifests.projects])
        self._context = self.resolver.contexts.of(*member)

    def harm(self, audiences: Iterable[Audience], *, review_fails: bool = False) -> Harm | None:
        """What would only warn about a combination is a failure for the member who has it."""
        contexts = self.resolver.contexts
        if not any(audience.includes(self._context) for audience in audiences):
            return None
        return Harm("fail", (contexts.label(self._context),) if contexts.known else ())

    def concerns(self, finding: Finding) -> bool:
        """False for a fault inside a namespace that only other members read."""
        path = finding.span.path
        # Every member has a clone of the whole repo, and loads every aliases file.
        if finding.contexts or finding.check == "leaks" or path.endswith(f"/{ALIASES_FILE}"):
            return True
        for kind in self.team.items:
            if path.startswith(f"{kind.folder}/"):
                folder = path[len(kind.folder) + 1 :].partition("/")[0]
                if self.resolver.listers(kind, folder):
                    return bool(self.resolver.activators(kind, folder) & self._context)
        return True


def _require_declared(noun: str, ids: tuple[str, ...], declared: list[str]) -> None:
    for id in ids:
        if id not in declared:
            advice = f"The team declares {listed(declared)}." if declared else "The team declares none."
            raise CannotRun(f"There is no {noun} {quote(id)}. {suggestion(id, declared, advice)}")
