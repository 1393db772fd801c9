"""Agents whose name, tools or form are not what their author meant, such as a read-only agent that can write."""

import re
from collections.abc import Iterator

from teamlint import kinds
from teamlint.findings import Finding, Note, Span
from teamlint.rules.context import RuleContext
from teamlint.rules.files import (
    INVALID_FRONTMATTER,
    NAME_MISMATCH,
    UNKNOWN_TOOL,
    note_unparsed,
    reported,
)
from teamlint.rules.layout import is_readme
from teamlint.rules.rule import Rule, check
from teamlint.source.store import Entry
from teamlint.syntax.frontmatter import why_missing
from teamlint.syntax.nodes import Node
from teamlint.syntax.schema import validate
from teamlint.team.agents import Agent, render_fault
from teamlint.team.layout import is_copied
from teamlint.wording import correction, listed, quote, suggestion

INVALID_MARKDOWN_AGENT = Rule("invalid-markdown-agent", "fail", "format", "A Markdown agent cannot work as written.")
ALIAS_IN_MARKDOWN_AGENT = Rule(
    "alias-in-markdown-agent", "warn", "models", "A Markdown agent names an alias, which is never resolved."
)
AGENT_REACHES_NO_TOOL = Rule("agent-reaches-no-tool", "warn", "format", "None of the team's tools gets an agent.")
STEP_TOOL_LACKS_AGENT = Rule("step-tool-lacks-agent", "warn", "workflows", "A step's tool does not get its agent.")
EMPTY_TARGETS = Rule("empty-targets", "warn", "format", "An agent's `targets` is an empty list.")
EMPTY_AGENT_TOOLS = Rule("empty-agent-tools", "warn", "safety", "An agent's `tools` is empty, which lifts the limit.")
AGENT_ABORTS_PULL = Rule("agent-aborts-pull", "fail", "format", "teamai's pull stops at an agent.")
PROMPT_READ_AS_FRONTMATTER = Rule(
    "prompt-read-as-frontmatter", "fail", "format", "An agent's `instructions` start with `---`."
)


@check(NAME_MISMATCH)
def names(ctx: RuleContext) -> Iterator[Finding]:
    for item in (*ctx.team.agents, *ctx.team.workflows):
        written = item.node["name"]
        if written.string and written.text.strip() and written.text != item.name:
            holder = "folder" if item.folder else "file"
            help = f"Write {quote(f'name: {item.name}')}, or rename the {holder}."
            yield NAME_MISMATCH.at(
                written.span,
                f"the {item.kind.noun} is named {quote(written.text)}, but its {holder} says {quote(item.name)}",
                correction(help, written.text, item.name, safe=True),
                level="warn" if isinstance(item, Agent) else "fail",
                check="naming" if isinstance(item, Agent) else "workflows",
                review_fails=True,
            )


@check(UNKNOWN_TOOL)
def agent_tools(ctx: RuleContext) -> Iterator[Finding]:
    known = [id for id, tool in ctx.team.tools.items() if tool.takes_agents]
    for agent in ctx.team.agents:
        if agent.is_markdown:
            continue
        effect = "" if any(map(agent.reaches, ctx.team.tools.values())) else ", so the agent reaches nobody"
        written = [(target.text, target.span, effect) for target in agent.node["targets"].strings]
        for id, extras in agent.node["tool_extras"].entries.items():
            written.append((id, extras.key_span, ", so these extras are never used"))
            if id in known and (base := ctx.team.tools[id].extends):
                message = f"{quote(id)} is an instance of {quote(base)}, so these extras are never used"
                help = f"An instance uses the extras of its tool. Write {quote(base)}."
                yield UNKNOWN_TOOL.at(extras.key_span, message, help, level="warn")
        for id, span, consequence in written:
            if id not in known:
                message = f"{quote(id)} is not a tool that takes agents{consequence}"
                help = suggestion(id, known, f"Use one of {listed(known, 'or', None)}.")
                yield UNKNOWN_TOOL.at(span, message, help, level="warn")


