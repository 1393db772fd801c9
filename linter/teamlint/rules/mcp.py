"""MCP servers that teamai skips or garbles."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Level, Note
from teamlint.rules.context import RuleContext, entry_tools, readers, span_of
from teamlint.rules.rule import Rule, check
from teamlint.syntax.nodes import MISSING, Node
from teamlint.team.entries import command_texts, covers_host, is_always_set, references, url_host
from teamlint.team.items import Item
from teamlint.team.names import is_token
from teamlint.wording import listed, quote, suggestion

SERVER_NOT_ALLOWED = Rule(
    "server-not-allowed", "fail", "format", "The team's allow-lists exclude an MCP server.", refuses=True
)
INVALID_REQUIREMENT = Rule("invalid-requirement", "fail", "format", "A `requires` item is not a program's name.")
UNSUPPORTED_TRANSPORT = Rule("unsupported-transport", "fail", "format", "A tool lacks an MCP server's transport.")
UNDECLARED_VARIABLE = Rule("undeclared-variable", "info", "format", "An MCP server needs a variable of the member's.")
UNFILLED_VARIABLE = Rule("unfilled-variable", "warn", "format", "teamai does not fill in a variable of an MCP server.")
ENV_KEY_BREAKS_CODEX = Rule("env-key-breaks-codex", "fail", "format", "An MCP env key is not a bare key of TOML.")

_TRANSPORTS = ("stdio", "http", "sse")


@check(SERVER_NOT_ALLOWED)
def allow_lists(ctx: RuleContext) -> Iterator[Finding]:
    limits = ctx.team.settings.root["sharing"]["mcp"] if ctx.team.settings else MISSING
    commands, hosts = limits["allowedCommands"], limits["allowedHosts"]
    for server in ctx.team.entries[kinds.SERVER].written:
        transport, command, url = server.node["transport"].text, server.node["command"], server.node["url"]
        if transport == "stdio" and command.string and commands.strings and command.text not in commands.data:
            # Arguments that were written into the command may be secret.
            program, *arguments = command.text.split() or [""]
            subject = f"the command {quote(f'{program} …' if arguments else command.text)}"
            advice = "Move its arguments to `args`." if arguments and program in commands.data else None
            yield _excluded(ctx, server, command, subject, commands, advice)
        elif transport in ("http", "sse") and url.string and hosts.strings:
            host = url_host(url.text)
            if not any(covers_host(pattern.text, host) for pattern in hosts.strings):
                subject = f"the host {quote(host)}" if host else "a URL with no host"
                advice = None if host else "Write the whole URL, with `https://`."
                if "${" in (host or url.text):
                    subject = "a host or port from a variable"
                    advice = "Write them out: teamai checks the list before it fills in variables."
                yield _excluded(ctx, server, url, subject, hosts, advice)


def _excluded(ctx: RuleContext, server: Item, value: Node, subject: str, allowed: Node, advice: str | None) -> Finding:
    key = allowed.key.text if allowed.key else ""
    return SERVER_NOT_ALLOWED.at(
        value.span,
        f"{subject} is not in {quote(key)}, so teamai skips the server {quote(server.name)}",
        advice or f"Add it to {quote(f'sharing.mcp.{key}')} in `teamai.yaml`, spelt exactly so.",
        contexts=readers(ctx, server),
        related=[Note(allowed.key_span, "the team's list")],
    )


@check(INVALID_REQUIREMENT)
def requirements(ctx: RuleContext) -> Iterator[Finding]:
    for server in ctx.team.entries[kinds.SERVER].written:
        for program in server.node["requires"].strings:
            if not is_token(program.text):
                yield INVALID_REQUIREMENT.at(
                    program.span,
                    f"{quote(program.text)} is not a program's bare name, so teamai skips {quote(server.name)}",
                    "Name one program on PATH, with no folder, version or arguments.",
                    contexts=readers(ctx, server),
                )


@check(UNSUPPORTED_TRANSPORT)
def transports(ctx: RuleContext) -> Iterator[Finding]:
    tools, in_use = ctx.team.tools, ctx.settings.tools
    for server in ctx.team.entries[kinds.SERVER].written:
        transport, named = server.node["transport"], server.node["tools"]
        if transport.text not in _TRANSPORTS or (server.folder and transport.text != "stdio"):
            continue
        if named:
            ids = list(dict.fromkeys(id.text for id in named.strings if id.text in tools))
        else:
            ids = [id for id in in_use or tools if id in tools and tools[id].mcp_transports]
        lacking = [id for id in ids if transport.text not in tools[id].mcp_transports]
        if not lacking:
            continue
        level: Level = "warn" if named or in_use else "info"
        # A mistyped id may stand for a tool that has the transport.
        if len(lacking) == len(ids) and all(id.text in tools for id in named.strings):
            level = "fail"
        help = "Use the `http` transport, or list only the other tools under `tools`."
        if not all(tools[id].mcp_transports for id in lacking):
            help = "List only tools that take this server under `tools`."
        yield UNSUPPORTED_TRANSPORT.at(
            next((id.span for id in named.strings if id.text in lacking), transport.span),
            f"teamai delivers no {quote(transport.text)} server to {listed(lacking, 'or')}, "
            + ("so this one reaches no tool" if level == "fail" else "so this one is skipped there"),
            help,
            level=level,
            contexts=readers(ctx, server),
        )


@check(UNDECLARED_VARIABLE)
def variables(ctx: RuleContext) -> Iterator[Finding]:
    resolver = ctx.resolver
    for server in ctx.team.items[kinds.SERVER]:
        used = {name: text for text in reversed(command_texts(server.node)) for name in references(text.text)}
        for name, text in used.items():
            if is_always_set(name):
                continue
            if not _declarations_are_readable(ctx):
                ctx.could_not_check("the variables that MCP servers use, since an env or secrets file is invalid")
                return
            lacking = resolver.audience(server)
            for kind in (kinds.VARIABLE, kinds.SECRET):
                lacking &= resolver.resolve(kind, name).lacking
            if harm := ctx.harm([lacking]):
                declared = {*resolver.definitions(kinds.VARIABLE), *resolver.definitions(kinds.SECRET)}
                advice = "Declare it in `env/secrets.yaml` or `env/env.yaml`, so that members learn of it."
                yield UNDECLARED_VARIABLE.at(
                    span_of(ctx, text, f"${{{name}}}"),
                    f"these members get no {quote(name)} from the repo, so the server is skipped until they set it"
                    if name in declared
                    else f"the repo does not declare {quote(name)}, so the server is skipped until a member sets it",
                    # A guess could hand the server another service's credential.
                    advice if name in declared else suggestion(name, declared, advice, only_slips=True),
                    contexts=harm.contexts,
                )


@check(UNFILLED_VARIABLE)
def unfilled_variables(ctx: RuleContext) -> Iterator[Finding]:
    resolver = ctx.resolver
    for server in ctx.team.items[kinds.SERVER]:
        for text in command_texts(server.node):
            foreign = re.search(r"\$\{env:(\w+)\}", text.text)
            if foreign and server.node["tools"].data != ["cursor"]:  # which reads that form itself
                message = f"teamai does not know the form {quote(foreign[0])}, and writes it as it stands"
                help = f"Write {quote('${' + foreign[1] + '}')}."
                yield UNFILLED_VARIABLE.at(span_of(ctx, text, foreign[0]), message, help, contexts=readers(ctx, server))
            for name in dict.fromkeys(references(text.text)):
                # A declared secret is the member's to set.
                others = resolver.audience(server) & resolver.resolve(kinds.SECRET, name).lacking
                receivers = resolver.resolve(kinds.VARIABLE, name).receivers
                empty = {it: both for it, who in receivers.items() if _is_blank(it) and (both := who & others)}
                if empty:
                    yield UNFILLED_VARIABLE.at(
                        span_of(ctx, text, f"${{{name}}}"),
                        f"the team sets {quote(name)} to nothing, so the server is skipped until a member sets it",
                        "Give it a value, or declare it in `env/secrets.yaml`.",
                        contexts=ctx.labels(*empty.values()),
                        related=[Note(variable.span, "set here") for variable in empty],
                    )


def _is_blank(variable: Item) -> bool:
    return (value := variable.node["value"].string) is not None and not value.strip()


@check(ENV_KEY_BREAKS_CODEX)
def env_keys(ctx: RuleContext) -> Iterator[Finding]:
    """teamai writes them into Codex's `config.toml` without quotes."""
    for server in ctx.team.items[kinds.SERVER]:
        tools = entry_tools(ctx, server, default=["codex"])
        if server.node["transport"].text != "stdio" or not any(tool.base == "codex" for tool in tools):
            continue
        for key, value in server.node["env"].entries.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+", key):
                is_dotted = re.fullmatch(r"[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)+", key)
                effect = "makes it a table, not a variable" if is_dotted else "keeps that whole file from parsing"
                yield ENV_KEY_BREAKS_CODEX.at(
                    value.key_span,
                    f"teamai writes this key into `~/.codex/config.toml` without quotes, which {effect}",
                    "Use only letters, digits, `_` and `-`, or leave `codex` out of the server's `tools`.",
                    level="warn" if is_dotted else "fail",
                    contexts=readers(ctx, server),
                )


def _declarations_are_readable(ctx: RuleContext) -> bool:
    entries = ctx.team.entries
    return all(file.is_valid for kind in (kinds.VARIABLE, kinds.SECRET) for file in entries[kind].files.values())
