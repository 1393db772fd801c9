"""The page of `labels report --html`, in a real Chromium."""

import os
import shutil
from datetime import date, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from kit import write
from scoring.kits.machine import run_record
from scoring.kits.reports import by_hand, judged, keep, lines, publish, text
from teamlint.scoring.labels.store import Verdict, save

QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
# The lowest contrast of any text with what lies behind it, as WCAG defines it.
CONTRAST = """() => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(v => v / 255)
    .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    .reduce((sum, v, at) => sum + v * [0.2126, 0.7152, 0.0722][at], 0.05);
  const ground = e => getComputedStyle(e).backgroundColor;
  const behind = e => ground(e) === "rgba(0, 0, 0, 0)" ? behind(e.parentElement) : ground(e);
  return Math.min(...[...document.querySelectorAll("body *")].filter(e => e.innerText).map(e => {
    const ratio = light(getComputedStyle(e).color) / light(behind(e));
    return Math.max(ratio, 1 / ratio);
  }));
}"""
SPILLING = """() => [document.documentElement, ...document.querySelectorAll(".panel, td, th")]
  .filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.outerHTML.slice(0, 80))"""


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("REQUIRE_CHROMIUM") else pytest.skip)("There is no `chromium` on PATH.")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program, args=[*QUIET, "--disable-sync"])
        yield started
        started.close()


@pytest.fixture
def site(tmp_path):
    """Serves the page on loopback, and notes every request that it gets."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        server.asked, server.url = asked, f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def show(browser, site, machine, tmp_path):
    def opened(*arguments, width=1200, **options):
        text("--html", tmp_path / "site" / "report.html", *arguments)
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
        page.complaints, page.requested = [], []
        page.on("console", lambda message: page.complaints.append(message.text))
        page.on("request", lambda request: page.requested.append(request.url))
        page.goto(f"{site.url}/report.html")
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return page

    yield opened
    for context in browser.contexts:
        context.close()


def three_days(machine):
    values = {"2026-11-02": ["messy"] * 2, "2026-11-03": ["ok", "messy"] * 6, "2026-11-05": ["ok"] * 3}
    dated = [(value, day) for day, own in values.items() for value in own]
    keep(machine, *(judged(value, run, day) for run, (value, day) in enumerate(dated)), by_hand("messy", 0))


def test_hostile_values_stay_text_and_nothing_is_requested(show, site, machine):
    def hostile(place):
        return f"""{place}"'></title></svg><img src={site.url}/x><script>document.title=1</script>{{{{7*7}}}}&amp;"""

    places = ["scorer", "label", "step", "tool", "unit", "reasoning", "scope", "team", "weight", "session", "workflow"]
    judge = {"tool": hostile("tool"), "usage": {"cost": {"amount": 1, "unit": hostile("unit")}}}
    failed = judged(hostile("label"), step=hostile("step"), scorer=hostile("scorer"), judge=judge)
    save(machine.home, Verdict(failed, hostile("reasoning") + "\u202e\ud800", {"gaps": [hostile("scope")]}))
    machine.store(run_record(failed["subject"]["runId"], name=hostile("workflow")))
    write(machine.team, {"teamai.yaml": f"team: >-\n  {hostile('team')}\nrepo: https://git.example.com/a/b.git\n"})
    session = {"source": "session", "subject": {"platform": "p", "sessionId": hostile("session")}}
    theirs = [
        judged("messy", day="2026-11-04", rubric={"sourceHash": "<img><b>"}, **session),
        by_hand(scorer=hostile("scorer"), run=2),
        by_hand(scorer=hostile("scorer"), step=hostile("step")),
    ]
    publish(machine, machine.with_remote(), {"<img src=member>/2026-11.jsonl": lines(theirs)})

    page = show("--reasoning", "--weight", f"{hostile('weight')}=1")
    shown = page.inner_text("body")
    assert [
        part for part in (*map(hostile, places), "<img src=member>", "<img><b>", r"\u202e") if part not in shown
    ] == []
    assert page.title() == f"Scoring report: {hostile('team')}"
    assert hostile("scorer") in page.locator(".chart").first.get_attribute("aria-label")
    assert page.locator("script, img").count() == 0
    assert (page.requested, site.asked, page.complaints) == ([f"{site.url}/report.html"], ["/report.html"], [])


