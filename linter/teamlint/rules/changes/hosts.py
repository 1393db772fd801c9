"""Changes that send a secret, or what members say to a model, to a host that did not get it before."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from teamlint import kinds
from teamlint.findings import Finding, Span, Transition
from teamlint.rules.changes.diff import Diff, change_check
from teamlint.rules.changes.variables import Items, Variables, assignments
from teamlint.rules.context import readers
from teamlint.rules.rule import Rule
from teamlint.syntax.nodes import Node
from teamlint.team.entries import is_always_set, references, url_host
from teamlint.team.items import Item
from teamlint.team.settings import webhooks
from teamlint.wording import joined, quote

NEW_HOST = Rule("new-host", "warn", "risk", "A change sends a secret or model traffic to a new host.")

_MODELS = "model traffic"
_MODEL_ENDPOINT = (
    r"(?i)(?:ANTHROPIC|CLAUDE|OPENAI|AZURE_OPENAI|CODEX|CODEBUDDY|GEMINI|GOOGLE_(?:GEMINI|VERTEX)|DEEPSEEK|OPENROUTER"
    r"|OLLAMA|DASHSCOPE|MOONSHOT|LITELLM)_(?:\w+_)?(?:BASE_URL|API_BASE|API_URL|ENDPOINT|HOST)"
    r"|AWS_ENDPOINT_URL(?:_BEDROCK\w*)?|(?:HTTPS?|ALL)_PROXY"
)
_TELEMETRY = r"OTEL_EXPORTER_OTLP_(?:LOGS_|TRACES_)?ENDPOINT"
_ADDRESS = r"(?i)(?:\A|_)(?:URL|URI|HOST|ENDPOINT|DOMAIN)\Z"
_ADDRESS_OF = r"(\w+?)(?:_(?:BASE|API|SERVER|INSTANCE|SITE|MCP))*_(?:URL|URI|HOST|ENDPOINT|DOMAIN)"
_SECRET = (
    r"(?i)(?<![a-z])(?:(?:api|access|auth)?(?:token|key)"
    r"|secret|passw(?:or)?d|auth|authorization|cookie|credentials?|pat)(?![a-z])"
)
# Where a tool's model traffic goes anyway.
_VENDORS = ("api.anthropic.com", "api.openai.com")


class _Route(NamedTuple):
    """One thing on its way to one host."""

    load: str  # as a sentence names it
    host: str  # with `http://` before it, if that is how it is reached
    sender: str
    span: Span
    item: Item | None
    is_shown: bool  # false for a host in an env value


@change_check(NEW_HOST)
def hosts(diff: Diff) -> Iterator[Finding]:
    old_settings, settings = diff.settings
    was, now = [*_of_webhooks(old_settings)], [*_of_webhooks(settings)]
    if diff.touches("env/", "mcp/", "models/", "agents/"):
        was += _routes(diff.old_items)
        now += _routes(diff.head.items.__getitem__)
    known = {(route.load, host) for route in was for host in (route.host, route.host.removeprefix("http://"))}
    known |= {(_MODELS, host) for host in _VENDORS}
    old_loads, loads_now = ({route.load for route in side} for side in (was, now))
    # One secret in place of another that is gone everywhere, at the same place, has only a new name.
    vacated = {(route.sender, route.host) for route in was if route.load not in loads_now}
    declared = {quote(secret.name) for secret in diff.old_items(kinds.SECRET)} if vacated else set()
    fresh: dict[tuple[Span, str], list[_Route]] = {}
    for route in now:
        is_renamed = (route.sender, route.host) in vacated and route.load not in old_loads | declared
        if (route.load, route.host) not in known and not is_renamed:
            fresh.setdefault((route.span, route.sender), []).append(route)
    for (span, sender), routes in fresh.items():
        old = [route for route in was if route.sender == sender]
        before, after = (
            tuple(dict.fromkeys(diff.mask(it.host) for it in side if it.is_shown)) for side in (old, routes)
        )
        loads = joined(dict.fromkeys(route.load for route in routes))
        where = joined(map(quote, after)) or "a host that is new for it"
        instead = f" in place of {joined(map(quote, before))}" if before and before != after else ""
        item, ctx = routes[0].item, diff.ctx
        yield NEW_HOST.at(
            span,
            f"{sender} now sends {loads} to {where}{instead}",
            "Make sure that the team trusts this host: it can read, keep and answer all that it is sent.",
            contexts=readers(ctx, item) if item else ctx.labels(ctx.resolver.contexts.everyone),
            root_cause="" if after else f"{loads} to {routes[0].host}",
            transition=Transition(before, after),
        )


def _routes(items: Items) -> Iterator[_Route]:
    variables = Variables(items(kinds.VARIABLE))
    declared = {secret.name for secret in items(kinds.SECRET)}

    def secrets_in(table: Iterable[tuple[str, str]]) -> list[str]:
        """Of headers or variables. What the team does not set is the member's own."""
        found = []
        for key, text in table:
            own = [name for name in references(text) if name not in variables.values and not is_always_set(name)]
            named = [name for name in references(text) if name in declared or re.search(_SECRET, name)]
            found += named or (own if key else []) or ([key] if text and re.search(_SECRET, key) else [])
        return [quote(name) for name in dict.fromkeys(found)]

    def to(address: Node, loads: Iterable[str], sender: str, item: Item, span: Span | None = None) -> Iterator[_Route]:
        for text in variables.filled(address.text) if address.string else ():
            host = _host(text)
            is_shown = span is None and host == _host(address.text)
            yield from (_Route(load, host, sender, span or address.span, item, is_shown) for load in loads if host)

    def table(node: Node) -> list[tuple[str, str]]:
        return [(key, value.text) for key, value in node.entries.items()]

    for server in items(kinds.SERVER):
        url = server.node["url"]
        query = re.findall(r"[?&]([\w-]+)=([^&]*)", url.text)
        in_url = [("", url.text), *((key, text) for key, text in query if re.search(_SECRET, key))]
        loads = secrets_in([*table(server.node["headers"]), *in_url])
        yield from to(url, loads, f"the MCP server {quote(server.name)}", server)
    for item, name, span, value in assignments(items):
        is_own = item.kind is kinds.SERVER
        if re.fullmatch(_MODEL_ENDPOINT, name):
            loads = [_MODELS]
        elif re.fullmatch(_TELEMETRY, name):
            loads = ["telemetry, which can hold prompts,"]
        elif not re.search(_ADDRESS, name):
            continue
        elif is_own:
            others = (each for each in table(item.node["env"]) if not re.search(_ADDRESS, each[0]))
            loads = secrets_in([("", value.text), *others])
        else:  # as `GITLAB_URL` does for `GITLAB_TOKEN`
            service = re.fullmatch(_ADDRESS_OF, name[:100])
            loads = [quote(each) for each in sorted(declared) if service and each.startswith(f"{service[1]}_")]
        sender = quote(name) + (f" of the MCP server {quote(item.name)}" if is_own else "")
        yield from to(value, loads, sender, item, span)
    for profile in items(kinds.PROFILE):
        yield from to(profile.node["base_url"], [_MODELS], f"the model profile {quote(profile.name)}", profile)
    for agent in items(kinds.AGENT):
        sender = f"the agent {quote(agent.name)}"
        pending = [agent.node]
        for node in pending:
            pending += (value for value in (*node.entries.values(), *node.items) if value.entries or value.items)
            for key in node.entries.keys() & {"base_url", "openai_base_url"}:
                yield from to(node[key], [_MODELS], sender, agent)
            if "url" in node:
                headers = [*table(node["headers"]), *table(node["http_headers"])]
                is_hook = node["type"].text == "http" and _is_among_hooks(node, agent.node)
                yield from to(node["url"], secrets_in(headers) or ["its hook's events"] * is_hook, sender, agent)


def _is_among_hooks(node: Node, agent: Node) -> bool:
    tables = (holder["hooks"] for holder in (agent, *agent["tool_extras"].entries.values()))
    return any(hooks.start <= node.start < hooks.end for hooks in tables)


def _of_webhooks(settings: Node) -> Iterator[_Route]:
    for hook in webhooks(settings) if settings["sharing"]["webhooks"]["enabled"].data is not False else ():
        if host := _host(hook["url"].text):
            yield _Route("members' session events", host, "a webhook", hook["url"].span, None, is_shown=True)


def _host(address: str) -> str:
    """Empty for the member's own machine. A host from a member's variable stands for itself."""
    authority = re.split(r"[/?#\\]", address.strip().partition("://")[2] or address.strip())[0].rpartition("@")[2]
    host = re.sub(r":[^:\]]*\Z", "", authority) if "${" in authority else url_host(f"//{authority}")
    if re.fullmatch(r"localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0", host):
        return ""
    return f"http://{host}" if host and address.strip().lower().startswith("http://") else host
