"""What judging has cost: `{inputTokens?, outputTokens?, cost?: {amount, unit}}`."""

import sys

from teamlint.scoring.store.json import Json

TOKENS = ("inputTokens", "outputTokens")


def added(earlier: Json | None, more: Json | None) -> Json | None:
    """A cost in another unit replaces the earlier one. Keys that the protocol lacks are dropped."""
    parts = [each for each in (earlier, more) if each]
    total: Json = {key: _sum(parts, key) for key in TOKENS if any(key in each for each in parts)}
    if costs := [each["cost"] for each in parts if "cost" in each]:
        unit = costs[-1]["unit"]
        total["cost"] = {"amount": _sum([cost for cost in costs if cost["unit"] == unit], "amount"), "unit": unit}
    return total or None


def tokens(usage: Json | None) -> int:
    return int(sum((usage or {}).get(key, 0) for key in TOKENS))


def _sum(parts: list[Json], key: str) -> float:
    # JSON has no infinity.
    total: float = sum(each.get(key, 0) for each in parts)
    return min(total, sys.float_info.max)
