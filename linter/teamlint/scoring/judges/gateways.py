"""Whether the user has pointed a vendor's judge at a gateway or a local server, which may have anyone's models."""

from contextlib import suppress
from urllib.parse import urlsplit

from teamlint.scoring.errors import JudgeFailure
from teamlint.scoring.judges.cli.launcher import own_account
from teamlint.scoring.judges.tools import VENDORS, claude, codex
from teamlint.scoring.store.json import string_at
from teamlint.team.tools import model_family


def has_gateway(tool: str) -> bool:
    """For an API judge, or the CLI of one of their vendors. Settings that cannot be read name none."""
    maker = model_family(None, tool)
    vendor, account = VENDORS[maker or tool], own_account()
    with suppress(JudgeFailure, ValueError):
        if maker == "anthropic":
            account = claude.with_settings(account, claude.settings_of(tool, account))
        settings = codex.settings_of(tool, account) if maker == "openai" else {}
        if string_at(settings, "model_provider") not in ("", "openai"):
            return True
        base = string_at(settings, "openai_base_url") or account.variables.get(vendor.base_variable, "").strip()
        return bool(base) and not f".{urlsplit(base).hostname}".endswith(f".{urlsplit(vendor.default_base).hostname}")
    return False
