"""What each AI tool reads in an agent's file and in a hook's matcher, by its vendor's documentation, SDK or source.

No table is complete, since vendors keep adding to them. A name that one lacks is not wrong for that alone.
"""

from collections.abc import Collection, Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from teamlint.syntax.nodes import NodeType
from teamlint.team.tools import Tool


class Setting(NamedTuple):
    """What one key takes."""

    types: tuple[NodeType, ...] = ()  # empty for any
    words: tuple[str, ...] = ()  # the texts that are known to work
    others: Literal["refused", "unknown", "allowed"] = "unknown"  # the texts that are no near miss of those
    any_case: bool = False
    lists_tools: bool = False
    keys: Collection[str] = ()  # the known ones of a mapping
    each: "Setting | None" = None  # what every value of a mapping takes


class Vendor(NamedTuple):
    name: str
    settings: Mapping[str, Setting]
    tools: tuple[str, ...] = ()
    tools_in_any_case: bool = False
    is_strict: bool = False  # it surely takes no `"true"` for a switch and no `"3"` for a number
    regex: Literal["JavaScript", "Rust"] | None = None  # the dialect of its matchers
    matched: Mapping[str, tuple[str, ...]] = MappingProxyType({})  # what a matcher is tried on, by event
    models: tuple[str, ...] = ()  # its short names for models
    foreign_models: str = ""  # a pattern for the start of the names that only a gateway can serve it
    gateway_variables: str = ""  # a pattern
    gateway_keys: tuple[str, ...] = ()  # in an agent's file
    protocols: tuple[str, ...] = ()  # those of a model profile that it speaks


