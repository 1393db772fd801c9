"""Files that teamai cannot read, or whose shape it refuses."""

from collections.abc import Iterable, Iterator

from teamlint.findings import Fault, Finding, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.rule import Rule, check
from teamlint.source.roots import SETTINGS_FILE
from teamlint.team.documents import Document
from teamlint.team.replacements import ROLE, SHIPPED
from teamlint.wording import joined

_ANY = "format structure scorers workflows models"
UNREADABLE_FILE = Rule("unreadable-file", "fail", f"{_ANY} leaks", "A file cannot be read.")
LIMIT_EXCEEDED = Rule("limit-exceeded", "fail", f"{_ANY} leaks", "A file is too large or too deep to check.")
INVALID_ENCODING = Rule("invalid-encoding", "fail", _ANY, "A file that teamai reads is not UTF-8.")
INVALID_YAML = Rule("invalid-yaml", "fail", _ANY, "YAML does not parse.")
INVALID_FRONTMATTER = Rule("invalid-frontmatter", "fail", "format scorers", "Frontmatter is missing or cut short.")
UNKNOWN_KEY = Rule("unknown-key", "fail", _ANY, "A key is not one that teamai knows.")
MISSING_TEAMAI_YAML = Rule("missing-teamai-yaml", "fail", "structure", "The team has no `teamai.yaml`.")
INVALID_TEAMAI_YAML = Rule("invalid-teamai-yaml", "fail", "structure", "`teamai.yaml` has the wrong shape.")
INVALID_MANIFEST = Rule("invalid-manifest", "fail", "structure", "A manifest breaks a rule.")
INVALID_SCORER = Rule("invalid-scorer", "fail", "scorers", "A scorer breaks a rule.")
INVALID_SCORING = Rule("invalid-scoring", "fail", "scorers", "A `scoring.yaml` holds a bad value.")
INVALID_ALIASES = Rule("invalid-aliases", "fail", "models", "An `aliases.yaml` does not load.")
ALIAS_ENTRY_DROPPED = Rule("alias-entry-dropped", "warn", "models", "teamai drops part of an `aliases.yaml`.")
INVALID_AGENT = Rule("invalid-agent", "fail", "format", "An agent has the wrong shape.")
INVALID_WORKFLOW = Rule("invalid-workflow", "fail", "workflows", "A workflow has the wrong shape.", refuses=True)
INVALID_ENV = Rule("invalid-env", "fail", "format", "An `env.yaml` has the wrong shape.")
INVALID_SECRETS = Rule("invalid-secrets", "fail", "format", "A `secrets.yaml` has the wrong shape.")
INVALID_HOOKS = Rule("invalid-hooks", "fail", "format", "A `hooks.yaml` or `HOOK.yaml` has the wrong shape.")
INVALID_MCP = Rule("invalid-mcp", "fail", "format", "An `mcp.yaml` or `MCP.yaml` has the wrong shape.")
INVALID_PROFILES = Rule("invalid-model-profiles", "fail", "models", "A `models.yaml` breaks a rule.")
INVALID_INSTANCE = Rule("invalid-tool-instance", "fail", "format", "A tool instance breaks a rule.")
INVALID_CULTURE = Rule("invalid-culture", "fail", "format", "The frontmatter of `culture.md` has the wrong shape.")
INVALID_DRIVER = Rule("invalid-driver", "fail", "workflows", "A driver breaks a rule.")
INVALID_RUNTIME = Rule("invalid-runtime", "fail", "workflows", "A runtime breaks a rule.")
INVALID_SANDBOX = Rule("invalid-sandbox-profile", "fail", "workflows", "A sandbox profile breaks a rule.")
INVALID_BENCHMARK = Rule("invalid-benchmark", "fail", "workflows", "A benchmark suite or task breaks a rule.")
INVALID_REPLACEMENT = Rule(
    "invalid-replacement", "fail", "structure workflows", "teamai refuses a change to one of its own folders."
)
INVALID_CONFIG = Rule("invalid-config", "fail", "structure", "`.teamlint.yaml` or the baseline holds a mistake.")
NAME_MISMATCH = Rule(
    "name-mismatch", "fail", "naming workflows", "A `name` differs from its file or folder.", refuses=True
)
UNKNOWN_TOOL = Rule("unknown-tool", "warn", "format workflows scorers", "A tool id is not one that can be used there.")