_TO_YAML = "Write the agent as YAML, with its text under `instructions`"


@check(INVALID_MARKDOWN_AGENT, ALIAS_IN_MARKDOWN_AGENT, INVALID_FRONTMATTER)
def markdown_agents(ctx: RuleContext) -> Iterator[Finding]:
    for agent in ctx.team.agents:
        if not agent.is_markdown:
            continue
        document = ctx.team.documents[agent.path]
        yield from _check_folder(ctx, agent)
        if agent.node:
            yield from _check_frontmatter(ctx, agent)
        elif not document.faults and not is_readme(agent):
            yield reported(why_missing(agent.path, document.text)._replace(level="warn"), INVALID_FRONTMATTER)
    paths = (agent.path for agent in ctx.team.agents if agent.is_markdown)
    note_unparsed(ctx, paths, "the agent's name, model and read-only claim")


def _check_folder(ctx: RuleContext, agent: Agent) -> Iterator[Finding]:
    for path, entry in ctx.team.tree.below(agent.folder) if agent.folder else ():
        if entry in (Entry.LINK, Entry.SPECIAL) and is_copied(path) and "/." not in path:
            message = f"a {entry.value} in its folder keeps teamai from delivering the agent {quote(agent.name)}"
            yield INVALID_MARKDOWN_AGENT.at(Span(path), message, "Replace it with a regular file.")


def _check_frontmatter(ctx: RuleContext, agent: Agent) -> Iterator[Finding]:
    if is_readme(agent):
        return
    for fault in validate(agent.node, "markdown-agent"):
        yield INVALID_MARKDOWN_AGENT.at(fault.span, fault.message, fault.help, level="warn")
    for key in ("targets", "tool_extras"):
        if key in agent.node:
            message = f"{quote(key)} has no effect in a Markdown agent, which teamai copies as it is"
            yield INVALID_MARKDOWN_AGENT.at(agent.node[key].key_span, message, f"{_TO_YAML}.", level="warn")
    model = agent.node["model"]
    if model.string in ctx.team.aliases.names:
        yield ALIAS_IN_MARKDOWN_AGENT.at(
            model.span,
            f"teamai resolves no alias in a Markdown agent, so tools get {quote(model.text)} as a model name",
            f"{_TO_YAML}, or name a model here.",
            contexts=ctx.labels(ctx.resolver.audience(agent)),
        )


@check(AGENT_REACHES_NO_TOOL)
def unreached_agents(ctx: RuleContext) -> Iterator[Finding]:
    tools = tuple(ctx.team.tools[id] for id in ctx.settings.tools)
    for agent in ctx.team.agents if tools else ():
        if agent.reached(tools) or not _has_sound_targets(ctx, agent) or is_readme(agent):
            continue
        span, cause, help = agent.node["targets"].key_span, "`targets` names none of them", "Add one to `targets`."
        if not any(tool.takes_agents for tool in tools):
            span, cause, help = agent.span, "none of them takes agents", "Write it as a skill."
        elif agent.is_markdown:
            span, cause, help = agent.span, "none of them takes Markdown agents", f"{_TO_YAML}."
        yield AGENT_REACHES_NO_TOOL.at(
            span,
            f"the agent {quote(agent.name)} reaches none of the team's tools "
            f"({listed(ctx.settings.tools, most=4)}), since {cause}",
            help,
            contexts=ctx.labels(ctx.resolver.audience(agent)),
        )


