"""The judges. Each has one module here, which holds all of its facts."""

from teamlint.scoring.judges.cli.profile import Profile
from teamlint.scoring.judges.tools import anthropic, claude, codebuddy, codex, openai, opencode
from teamlint.team.tools import TOOLS

PROFILES = {
    "claude": claude.PROFILE,
    "codebuddy": codebuddy.PROFILE,
    "codex": codex.PROFILE,
    "opencode": opencode.PROFILE,
}
VENDORS = {"anthropic": anthropic.VENDOR, "openai": openai.VENDOR}


def profile_of(tool: str) -> Profile:
    """The profile of a CLI judge. A variant such as `tclaude` shares that of the tool it derives from."""
    return PROFILES[TOOLS[tool].alias_fallback or tool]
