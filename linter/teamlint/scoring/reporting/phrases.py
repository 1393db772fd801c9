"""The report's figures in words, the same in the terminal and on the page."""

from teamlint.scoring.labels.label import Session
from teamlint.scoring.runs.model import Subject
from teamlint.scoring.store.json import Json
from teamlint.wording import counted

FEW = 10  # below this many verdicts, even a perfect record fits a true rate under 72%
_MANY = 1000  # from here on, an interval is narrow enough to need a decimal
_HASH_LENGTH, _COMMIT_LENGTH = 8, 12


def percent(rate: float | None, total: int = 0) -> str:
    """A rate as a percentage, which rounding never makes all or nothing."""
    if rate is None:
        return "–"
    places = int(total >= _MANY)
    margin = 10**-places
    if 0 < rate * 100 < margin:
        return f"<{margin}%"
    if 100 - margin < rate * 100 < 100:
        return f">{100 - margin}%"
    return f"{rate:.{0 if rate in (0, 1) else places}%}"


def rate(row: Json) -> str:
    return percent(row["rate"], row["total"])


def between(ends: list[float], total: int = 0) -> str:
    places = int(total >= _MANY)
    return f"{ends[0] * 100:.{places}f}–{ends[1]:.{places}%}"


def interval(row: Json) -> str:
    return between(row["interval"], row["total"]) if row["interval"] else "–"


def is_few(row: Json) -> bool:
    return bool(0 < row["total"] < FEW)


def number(value: float) -> str:
    if value >= 1e15 or 0 < value < 0.01:
        return f"{value:.3g}"
    return f"{value:,.0f}" if value == int(value) else f"{value:,.2f}"


def version(row: Json) -> str:
    return str(row["sourceHash"][:_HASH_LENGTH])


def step(row: Json) -> str:
    return row["step"] or "(sessions)"


def judge(row: Json) -> str:
    return f"{row['model']} ({row['tool']})" if row["model"] else f"{row['tool']} (default model)"


def period_name(start: str, period: str) -> str:
    return start[:7] if period == "month" else start


def costs(row: Json) -> str:
    return ", ".join(f"{number(cost['amount'])} {cost['unit']}" for cost in row["costs"]) or "–"


def tokens(row: Json, key: str) -> str:
    """A count of tokens, or a dash: unknown is not zero."""
    return number(row[key]) if row["callsWithTokens"] else "–"


def unreported_spend(spend: Json) -> str:
    """A note of the calls that gave no tokens or no cost. Empty when every call gave both."""
    calls = spend["calls"]
    reported = {"tokens": spend["callsWithTokens"], "a cost": sum(cost["calls"] for cost in spend["costs"])}
    return " ".join(
        f"Only {count:,} of {calls:,} calls reported {what}." if count else f"No call reported {what}."
        for what, count in reported.items()
        if count < calls
    )


def subject(entry: Json) -> str:
    about = entry["subject"]
    if entry["source"] == "session":
        return str(Session(about["platform"], about["sessionId"]))
    return str(Subject.of(about))


def origin(entry: Json) -> str:
    """Where the work was done. Empty when this machine does not know."""
    known = {
        "workflow": entry["workflow"],
        "branch": entry["branch"],
        "commit": (entry["commit"] or "")[:_COMMIT_LENGTH],
    }
    return ", ".join(f"{name} {value}" for name, value in known.items() if value)


def labelled_by(entry: Json) -> str:
    return "hand" if entry["byHand"] else f"the {entry['stage']} stage" if entry["stage"] else judge(entry)


def said(entry: Json) -> str:
    return f"{labelled_by(entry)} said {entry['label']} ({'passed' if entry['passed'] else 'not passed'})"


def has_reasoning(report: Json) -> bool:
    return any("reasoning" in entry for key in ("failing", "disagreements") for entry in report[key]["labels"])


def span(report: Json) -> str:
    first, last = report["span"]["from"], report["span"]["to"]
    return str(first) if first == last else f"{first} to {last}"


def filters(report: Json) -> str:
    """A sentence on the report's filters. Empty when there are none."""
    scorers, since = report["filters"]["scorers"], report["filters"]["since"]
    parts = [", ".join(scorers), since and f"since {moment(since).removesuffix(' 00:00')} UTC"]
    return f"Only {', '.join(filter(None, parts))}." if any(parts) else ""


def moment(stamp: str) -> str:
    return stamp[:16].replace("T", " ")


def sources(report: Json) -> str:
    read = report["sources"]
    published, local = read["published"], f"Read {counted(read['local']['labels'], 'label')} on this machine"
    if published["status"] == "unread":
        return f"{local}, and none of the team's."
    members = f" by {counted(published['members'], 'member')}" if published["members"] else ""
    age = "fetched for this report" if published["status"] == "fetched" else "as last fetched"
    both = f" Counted once: {read['inBoth']:,} in both." if read["inBoth"] else ""
    return f"{local} and {published['labels']:,} published{members} ({age}).{both}"


def why_empty(report: Json) -> str:
    read = report["sources"]
    if read["local"]["labels"] or read["published"]["labels"]:
        return "No label matches the filters."
    return "No labels were found."