@check(STEP_TOOL_LACKS_AGENT)
def pinned_steps(ctx: RuleContext) -> Iterator[Finding]:
    for workflow in ctx.team.workflows:
        for step in workflow.steps:
            tool, name = ctx.team.tools.get(step.tool or ""), step.agent
            if step.kind != "prompt" or not name or not tool or not tool.runs_steps:
                continue
            lacking = {
                agent: both
                for agent, who in ctx.resolver.resolve(kinds.AGENT, name).receivers.items()
                if isinstance(agent, Agent) and not agent.reaches(tool) and _has_sound_targets(ctx, agent)
                if (both := who & ctx.resolver.audience(workflow))
            }
            if lacking:
                is_markdown = any(agent.is_markdown for agent in lacking)
                advice = _TO_YAML if is_markdown else f"Add {quote(tool.id)} to the agent's `targets`"
                yield STEP_TOOL_LACKS_AGENT.at(
                    step.node["tool"].span,
                    f"the step runs on {quote(tool.id)}, to which teamai does not deliver its agent {quote(name)}",
                    f"{advice}, or name a tool that gets it.",
                    contexts=ctx.labels(*lacking.values()),
                    related=list(map(_limit, lacking)),
                )


def _limit(agent: Agent) -> Note:
    if agent.is_markdown:
        return Note(agent.span, "only some tools take Markdown agents")
    return Note(agent.node["targets"].key_span, "the agent goes only to these")


def _has_sound_targets(ctx: RuleContext, agent: Agent) -> bool:
    """An empty list, a wrong id and a broken file each have a finding of their own."""
    if agent.is_markdown:
        return True
    targets, tools = agent.node["targets"], ctx.team.tools
    if not ctx.team.documents[agent.path].is_valid or (targets and not targets.items):
        return False
    return all(id.text in tools and tools[id.text].takes_agents for id in targets.items)


@check(EMPTY_TARGETS)
def empty_targets(ctx: RuleContext) -> Iterator[Finding]:
    for agent in ctx.team.agents:
        targets = agent.node["targets"]
        if not agent.is_markdown and targets.type == "list" and not targets.items:
            message = f"`targets` is empty, so no tool gets the agent {quote(agent.name)}"
            yield EMPTY_TARGETS.at(targets.span, message, "List the tools, or remove `targets` to reach them all.")


@check(AGENT_ABORTS_PULL, PROMPT_READ_AS_FRONTMATTER, EMPTY_AGENT_TOOLS)
def rendered_agents(ctx: RuleContext) -> Iterator[Finding]:
    for agent in ctx.team.agents:
        if agent.is_markdown or not ctx.team.documents[agent.path].is_valid:
            continue
        if abort := agent.abort:
            message = f"{abort.message}, so every pull stops here, before the claudemd files, culture and learnings"
            span = abort.span if abort.span.start != abort.span.end else agent.node["tools"].key_span
            yield AGENT_ABORTS_PULL.at(span, message, abort.help, contexts=ctx.labels(ctx.resolver.contexts.everyone))
        elif fault := render_fault(agent, copilot := ctx.team.tools["copilot"]):
            is_used = copilot.id in ctx.settings.tools or "targets" in agent.node
            message = f"{fault.message}, so the pull of a member who has Copilot stops here"
            yield AGENT_ABORTS_PULL.at(fault.span, message, fault.help, level="fail" if is_used else "warn")
        elif header := agent.prompt_header(ctx.team.tools.values()):
            effect = "the agent loses that block" if header.rest else "the agent gets an empty prompt"
            yield PROMPT_READ_AS_FRONTMATTER.at(
                agent.node["instructions"].key_span,
                "teamai takes the `---` that starts `instructions` for frontmatter, "
                + ("and runs it as JavaScript" if header.is_script else f"so on Claude and most tools {effect}"),
                "Remove that line, or put text above it.",
                level="warn" if header.rest and not header.is_script else "fail",
                contexts=ctx.labels(ctx.resolver.audience(agent)),
            )
        if (tools := agent.node["tools"]).type == "list" and not tools.items:
            message = "teamai leaves an empty `tools` out, so the agent may use every tool"
            yield EMPTY_AGENT_TOOLS.at(tools.span, message, "List the tools that it needs, such as `[Read]`.")


READ_ONLY_CAN_WRITE = Rule(
    "read-only-agent-can-write", "warn", "safety", "An agent that calls itself read-only has write or shell tools."
)
READ_ONLY_UNRESTRICTED = Rule(
    "read-only-agent-unrestricted",
    "warn",
    "safety",
    "An agent that calls itself read-only does not limit its tools.",
    strict_only=True,
)

