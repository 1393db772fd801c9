"""The report as one page that needs nothing else, runs nothing and asks for nothing."""

from base64 import b64encode
from collections.abc import Sequence
from datetime import date
from hashlib import sha256
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from teamlint import __version__
from teamlint.report.terminal import inert
from teamlint.scoring.reporting import phrases
from teamlint.scoring.reporting.figures import ordinal, start_of
from teamlint.scoring.reporting.sources import grouped
from teamlint.scoring.store.json import Json
from teamlint.wording import counted

_WIDEST_BAND = 6.0
_MOST_DOTS = 32
_MOST_CENTRED = 5  # with more periods, a date under the last would leave the chart


def as_page(report: Json) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        report=report,
        say=phrases,
        counted=counted,
        axis=report["span"] and TimeAxis(report),
        by_scorer=lambda rows: grouped(rows, lambda row: row["scorer"]).items(),
    )
    style = (files(__package__) / "templates" / "page.css").read_text(encoding="utf-8")
    style_hash = b64encode(sha256(style.encode()).digest()).decode()
    return environment.get_template("page.html").render(style=Markup(style), style_hash=style_hash, version=__version__)


def _shown(value: object) -> object:
    """Text without characters that hide or reorder what is around them. Escaping stops only markup."""
    return inert(value) if type(value) is str else value


class Point(NamedTuple):
    """One period on a chart. Places are percentages, so that a chart fits any width and text keeps its size."""

    figures: Json
    slot: int
    x: float
    y: float
    band: tuple[float, float, float, float]  # the interval: x, y, width and height


class Chart(NamedTuple):
    """A pass rate over time."""

    points: list[Point]
    links: list[tuple[Point, Point, bool]]  # the last says that periods without labels lie between
    is_dense: bool


class TimeAxis:
    """The periods of a report. All charts of a page share them, so that they can be compared by eye."""

    def __init__(self, report: Json) -> None:
        self._period = report["period"]
        self._span = report["span"]["from"], report["span"]["to"]
        self._first, last = map(self._ordinal, self._span)
        self.slots = last - self._first + 1

    def ends(self) -> list[tuple[str, float, str]]:
        """The first and the last period, each with the place and the anchor of its date."""
        first, last = (start_of(date.fromisoformat(day), self._period).isoformat() for day in self._span)
        if self.slots > _MOST_CENTRED:
            return [(first, 0, "start"), (last, 100, "end")]
        inset = round(50 / self.slots, 2)
        return [(first, inset, "middle"), (last, 100 - inset, "middle")]

    def chart(self, over_time: Sequence[Json]) -> Chart:
        points = [self._point(figures) for figures in over_time]
        links = [(left, right, right.slot - left.slot > 1) for left, right in pairwise(points)]
        return Chart(points, links, len(points) > _MOST_DOTS)

    def _point(self, figures: Json) -> Point:
        slot, pitch = self._ordinal(figures["start"]) - self._first, 100 / self.slots
        x, width = (slot + 0.5) * pitch, min(pitch * 0.7, _WIDEST_BAND)
        bottom, top = map(_height, figures["interval"])
        left, tall = round(x - width / 2, 3), round(bottom - top, 2)
        return Point(figures, slot, round(x, 3), _height(figures["rate"]), (left, top, round(width, 3), tall))

    def _ordinal(self, day: str) -> int:
        return ordinal(date.fromisoformat(day), self._period)


def _height(rate: float) -> float:
    return round(100 - rate * 100, 2)
