"""Holding a judge's figures against the team's thresholds."""

from collections.abc import Mapping

from teamlint.scoring.store.json import Json, present


def gates(metrics: Json, thresholds: Mapping[str, float]) -> list[Json]:
    """One for each threshold, and for `min-recall` one for each label. What is not defined is not met."""
    accuracy = metrics["accuracy"]
    values = {
        "min-cases": accuracy["total"],
        "min-accuracy": accuracy["rate"],
        "min-accuracy-low": accuracy["interval"] and accuracy["interval"][0],
        "min-within-one": metrics["withinOne"]["rate"],
        "min-kappa": metrics["kappa"],
        "max-false-pass-rate": metrics["falsePass"]["rate"],
        "max-false-fail-rate": metrics["falseFail"]["rate"],
        "max-calibration-error": metrics["calibrationError"],
        "max-errored-rate": metrics["errored"]["rate"],
    }
    found = []
    for name, limit in thresholds.items():
        if name == "min-recall":
            found += [_gate(name, limit, recall["rate"], label) for label, recall in metrics["recall"].items()]
        else:
            found.append(_gate(name, limit, values[name]))
    return found


def _gate(name: str, limit: float, value: float | None, label: str | None = None) -> Json:
    is_met = value is not None and (value >= limit if name.startswith("min-") else value <= limit)
    return present(threshold=name, label=label) | {"limit": limit, "value": value, "met": is_met}
