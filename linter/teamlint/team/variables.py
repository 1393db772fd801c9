"""The names of env variables: which a shell accepts, and which teamai keeps for itself."""

import re

_ZSH_HOOKS = ("CHPWD", "PRECMD", "PREEXEC", "PERIODIC", "ZSHADDHISTORY", "ZSHEXIT", "ZSH_DIRECTORY_NAME")
_RESERVED = frozenset(
    (
        *("BASH_ENV", "ENV", "ZDOTDIR", "HOME", "PWD", "PROMPT_COMMAND", "BASH_VERSION", "BASH_VERSINFO"),
        *("ZSH_VERSION", "PIPESTATUS", "IFS", "SHELLOPTS", "BASHOPTS", "UID", "EUID", "PPID"),
        *(f"{hook}_FUNCTIONS" for hook in _ZSH_HOOKS),
        *(f"TEAMAI_{folder}_DIR" for folder in ("WORKFLOW", "HOOK", "RULE", "AGENT", "MCP")),
    )
)


def is_shell_name(key: str) -> bool:
    return key.isascii() and key.isidentifier()


def is_reserved(key: str) -> bool:
    name = key.upper()
    if name.startswith("TEAMAI_ENV_SH_"):
        return re.fullmatch("TEAMAI_ENV_SH_[0-9A-F]{64}", name) is not None
    return name in _RESERVED or name.startswith("__TEAMAI_")


def references(text: str) -> list[str]:
    """The names in each `${NAME}`, the one form that teamai expands."""
    return re.findall(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}", text) if "${" in text else []