# Lower case, without `_` and `-`.
_WRITERS = frozenset(
    {"write", "edit", "multiedit", "notebookedit", "applypatch", "patch", "writefile", "editfile", "editfiles"}
    | {"writetofile", "replaceinfile", "strreplace", "searchreplace", "createfile", "deletefile", "fswrite"}
)
_SHELLS = frozenset(
    {"bash", "shell", "powershell", "terminal", "exec", "execute", "executebash", "executecommand", "runcommand"}
    | {"runcommands", "runshellcommand", "runterminalcmd", "runinterminal", "*"}
)


@check(READ_ONLY_CAN_WRITE, READ_ONLY_UNRESTRICTED)
def read_only_agents(ctx: RuleContext) -> Iterator[Finding]:
    for agent in ctx.team.agents:
        if not agent.node or not (claim := _claim(ctx, agent)):
            continue
        holders = [agent.node, *(() if agent.is_markdown else agent.node["tool_extras"].entries.values())]
        denied = {name for holder in holders for name, _ in _tools(ctx, holder["disallowedTools"])}
        granted = [tool for holder in holders for tool in _tools(ctx, holder["tools"])]
        if risky := {name: span for name, span in reversed(granted) if name not in denied and _can_write(name)}:
            names = list(reversed(risky))
            shell = " or allow single commands, as in `Bash(git diff:*)`," if _key(names[0]) in _SHELLS else ""
            yield READ_ONLY_CAN_WRITE.at(
                risky[names[0]],
                f"the agent {quote(agent.name)} calls itself read-only, but can change files with {listed(names)}",
                f"Remove {'them' if names[1:] else 'it'},{shell} or drop the claim.",
                related=[Note(claim, "the claim")],
            )
        elif not any(map(_restricts, holders)):
            message = f"the agent {quote(agent.name)} calls itself read-only, but lists no `tools`, so it gets all"
            yield READ_ONLY_UNRESTRICTED.at(claim, message, "Add `tools: [Read, Grep, Glob]`.")


def _claim(ctx: RuleContext, agent: Agent) -> Span | None:
    description, instructions = agent.node["description"], agent.node["instructions"]
    recall = ctx.scanner.clean.recall
    if recall(_claim_in_description, description.text):
        return description.span
    if re.search(r"(?i)(?:\A|[-_])read[-_]?only(?:\Z|[-_])", agent.name):
        return agent.node["name"].span if agent.node["name"] else agent.span
    if not agent.is_markdown:
        return instructions.key_span if recall(_claim_in_prompt, instructions.text) else None
    document = ctx.team.documents[agent.path]
    found = recall(_claim_in_prompt, document.body)
    return Span(agent.path, *(document.body_start + at for at in found)) if found else None


def _claim_in_description(text: str) -> tuple[int, int] | None:
    return find_claim(" ".join(text.split()), is_description=True)


def _claim_in_prompt(text: str) -> tuple[int, int] | None:
    return find_claim(text, is_description=False)


def _tools(ctx: RuleContext, tools: Node) -> Iterator[tuple[str, Span]]:
    """From a list, a text with commas, or a mapping of switches. A tool limited to some arguments keeps them."""
    yield from ((name, switch.key_span) for name, switch in tools.entries.items() if switch.data is True)
    for node in [tools] if tools.string else tools.strings:
        source = ctx.team.documents[node.path].text
        is_verbatim = source[node.start : node.end].strip("'\"") == node.text
        for name in re.finditer(r"[^\s,()]++(?:\([^()]*+\))?", node.text):
            start = node.start + bool(node.style) + name.start()
            yield name[0], Span(node.path, start, start + len(name[0])) if is_verbatim else node.span


def _key(name: str) -> str:
    return name.removesuffix("(*)").lower().replace("_", "").replace("-", "")


def _can_write(name: str) -> bool:
    return _key(name) in _WRITERS or _key(name) in _SHELLS


