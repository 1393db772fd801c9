"""Work that a judge could not finish, remembered so that it does not keep the rest waiting."""

from typing import NamedTuple

from teamlint.scoring.errors import ScoringError
from teamlint.scoring.leases.attempts import EntryRequest
from teamlint.scoring.leases.entries import requested_at
from teamlint.scoring.store import clock
from teamlint.scoring.store.files import read_json, write_json
from teamlint.scoring.store.home import Home
from teamlint.scoring.store.json import at as value_at
from teamlint.scoring.store.json import string_at


class Setback(NamedTuple):
    error: ScoringError
    is_permanent: bool  # the work is set aside, where otherwise it only goes last


def note(home: Home, entry: str, way: str, setback: Setback) -> None:
    """`way` stands for the judge and its settings. Tried another way, the work is as good as new."""
    error, is_permanent = setback
    record = {"way": way, "code": error.code, "message": str(error), "permanent": is_permanent}
    write_json(home.path("cache", "aside", f"{entry}.json"), record | {"at": clock.stamp(clock.now())})


def recall(home: Home, entry: str, way: str, request: EntryRequest | None) -> Setback | None:
    """The last setback, unless the work has been asked for again since."""
    record = read_json(home.path("cache", "aside", f"{entry}.json"))
    if string_at(record, "way") != way or clock.instant(string_at(record, "at")) < requested_at(request):
        return None
    when = string_at(record, "at")[:10]
    message = f"Set aside on {when}: {string_at(record, 'message')} `judge drain --retry` tries it again."
    return Setback(ScoringError(string_at(record, "code"), message), value_at(record, "permanent") is True)