LOOK_ALIKE = Rule("look-alike-character", "warn", "format", "A character passes for YAML's punctuation, but is text.")
INVALID_IGNORE = Rule("invalid-ignore", "warn", "format", "An ignore comment is malformed, or names no rule.")
UNUSED_IGNORE = Rule("unused-ignore", "warn", "format", "An ignore comment accepts no finding.")
_BY_FAULT = {
    "unreadable": UNREADABLE_FILE,
    "limit": LIMIT_EXCEEDED,
    "encoding": INVALID_ENCODING,
    "syntax": INVALID_YAML,
    "frontmatter": INVALID_FRONTMATTER,
    "unknown-key": UNKNOWN_KEY,
    "dropped": ALIAS_ENTRY_DROPPED,
}
# The rule for a wrong shape, which also gives the file's other faults their category.
_BY_ROLE = {
    "teamai": INVALID_TEAMAI_YAML,
    **dict.fromkeys(("roles", "projects", "members"), INVALID_MANIFEST),
    "scorer": INVALID_SCORER,
    "scoring": INVALID_SCORING,
    "aliases": INVALID_ALIASES,
    "agent": INVALID_AGENT,
    **dict.fromkeys(("workflow", "prompt"), INVALID_WORKFLOW),
    "env": INVALID_ENV,
    "secrets": INVALID_SECRETS,
    **dict.fromkeys(("hooks", "hooks-folder"), INVALID_HOOKS),
    **dict.fromkeys(("mcp", "mcp-folder"), INVALID_MCP),
    "models": INVALID_PROFILES,
    "tool": INVALID_INSTANCE,
    "culture": INVALID_CULTURE,
    "driver": INVALID_DRIVER,
    "runtime": INVALID_RUNTIME,
    "sandbox": INVALID_SANDBOX,
    **dict.fromkeys(("benchmark-suite", "benchmark-task"), INVALID_BENCHMARK),
    **dict.fromkeys((ROLE, *(each.params_schema for each in SHIPPED.values())), INVALID_REPLACEMENT),
}


# The rules that report what is wrong inside any document.
DOCUMENT_RULES = (*_BY_FAULT.values(), LOOK_ALIKE)


@check(*DOCUMENT_RULES, *_BY_ROLE.values())
def file_faults(ctx: RuleContext) -> Iterator[Finding]:
    for document in ctx.team.documents.opened.values():
        yield from document_findings(document)
    yield from _look_alikes(ctx.settings.file) if ctx.settings.file else ()


def document_findings(document: Document) -> Iterator[Finding]:
    shape = _BY_ROLE.get(document.role)
    for fault in document.faults:
        yield reported(fault, _BY_FAULT.get(fault.kind) or _BY_ROLE[document.role], shape.check if shape else None)
    yield from _look_alikes(document)


def _look_alikes(document: Document) -> Iterator[Finding]:
    return (LOOK_ALIKE.at(each.span, each.message, each.help) for each in document.look_alikes if each.is_certain)


def note_unparsed(ctx: RuleContext, paths: Iterable[str], unchecked: str) -> None:
    """Records the checks that had nothing to read, in those of these files whose frontmatter does not parse."""
    if unparsed := [path for path in paths if (document := ctx.team.document(path)) and document.is_unparsed]:
        ctx.could_not_check(f"{unchecked} in {joined(unparsed, most=3)}, whose frontmatter does not parse")


@check(MISSING_TEAMAI_YAML)
def settings_exist(ctx: RuleContext) -> Iterator[Finding]:
    if ctx.team.settings is None:
        yield MISSING_TEAMAI_YAML.at(
            Span(SETTINGS_FILE),
            f"this folder holds team resources but no `{SETTINGS_FILE}`, so teamai delivers none of them",
            "If this is a template, `teamai init` writes the file. Otherwise add it, with the keys `team` and `repo`.",
        )


def reported(fault: Fault, rule: Rule, category: str | None = None) -> Finding:
    # What only warns is delivered today, so fixing it changes what members receive.
    fix = fault.fix and fault.fix._replace(safe=fault.fix.safe and fault.level == "fail")
    span, message, help = fault.span, fault.message, fault.help
    return rule.at(
        span,
        message,
        help,
        level=fault.level,
        related=fault.related,
        check=category,
        fix=fix,
        root_cause=fault.root_cause,
    )


@check(INVALID_CONFIG)
def config_faults(ctx: RuleContext) -> Iterator[Finding]:
    return (reported(fault, INVALID_CONFIG) for fault in ctx.settings.faults)
