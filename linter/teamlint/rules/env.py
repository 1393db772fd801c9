"""Env variables that no member's shell gets, or gets otherwise than meant."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note
from teamlint.rules.context import RuleContext, readers
from teamlint.rules.rule import Rule, check
from teamlint.team.entries import is_always_set, is_reserved, is_shell_name
from teamlint.wording import quote

INVALID_ENV_KEY = Rule("invalid-env-key", "fail", "naming", "An env key is not a name that a shell accepts.")
RESERVED_ENV_KEY = Rule("reserved-env-key", "fail", "naming", "An env key is one that teamai keeps for itself.")
ENV_KEY_IS_SECRET = Rule("env-key-is-secret", "fail", "duplicates", "An env key is also declared as a secret.")
UNEXPANDED_VALUE = Rule(
    "unexpanded-env-value", "fail", "format", "An env value relies on the shell, which never sees it."
)

_REFERENCE = r"\$\{([A-Za-z_]\w*)(?:\}|:?-)|(?<![^\s:/=])\$([A-Za-z_]\w*)"


@check(UNEXPANDED_VALUE)
def unexpanded_values(ctx: RuleContext) -> Iterator[Finding]:
    declared = {item.name for kind in (kinds.VARIABLE, kinds.SECRET) for item in ctx.team.items[kind]}
    for item in ctx.team.items[kinds.VARIABLE]:
        value = item.node["value"]
        names = [braced or bare for braced, bare in re.findall(_REFERENCE, value.text)]
        if item.name == "PATH" and (names or "/usr/bin" not in value.text):
            message = (
                "teamai exports this as it stands, in place of each member's `PATH`, so their shells find no command"
            )
            help = "Remove it. Each member extends `PATH` in their own profile."
            yield UNEXPANDED_VALUE.at(value.span, message, help, contexts=readers(ctx, item))
        # Any other word after a `$` may be part of a password or a template.
        elif any(name in declared or is_always_set(name) for name in names):
            message = (
                f"teamai exports the value of {quote(item.name)} in single quotes, so no shell fills in its variable"
            )
            help = "Write the value out, or leave this variable for each member to set."
            yield UNEXPANDED_VALUE.at(value.span, message, help, level="warn", contexts=readers(ctx, item))


@check(INVALID_ENV_KEY, RESERVED_ENV_KEY)
def unexported_keys(ctx: RuleContext) -> Iterator[Finding]:
    for item in ctx.team.entries[kinds.VARIABLE].written:
        if not is_shell_name(item.name):
            # What follows an `=` is a value, which may be secret.
            name, equals, _ = item.name.partition("=")
            shown = f"the key {quote(f'{name}=…' if equals else name)}" if item.name else "an empty key"
            fixed = "".join(char if is_shell_name(f"_{char}") else "_" for char in name.strip())
            example = f", as in {quote(fixed)}" if is_shell_name(fixed) and fixed.strip("_") else ""
            yield INVALID_ENV_KEY.at(
                item.span,
                f"no shell accepts {shown}, so teamai does not export it",
                f"Use letters, digits and `_`, and do not start with a digit{example}.",
                contexts=readers(ctx, item),
            )
        elif is_reserved(item.name):
            yield RESERVED_ENV_KEY.at(
                item.span,
                f"{quote(item.name)} is reserved for the shell and for teamai, so its value is ignored",
                f"Use another name, such as {quote('TEAM_' + item.name.upper().lstrip('_'))}.",
                contexts=readers(ctx, item),
            )


@check(ENV_KEY_IS_SECRET)
def keys_that_are_secrets(ctx: RuleContext) -> Iterator[Finding]:
    resolver = ctx.resolver
    for variable in ctx.team.items[kinds.VARIABLE]:
        shared = {
            secret: resolver.audience(variable) & resolver.audience(secret)
            for secret in resolver.definitions(kinds.SECRET).get(variable.name, ())
            if resolver.contexts.known or not (variable.namespace or secret.namespace)
        }
        if shared and (harm := ctx.harm(shared.values())):
            yield ENV_KEY_IS_SECRET.at(
                variable.span,
                f"{quote(variable.name)} is also a declared secret, so teamai does not export this value",
                "Remove the variable if each member sets their own value. Otherwise remove the secret.",
                level=harm.level,
                contexts=harm.contexts,
                related=[Note(secret.span, "declared here") for secret, audience in shared.items() if audience],
            )