def _restricts(holder: Node) -> bool:
    if holder["readonly"].data is True or holder["sandbox_mode"].text == "read-only":
        return True
    return holder["permissionMode"].text == "plan" or any(
        holder[key].data is not None for key in ("tools", "disallowedTools", "permission")
    )


_READ_ONLY = r"read[- ]?only\b"
_WORKER = (
    r"(?:(?:sub-?)?agent|assistant|reviewer|auditor|analy(?:st|[sz]er)|explorer|critic|researcher|inspector"
    r"|investigator|advis[oe]r|planner|specialist|scout|checker|helper)\b"
)
_WORK = r"(?:reviews?|audits?|analysis|exploration|research|inspection|investigation|planning)\b"
_LOOKS = r"(?:audit|review|analy[sz]e|explore|inspect|investigate|research|search|scan|examine|check)(?:e?s)?\b"
_SOME_WORDS = r",?(?: [\w-]++){0,2}? "
# As in "a fast, strictly read-only critic". A verb or a preposition here would make the critic someone else.
_ADJECTIVES = (
    r"(?:(?!(?:an?|the|not|non|by|to|of|for|from|with|via|after|before|and|or|call|use|ask|run|spawn|launch|invoke)\b"
    r"|\w++(?<=[^su]s)\b)[\w-]++,? ){0,3}"
)
_OPENING = r"(?:\A[\s*#>-]*+|[(\[:;—] ?| - )"
_IS = r"(?:you are|you're|(?:it|this|this (?:sub-?)?agent) is|acts as|use (?:it )?as)"
_IN_MODE = rf"in (?:an? )?(?:strict(?:ly)? )?\**{_READ_ONLY}\** (?:mode|manner|fashion)"
_IN_DESCRIPTION = (
    rf"(?i)(?:\A\s*+|[(\[:;,—] ?|\b{_IS} |\A\s*+{_LOOKS}[^,;]{{0,80}}? and is "
    rf"|\A\s*+(?:an? )?{_ADJECTIVES}{_WORKER} (?:that|which|who) is )"
    rf"(?:strictly )?{_READ_ONLY}(?: mode| access)?(?= ?[.,:;)\]—]| -|\s*\Z)"
    rf"|{_OPENING}(?:{_IS} |use (?=this ))?(?:an? |this )?{_ADJECTIVES}{_READ_ONLY}{_SOME_WORDS}(?:{_WORKER}|{_WORK})"
    rf"|\A\s*+the {_READ_ONLY}{_SOME_WORDS}{_WORKER}(?= (?:for|of|that)\b|[.,:;]|\s*\Z)"
    rf"|(?:\A\s*+(?:performs|does|runs|provides|conducts|use (?:it |this agent )?for)|{_WORKER} for) (?:an? )?"
    rf"{_ADJECTIVES}{_READ_ONLY}{_SOME_WORDS}{_WORK}(?! {_WORKER})"
    rf"|\A\s*+(?:{_LOOKS}[^,;]{{0,80}}?|(?:it |this agent )?(?:operates|works|runs)) {_IN_MODE}"
    r"|\b(?:never|do(?:es)? not|must not|cannot) (?:modif(?:y|ies)|edits?|writes?|changes?)(?: or \w++)? "
    r"(?:any )?(?:files?|code|anything)(?=[.;,)]|\s*\Z)"
)
_IN_INSTRUCTIONS = (
    rf"(?i)\b(?:you are|you're|this (?:sub-?)?agent is) (?:an? )?(?:strictly )?\**{_READ_ONLY}"
    rf"|\b(?:you are|you're|you|this agent(?: is)?)(?: (?:operat|work|run)\w*+)? {_IN_MODE}"
    rf"|\byou have (?:only |strictly )?\**{_READ_ONLY}\** (?:access|permissions?)"
    r"(?: to (?:the |this )?(?:code(?:base)?|repo(?:sitory)?|files|file ?system|project|workspace))?(?=[.,;:!]|\s*\Z)"
    # A banner. A plain heading may only introduce one mode of several.
    r"|\A\W*+(?:(?:critical|important|note|warning)\W++)?(?-i:READ[- ]ONLY(?: MODE| AGENT)?)(?=\W*+\Z| ?[-—:] )"
)