COMMON_EVENTS = ("SessionStart", "SessionEnd", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop")
EVENTS = (
    *COMMON_EVENTS,
    *("PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied", "Notification", "Setup"),
    *("StopFailure", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "UserPromptExpansion"),
    *("TeammateIdle", "TaskCreated", "TaskCompleted", "ConfigChange", "CwdChanged", "FileChanged"),
    *("WorktreeCreate", "WorktreeRemove", "InstructionsLoaded", "Elicitation", "ElicitationResult"),
    *("Interrupt", "PreModelSwitch", "PostModelSwitch", "DirectoryAdded", "MessageDisplay", "PreSkillShellCommand"),
)
TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest", "PermissionDenied")
# These ignore a matcher, but for `FileChanged`, which takes it for file names.
EVENTS_WITHOUT_PATTERN = (
    *("UserPromptSubmit", "PostToolBatch", "Stop", "TeammateIdle", "TaskCreated", "TaskCompleted"),
    *("WorktreeCreate", "WorktreeRemove", "MessageDisplay", "CwdChanged", "FileChanged"),
)

_ANY, _TEXT, _NUMBER, _SWITCH = Setting(), Setting(("string",)), Setting(("number",)), Setting(("boolean",))
_LIST, _MAPPING = Setting(("list",)), Setting(("mapping",))
_TOOLS = Setting(("list", "string"), lists_tools=True)
_COMMON = {"name": _TEXT, "description": _TEXT, "model": _TEXT}


def _one_of(*words: str) -> Setting:
    return Setting(("string",), words)


_LEVELS = ("low", "medium", "high", "xhigh", "max")
_EFFORT = Setting(("string", "number"), _LEVELS, any_case=True)
_MODES = ("default", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "plan")
_AS_CLAUDE = {
    **_COMMON,
    **dict.fromkeys(("tools", "disallowedTools"), _TOOLS),
    **dict.fromkeys(("skills", "mcpServers", "color"), _ANY),
    "effort": _EFFORT,
    "maxTurns": _NUMBER,
    "background": _SWITCH,
    "initialPrompt": _TEXT,
    "memory": _one_of("user", "project", "local"),
}
_CORE_TOOLS = ("Read", "Write", "Edit", "Bash", "Glob", "Grep", "WebFetch", "WebSearch")
_SHARED_TOOLS = (
    *_CORE_TOOLS,
    *("Agent", "AskUserQuestion", "CronCreate", "CronDelete", "CronList", "EnterPlanMode", "EnterWorktree"),
    *("ExitPlanMode", "LSP", "MultiEdit", "ToolSearch"),
)
_CLAUDE_TOOLS = (
    *_SHARED_TOOLS,
    *("Artifact", "EndConversation", "ExitWorktree", "ListAgents", "ListMcpResourcesTool", "Monitor", "NotebookEdit"),
    *("PowerShell", "PushNotification", "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings", "ScheduleWakeup"),
    *("SendMessage", "SendUserFile", "ShareOnboardingGuide", "Skill", "TaskCreate", "TaskGet", "TaskList"),
    *("TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite", "WaitForMcpServers", "Workflow"),
    *("Task", "LS", "NotebookRead"),  # older names, which are no typos
)
_CLAUDE = Vendor(
    "Claude Code",
    {
        **_AS_CLAUDE,
        "permissionMode": _one_of(*_MODES, "manual"),
        "isolation": _one_of("worktree"),
        "hooks": Setting(("mapping",), keys=EVENTS),
        "omitClaudeMd": _SWITCH,
        "autoCompactWindow": _ANY,
    },
    _CLAUDE_TOOLS,
    regex="JavaScript",
    matched={
        **dict.fromkeys(TOOL_EVENTS, _CLAUDE_TOOLS),
        **dict.fromkeys(("PreCompact", "PostCompact"), ("manual", "auto")),
        "SessionStart": ("startup", "resume", "clear", "compact", "fork"),
        "SessionEnd": ("clear", "resume", "logout", "prompt_input_exit", "other"),
        "Notification": ("permission_prompt", "idle_prompt", "auth_success", "elicitation_dialog"),
    },
    models=("opus", "sonnet", "haiku", "fable", "opusplan", "inherit", "default"),
    foreign_models=r"gpt-?[0-9]|chatgpt-|codex-|o[134](?:-|\Z)|gemini-",
    gateway_variables=r"ANTHROPIC_\w*BASE_URL",
    protocols=("anthropic",),
)

_CODEX_EFFORT = _one_of("none", "minimal", *_LEVELS, "ultra", "persistent")
_CODEX = Vendor(
    "Codex",
    {
        **_COMMON,
        **dict.fromkeys(("developer_instructions", "model_provider", "model_instructions_file", "profile"), _TEXT),
        **dict.fromkeys(("model_reasoning_effort", "plan_mode_reasoning_effort"), _CODEX_EFFORT),
        **dict.fromkeys(("model_context_window", "model_auto_compact_token_limit", "tool_output_token_limit"), _NUMBER),
        **dict.fromkeys(("mcp_servers", "model_providers", "profiles", "permissions", "features", "hooks"), _MAPPING),
        **dict.fromkeys(("tools", "skills", "sandbox_workspace_write", "shell_environment_policy"), _MAPPING),
        **dict.fromkeys(("model_verbosity", "personality", "service_tier", "openai_base_url"), _TEXT),
        "nickname_candidates": _LIST,
        "sandbox_mode": Setting(("string",), ("read-only", "workspace-write", "danger-full-access"), "refused"),
        "approval_policy": Setting(("string", "mapping"), ("never", "on-request", "on-failure", "untrusted")),
        "model_reasoning_summary": _one_of("auto", "concise", "detailed", "none"),
        "web_search": _one_of("disabled", "cached", "indexed", "live"),
    },
    is_strict=True,
    regex="Rust",
    foreign_models=r"claude-|(?:opus|opusplan|sonnet|haiku|fable)\b|gemini-",
    gateway_variables="OPENAI_BASE_URL",
    gateway_keys=("model_provider", "openai_base_url", "profile"),
    protocols=("openai-responses", "openai-chat-completions"),
)

_OPENCODE_TOOLS = (
    *("read", "write", "edit", "glob", "grep", "list", "bash", "task", "skill", "lsp", "question", "webfetch"),
    *("websearch", "todowrite", "external_directory", "doom_loop"),
)
_ACTION = Setting(("string",), ("ask", "allow", "deny"), "refused")
_ACTIONS = _ACTION._replace(types=("string", "mapping"), each=_ACTION)
_OPENCODE = Vendor(
    "OpenCode",
    {
        **_COMMON,
        **dict.fromkeys(("temperature", "top_p", "steps", "maxSteps"), _NUMBER),
        **dict.fromkeys(("disable", "hidden"), _SWITCH),
        **dict.fromkeys(("prompt", "color"), _TEXT),
        # The keys of its next format, and options that it passes on to a provider.
        **dict.fromkeys(("permissions", "disabled", "top_k", "topK", "topP"), _ANY),
        "options": _MAPPING,
        "mode": Setting(("string",), ("subagent", "primary", "all"), "refused"),
        "variant": Setting(("string",), _LEVELS, "allowed", any_case=True),
        "tools": Setting(("mapping",), keys=_OPENCODE_TOOLS, each=_SWITCH),
        "permission": _ACTIONS._replace(keys=_OPENCODE_TOOLS, each=_ACTIONS),
    },
    is_strict=True,
)

_CODEBUDDY_TOOLS = (*_SHARED_TOOLS, "DeferExecuteTool", "ImageEdit", "ImageGen", "LeaveWorktree")
_CODEBUDDY = Vendor(
    "CodeBuddy",
    {
        **_AS_CLAUDE,
        "permissionMode": _one_of("default", "acceptEdits", "bypassPermissions", "plan", "ignore"),
        "effort": _EFFORT._replace(words=("minimal", *_LEVELS)),
    },
    _CODEBUDDY_TOOLS,
    matched=dict.fromkeys(TOOL_EVENTS, _CODEBUDDY_TOOLS),
)

_QODER = Vendor(
    "Qoder",
    {
        **_AS_CLAUDE,
        "permissionMode": _one_of(*_MODES, "yolo"),
        "effort": _EFFORT._replace(words=("low", "medium", "high", "max")),
        "isolation": _one_of("worktree"),
    },
    (*_CORE_TOOLS, "Shell"),
)

_CURSOR = Vendor("Cursor", {**_COMMON, "readonly": _SWITCH, "is_background": _SWITCH})

_COPILOT = Vendor(
    "Copilot",
    {
        **_COMMON,
        **dict.fromkeys(("disable-model-invocation", "user-invocable", "infer"), _SWITCH),
        **dict.fromkeys(("model", "mcp-servers", "metadata", "argument-hint", "handoffs"), _ANY),
        "tools": _TOOLS,
        "target": _one_of("vscode", "github-copilot"),
    },
    (
        *("execute", "shell", "bash", "powershell", "read", "notebookread", "edit", "multiedit", "write"),
        *("notebookedit", "search", "grep", "glob", "agent", "custom-agent", "task", "web", "websearch", "webfetch"),
        *("todo", "todos", "todowrite"),
    ),
    tools_in_any_case=True,
)

_KIRO = Vendor(
    "Kiro",
    {
        **_COMMON,
        **dict.fromkeys(("tools", "allowedTools", "resources", "mcpServers", "hooks"), _ANY),
        **dict.fromkeys(("toolAliases", "toolsSettings"), _MAPPING),
        "prompt": _TEXT,
        "useLegacyMcpJson": _SWITCH,
    },
)

VENDORS = {
    "claude": _CLAUDE,
    "codex": _CODEX,
    "opencode": _OPENCODE,
    "codebuddy": _CODEBUDDY,
    "qoder": _QODER,
    "cursor": _CURSOR,
    "copilot": _COPILOT,
    "kiro": _KIRO,
}


def vendor_of(tool: Tool) -> Vendor | None:
    """The table of the tool, or of the one that it is a build or an instance of."""
    return VENDORS.get(tool.alias_fallback or tool.base)
