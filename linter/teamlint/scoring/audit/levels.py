"""How much the trail keeps. The user chooses that, and a team repo has no say."""

from teamlint.member.files import LocalFile, shown
from teamlint.scoring.environment import own_variables
from teamlint.scoring.errors import ScoringError
from teamlint.scoring.store.json import Json
from teamlint.wording import listed, near_miss, quote

COUNTS, METADATA, PAYLOADS = LEVELS = ("counts", "metadata", "payloads")

_VARIABLE = "TEAMLINT_AUDIT_LEVEL"
_KEY = "audit-level"


def chosen_level() -> str:
    """Raises `audit_level_invalid`, since a guess could keep more than the user wants, or less."""
    if level := own_variables().get(_VARIABLE):
        return _known(level, _VARIABLE)
    from platformdirs import user_config_path

    file = LocalFile(user_config_path("teamlint", appauthor=False) / "config.yaml")
    if not file.exists:
        return METADATA
    document, path = file.documents.yaml(file.name, "config"), quote(shown(file.path))
    if not document.is_valid or document.root.type not in ("mapping", "null", "missing"):
        cause = f"{path} cannot be read as a YAML mapping, so the audit level is not known."
        raise ScoringError("audit_level_invalid", f"{cause} Mend the file, or set {_VARIABLE}.")
    node = document.root[_KEY]
    if not node and (mistyped := near_miss(_KEY, document.root.entries)):
        raise ScoringError("audit_level_invalid", f"{path} has the key {quote(mistyped)}. Did you mean {quote(_KEY)}?")
    return _known(node.text, f"{quote(_KEY)} in {path}") if node else METADATA


def kept_at(level: str, metadata: Json, payload: Json | None) -> Json:
    """The part of an event that a record of this level holds, redacted."""
    from teamlint.scoring.redaction import redact_value, redactor

    kept = {"counts": _counts(metadata)} if level == COUNTS else {"metadata": metadata}
    if level == PAYLOADS and payload is not None:
        kept["payload"] = payload
    redact = redactor(None)
    return {name: redact_value(part, redact) for name, part in kept.items()}


def _known(level: str, source: str) -> str:
    if level not in LEVELS:
        given = quote(level) if level else "no text"
        raise ScoringError(
            "audit_level_invalid", f"{source} is {given}, not an audit level. Use {listed(LEVELS, 'or')}."
        )
    return level


def _counts(metadata: Json) -> Json:
    """Its numbers, and the lengths of its lists."""
    counts: Json = {}
    for key, value in metadata.items():
        if type(value) in (int, float):
            counts[key] = value
        elif isinstance(value, list | tuple):
            counts[key] = len(value)
        elif isinstance(value, dict) and (inner := _counts(value)):
            counts[key] = inner
    return counts