_CHINESE_WORKER = r"(?: ?agent|代理|智能体|助手|专家|员|师|者)"
_CHINESE_WORK = r"(?:审查|评审|审计|分析|探索|调研|检查)"
_CHINESE_IN_DESCRIPTION = (
    r"(?i)(?:\A|[（(，；：【])只读(?:模式)?(?=[）)，。；：、】,.]|\s*\Z)"
    rf"|(?:\A|[（(，；：【])(?:[你这]?是|作为)?(?:一[个名位])?(?:严格|纯|[^\W的]{{1,8}}的)?只读(?!取)"
    rf"\w{{0,8}}?{_CHINESE_WORKER}(?!\w)"
    rf"|(?:\A|[（(，；：【])(?:负责|用于|进行|执行|只做|仅做|以|在)?只读(?!取)\w{{0,6}}?{_CHINESE_WORK}"
    rf"(?!子?{_CHINESE_WORKER})"
    r"|(?:不会?|绝不|从不|禁止)(?:修改|改动|写入)(?:任何)?(?:文件|代码)(?=[）)，。；,.]|\s*\Z)"
)
_CHINESE_IN_INSTRUCTIONS = (
    r"你是(?:一[个名位])?(?:严格)?只读(?!取)|你(?:处于|工作在|运行在)只读模式|你只有只读权限(?!\w)"
)

# What limits a claim to a part of the agent's work.
_CONDITION = (
    r"(?i)\A\W*+(?:when|if|while|during|until|unless|first|at first|initially|by default"
    r"|in (?!read)(?:the )?[\w-]++ (?:mode|phase|stage))\b"
    r"|\A\W*+(?:如果|若|当(?!前)|首?先|在(?!只读)\w{1,8}(?:模式|阶段))"
)
_LIMIT = (
    r"(?i)\A\**(?: mode)? (?:when|if|while|during|until|unless|at first|by default|in \w++ (?:mode|phase))\b"
    r"|\b(?:afterwards?|then|later|otherwise)\b,?(?: \w++){0,2}? (?:edit|writ|fix|appl|implement|modif)"
    r"|(?:再|然后|之后)\w{0,4}?(?:修改|修复|实现|编辑)"
)
_SENTENCE_END = r"[\n。！？]|[.!?](?=\s)"
_REACH = 200


def find_claim(text: str, *, is_description: bool) -> tuple[int, int] | None:
    """Instructions speak of much else, so fewer wordings count there."""
    english = _IN_DESCRIPTION if is_description else _IN_INSTRUCTIONS
    chinese = _CHINESE_IN_DESCRIPTION if is_description else _CHINESE_IN_INSTRUCTIONS
    # The patterns take milliseconds to compile, and few agents need them.
    clues = rf"{_READ_ONLY}|只读"
    if is_description:
        clues += r"|(?:never|not) (?:modif|edit|writ|chang)|修改|改动|写入"
    for clue, start, sentence in _sentences(text, f"(?i){clues}"):
        found = re.search(english if clue.isascii() else chinese, sentence)
        if found and not re.search(_CONDITION, sentence) and not re.search(_LIMIT, sentence[found.end() :]):
            return start + found.start(), start + found.end()
    return None


def _sentences(text: str, clues: str) -> Iterator[tuple[str, int, str]]:
    """Each clue, with the start and the text of the sentence around it."""
    for clue in re.finditer(clues, text):
        before = re.split(_SENTENCE_END, text[max(0, clue.start() - _REACH) : clue.start()])[-1].lstrip()
        after = re.split(_SENTENCE_END, text[clue.start() : clue.end() + _REACH], maxsplit=1)[0]
        yield clue[0], clue.start() - len(before), before + after
