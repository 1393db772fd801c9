"""SARIF 2.1.0, within what GitHub code scanning accepts. It quotes no source text."""

import re
from typing import Any
from urllib.parse import quote

from teamlint import __version__
from teamlint.engine.registry import all_rules, explanations
from teamlint.engine.results import Offer, Place, Report, Result, Scope
from teamlint.findings import Position
from teamlint.report.details import affected, gaps, location, shown, verdict, worst_first
from teamlint.report.terminal import log_json, log_safe

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {"fail": "error", "warn": "warning", "info": "note"}
# GitHub refuses an upload beyond these.
_MOST_RESULTS = 25_000
_LONGEST_DESCRIPTION = 1024
# A score makes GitHub list the rule's alerts among the security ones.
_SECURITY_SEVERITIES = {"leaked-credential": "9.0"}


def render(report: Report, *, verbose: bool = False) -> str:
    results = worst_first(shown(report, verbose))
    notices = [verdict(report, verbose), *gaps(report.scope)]
    if len(results) > _MOST_RESULTS:
        notices.append(f"Only the worst {_MOST_RESULTS:,} of {len(results):,} findings are listed.")
        del results[_MOST_RESULTS:]
    worst_by_rule = {result.rule: result for result in reversed(results)}
    indexes = {rule: index for index, rule in enumerate(sorted(worst_by_rule))}
    run = {
        "tool": {
            "driver": {
                "name": "teamlint",
                "version": __version__,
                "rules": [_rule(worst_by_rule[id]) for id in indexes],
            }
        },
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": [{"level": "note", "message": {"text": _text(each)}} for each in notices],
            }
        ],
        "results": [_result(result, indexes[result.rule], report.scope) for result in results],
    }
    return log_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(example: Result) -> dict[str, Any]:
    rule = all_rules().get(example.rule)
    if rule:
        summary, level, manual = rule.summary, rule.level, explanations()[rule.id]
        why = " ".join(manual.partition("\n#")[0].split())
    else:  # a house or plugin rule has no page, and its summary is text, not Markdown
        summary, level = example.custom_rule or ("", example.level)
        summary = why = log_safe(summary) or f"The rule {example.rule}."
        manual = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", summary)
    properties: dict[str, Any] = {"tags": rule.categories if rule else [example.check]}
    if example.rule in _SECURITY_SEVERITIES:
        properties["security-severity"] = _SECURITY_SEVERITIES[example.rule]
    return {
        "id": example.rule,
        "shortDescription": {"text": _description(summary)},
        "fullDescription": {"text": _description(why)},
        "help": {"text": why, "markdown": manual},
        "defaultConfiguration": {"level": _LEVELS[level]},
        "properties": properties,
    }


def _result(result: Result, rule_index: int, scope: Scope) -> dict[str, Any]:
    who = affected(result, scope)
    sentences = [_text(f"{result.message}. {who and f'It affects {who}. '}{result.help}".rstrip())]
    related = []
    for id, (place, message) in enumerate(result.related, 1):
        # GitHub shows a related location only if the message links to it.
        sentences.append(f"See [{_text(location(place))}]({id}): {_text(message)}.")
        related.append({"id": id, "message": {"text": _text(message)}, **_location(place)})
    return {
        "ruleId": result.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[result.level],
        "message": {"text": " ".join(sentences)},
        "locations": [_location(result.place)],
        **({"relatedLocations": related} if related else {}),
        # SARIF has no way to rename a file.
        **({"fixes": [_fix(offer)]} if (offer := result.offer) and offer.edits and not offer.renames else {}),
        # `primaryLocationLineHash` is left to GitHub's upload action, which warns of any but its own.
        "partialFingerprints": {"teamlint/v1": result.fingerprint},
    }


def _fix(offer: Offer) -> dict[str, Any]:
    changes: dict[str, dict[str, Any]] = {}
    for place, text in offer.edits:
        where = _location(place)["physicalLocation"]
        change = changes.setdefault(place.path, {"artifactLocation": where["artifactLocation"], "replacements": []})
        change["replacements"].append({"deletedRegion": where["region"], "insertedContent": {"text": text}})
    return {"description": {"text": _text(offer.title)}, "artifactChanges": list(changes.values())}


def _location(place: Place) -> dict[str, Any]:
    # GitHub wants a region even for a whole file.
    start = place.start or Position(1, 1)
    end = place.end or start
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(place.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"},
            "region": {
                "startLine": start.line,
                "startColumn": start.column,
                "endLine": end.line,
                "endColumn": end.column,
            },
        }
    }


def _text(text: str) -> str:
    """In a message, `[a](b)` is a link and `{0}` a placeholder."""
    return re.sub(r"[\\\[\]]", r"\\\g<0>", log_safe(text)).replace("{", "{{").replace("}", "}}")


def _description(text: str) -> str:
    return text if len(text) <= _LONGEST_DESCRIPTION else text[: _LONGEST_DESCRIPTION - 1] + "…"