def test_the_policy_would_stop_markup_that_got_in(show, site):
    page = show()
    page.evaluate(
        """() => new Promise(done => {
          document.body.append(Object.assign(document.createElement("script"), {text: "document.title = 'ran'"}));
          document.body.append(Object.assign(new Image(), {onerror: done, src: "/picture"}));
        })"""
    )
    assert (page.title(), site.asked) == ("Scoring report: orchard", ["/report.html"])


def test_a_chart_puts_each_rate_and_interval_in_its_place(show, machine):
    three_days(machine)
    page = show()
    chart = page.locator(".chart").bounding_box()
    assert chart["width"] > 600
    assert chart["height"] > 100

    def place(mark):
        box = mark.bounding_box()
        top, bottom = (1 - (y - chart["y"]) / chart["height"] for y in (box["y"], box["y"] + box["height"]))
        return (box["x"] + box["width"] / 2 - chart["x"]) / chart["width"], bottom, top

    dots = [place(dot) for dot in page.locator(".chart .dot").all()]
    assert [x for x, _, _ in dots] == pytest.approx([1 / 8, 3 / 8, 7 / 8], abs=0.01)
    assert [(bottom + top) / 2 for _, bottom, top in dots] == pytest.approx([0, 0.5, 1], abs=0.01)
    assert place(page.locator(".chart .band").nth(1)) == pytest.approx((3 / 8, 0.254, 0.746), abs=0.01)
    assert (page.locator(".chart .open").count(), page.locator(".chart .skips").count()) == (2, 1)
    assert page.inner_text("article tbody tr:nth-child(2)").split() == ["2026-11-03", "6/12", "50%", "25–75%"]
    assert page.locator(".chart text").all_text_contents()[-2:] == ["2026-11-02", "2026-11-05"]
    assert page.locator(".failures li").count() == 8
    assert page.locator("#agreement .few").inner_text() == "small sample"


@pytest.mark.parametrize("width", [320, 768, 1200])
def test_long_and_chinese_names_fit(show, machine, width):
    names = ["x" * 200, "代码评审是否覆盖了所有关键路径" * 4, "tidy"]
    labels = []
    for run in range(150):
        name, day = names[run % 3], date(2026, 1, 1) + timedelta(run)
        judge = {"tool": name, "usage": {"inputTokens": 10**10, "cost": {"amount": 1234.5, "unit": name}}}
        labels += [
            judged(name if run % 2 else "ok", run, day, name, judge, scorer=name),
            by_hand(run=run % 9, scorer=name),
        ]
    keep(machine, *labels)
    page = show("--weight", f"{names[0]}=1", "--period", "day", width=width)
    assert page.evaluate(SPILLING) == []
    boxes = [each.bounding_box() for each in page.locator(".chart, .gauge").all()]
    assert len(boxes) == 15
    assert min(box["width"] for box in boxes) > 50
    assert min(box["height"] for box in boxes) > 10


def test_light_and_dark_are_both_legible(show, machine):
    three_days(machine)
    pages = [show(color_scheme=scheme) for scheme in ("light", "dark")]
    assert len({page.evaluate("getComputedStyle(document.body).backgroundColor") for page in pages}) == 2
    assert min(page.evaluate(CONTRAST) for page in pages) >= 4.5


def test_an_empty_page_says_what_to_do(show):
    page = show(width=320)
    assert page.inner_text(".empty h2") == "No labels were found."
    assert "Published labels were not read" in page.inner_text(".gaps")
    assert (page.evaluate(SPILLING), page.complaints) == ([], [])


def test_one_day_of_hand_labels_needs_no_time_axis(show, machine):
    keep(machine, by_hand())
    page = show()
    assert (page.locator(".chart").count(), page.locator("article .gauge").count()) == (0, 1)
    assert "small sample" in page.inner_text("article")
    assert "Every verdict passed." in page.inner_text("#failing")
