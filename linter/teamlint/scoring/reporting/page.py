"""The report as one page that needs nothing else, runs nothing and asks for nothing."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from teamlint import __version__
from teamlint.report.terminal import inert
from teamlint.scoring.reporting import phrases
from teamlint.scoring.reporting.charts import TimeAxis
from teamlint.scoring.reporting.marks import grouped
from teamlint.scoring.store.json import Json
from teamlint.wording import counted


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
    """Escaping stops markup. This stops characters that hide or reorder the text around them."""
    return inert(value) if type(value) is str else value
