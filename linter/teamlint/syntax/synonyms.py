"""Keys that people bring from other formats, such as Claude's, Compose's and GitHub Actions'."""

from collections.abc import Collection

from teamlint.wording import nearest

# Lower case, without `_` and `-`. A word that stands for several keys means the first that fits.
_WORDS_BY_KEY = {
    "transport": ("type", "transporttype"),
    "servers": ("mcpservers", "contextservers", "mcp"),
    "url": ("serverurl", "httpurl", "endpoint", "uri"),
    "headers": ("httpheaders",),
    "args": ("arguments", "argv"),
    "env": ("environment", "envvars"),
    "variables": ("env", "vars", "environment"),
    "command": ("run", "cmd", "script", "exec"),
    "needs": ("dependson", "depends", "dependencies", "deps", "after", "runafter"),
    "workflow": ("uses",),
    "steps": ("jobs", "tasks"),
    "if": ("when", "condition"),
    "for_each": ("matrix", "withitems"),
    "continue_on_failure": ("continueonerror", "allowfailure", "ignoreerrors"),
    "timeout": ("timeoutminutes", "timeoutsec", "timeoutseconds", "timeoutms"),
    "schemaVersion": ("apiversion", "version"),
    "event": ("on", "trigger", "hookeventname"),
    "instructions": ("prompt", "systemprompt", "developerinstructions"),
    "prompt": ("instructions",),
    "agent": ("subagenttype",),
    "tools": ("allowedtools",),
    "id": ("name",),
    "key": ("name",),
    "name": ("id",),
}


def meant_key(written: str, known: Collection[str]) -> str | None:
    """The known key that another format's word, or a typo, stands for."""
    word = written.lower().replace("_", "").replace("-", "")
    synonyms = (key for key, words in _WORDS_BY_KEY.items() if word in words and key in known)
    return next(synonyms, None) or nearest(written, known)
