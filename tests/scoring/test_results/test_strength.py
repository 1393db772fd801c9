"""How strong a pass's test evidence is, and the team's minimum for it."""

import pytest

from kit import TEAM, lint_folder, scorer, write
from scoring.kits.runner_logs import log, tail
from teamlint.scoring.setup import open_setup
from teamlint.scoring.test_results.strength import CommandOutput, assess

REPO = [
    *("shop/__init__.py", "shop/cart.py", "shop/tax.py", "shop/art.py", "tests/test_cart.py", "tests/test_price.py"),
    *("go.mod", "main.go", "cart/cart.go", "cart/cart_test.go", "tax/tax.go", "art/art.go"),
    *("src/lib.rs", "src/cart.rs", "src/tax.rs", "tests/price.rs"),
    *("src/cart.js", "src/tax.js", "test/cart.test.js", "README.md"),
]
# The failing logs, as they are once the fault is fixed.
PRICE_PASSES = log("pytest/pass").replace("test_cart", "test_price")
ALL_PASS = log("pytest/quiet").replace("2 passed", "5 passed")
GO_PRICE_PASSES = log("go/pass").replace("cart", "price")


def facts(*outputs, changed=("README.md",), repo=REPO):
    """An output is a recorded log, or a command and what it printed."""
    given = [CommandOutput(each) if isinstance(each, str) else CommandOutput(each[1], each[0]) for each in outputs]
    return assess(given, changed, repo)


def strength(*outputs, **options):
    return facts(*outputs, **options)["test_evidence_strength"]


def test_no_output_is_no_evidence():
    assert facts() == {"results": [], "test_evidence_strength": 0, "test_framework_unknown": False}


@pytest.mark.parametrize(
    "name",
    ["pytest/fail", "pytest/skipped", "pytest/no-tests", "pytest/interrupted", "go/build-failure", "go/skipped"],
)
def test_failing_or_empty(name):
    assert strength(log(name), changed=REPO) == 1


@pytest.mark.parametrize(
    ("name", "changed", "expected"),
    [
        ("pytest/pass", "shop/cart.py", 3),
        ("pytest/pass", "tests/test_cart.py", 3),
        ("pytest/pass", "shop/art.py", 2),
        ("pytest/pass", "src/cart.js", 2),
        ("pytest/verbose-tty", "shop/cart.py", 3),
        ("pytest/quiet", "shop/cart.py", 2),
        ("pytest/coverage", "shop/cart.py", 3),
        ("pytest/coverage", "shop/tax.py", 2),
        ("pytest/coverage", "shop/__init__.py", 2),
        ("go/pass", "cart/cart.go", 3),
        ("go/pass", "art/art.go", 2),
        ("go/pass", "main.go", 2),
        ("go/coverage", "tax/tax.go", 2),
        ("cargo/pass", "src/cart.rs", 3),
        ("cargo/pass", "tests/price.rs", 3),
        ("cargo/pass", "src/tax.rs", 2),
        ("jest/pass", "src/cart.js", 3),
        ("jest/coverage", "src/tax.js", 2),
        ("vitest/pass", "src/cart.js", 3),
        ("vitest/pass", "src/tax.js", 2),
        ("mocha/pass", "src/cart.js", 2),
        ("mocha/coverage", "src/cart.js", 3),
        ("mocha/coverage", "src/tax.js", 2),
        ("node/coverage", "src/cart.js", 3),
    ],
)
def test_passing_and_whether_it_names_the_change(name, changed, expected):
    assert strength(log(name), changed=[changed]) == expected


@pytest.mark.parametrize(
    ("case", "changed"),
    [
        ('classname="tests.test_cart.TestSum"', "shop/cart.py"),
        ('classname="shop.CartTest"', "src/main/java/shop/Cart.java"),
        ('file="/src/shop/test/cart.test.js"', "src/cart.js"),
    ],
)
def test_junit_names_files_and_classes(case, changed):
    xml = f"<testsuite><testcase {case}/><testcase classname='tests.test_tax'><skipped/></testcase></testsuite>"
    assert (strength(xml, changed=[changed]), strength(xml, changed=["shop/tax.py"])) == (3, 2)


@pytest.mark.parametrize(
    "report",
    [
        "shop/cart.py      2      0   100%\nshop/tax.py      2      2     0%\n",
        "SF:shop/tax.py\nDA:1,0\nLH:0\nend_of_record\nSF:shop/cart.py\nDA:1,1\nLH:1\nend_of_record\n",
        '<class filename="shop/cart.py" line-rate="0.5">\n<class filename="shop/tax.py" line-rate="0">\n',
    ],
)
def test_a_coverage_report_after_the_run(report):
    assert strength(log("pytest/quiet"), report, changed=["shop/tax.py"]) == 2
    found = facts(log("pytest/quiet"), report, changed=["shop/cart.py"])
    assert (found["test_evidence_strength"], found["test_framework_unknown"]) == (3, False)


def test_the_functions_that_go_tool_cover_lists():
    other = log("go/pass").replace("cart", "art")
    found = [strength(other + log("go/functions"), changed=[path]) for path in ("cart/cart.go", "tax/tax.go")]
    assert (found, strength(other, changed=["cart/cart.go"])) == ([3, 2], 2)


def test_a_name_that_fits_two_packages_needs_the_folder():
    repo = [f"{package}/{path}" for package in ("web", "api") for path in ("src/cart.js", "test/cart.test.js")]
    commands = ("jest", "cd api && jest", "cd web && jest", "cd /src/shop/web; jest")
    found = [strength((command, log("jest/pass")), changed=["web/src/cart.js"], repo=repo) for command in commands]
    assert found == [2, 2, 3, 3]


@pytest.mark.parametrize(
    ("command", "before", "expected"),
    [
        ("pytest -q tests/test_cart.py", "", 3),
        ("pytest -q --ignore tests/test_cart.py", "", 2),
        ("git add tests/test_cart.py && pytest -q", "", 2),
        ("git status -s; pytest -q", " M shop/cart.py\n M tests/test_cart.py\n", 2),
        ("echo 'tests/test_cart.py ..'; pytest -q", "tests/test_cart.py ..\n", 2),
    ],
)
def test_only_the_test_command_names_files(command, before, expected):
    assert strength((command, before + log("pytest/quiet")), changed=["shop/cart.py"]) == expected


@pytest.mark.parametrize(
    "command",
    [
        "python3 -m unittest",
        "cd api && CI=1 timeout 60 bundle exec rspec 2>&1 | tail -20",
        "bash -lc 'npm run test:unit'",
        "pnpm exec vitest run",
        "./gradlew :app:test",
        "make -j4 test",
        "./scripts/run_tests.sh",
        "python tests/test_cart.py",
        ".venv/bin/pytest | head -3",
        None,
    ],
)
def test_unrecognised_output_of_a_test_command_is_not_zero(command):
    expected = {"results": [], "test_evidence_strength": None, "test_framework_unknown": True}
    assert facts((command, log("pytest/unittest"))) == expected


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("ls tests", "test_cart.py\n"),
        ("git status", "nothing to commit\n"),
        ("test -f setup.py", ""),
        ("pip install pytest", "Successfully installed pytest\n"),
        ("npm ls jest", "jest@30\n"),
        ("command -v pytest", "/usr/bin/pytest\n"),
        ("pytest --collect-only -q", log("pytest/collect-only")),
        ("git commit -m 'Fix it; pytest passes'", "1 file changed\n"),
        ("cargo build", log("cargo/compile-error").replace("lib test", "lib")),
        ("echo '12 passed in 0.31s'", "12 passed in 0.31s\n"),
        ("printf '%d passed in 0.31s\\n' 12", "12 passed in 0.31s\n"),
        ("python -c \"print('12 passed in 0.31s')\"", "12 passed in 0.31s\n"),
        ("cat <<'END'\npytest\n12 passed in 0.31s\nEND", "pytest\n12 passed in 0.31s\n"),
        ("cd docs && cat old.log | tail -5", log("pytest/pass")),
        ("git show HEAD:old.log", log("pytest/pass")),
    ],
)
def test_other_commands_are_no_test_evidence(command, text):
    assert facts((command, text)) == {"results": [], "test_evidence_strength": 0, "test_framework_unknown": False}


def test_an_echoed_summary_beside_a_test_command_is_not_its_result():
    assert strength(("pytest >/dev/null; echo '12 passed in 0.31s'", "12 passed in 0.31s\n")) is None


def test_any_script_may_run_the_tests():
    assert strength(("./ci.sh", log("pytest/pass"))) == 2


def test_a_file_that_a_test_command_wrote_is_its_output():
    ran, read = ("pytest > out.log 2>&1", ""), ("tail out.log", log("pytest/pass"))
    assert (strength(ran, read), facts(ran, read)["test_framework_unknown"]) == (2, False)
    assert strength(ran, ("echo x > out.log", ""), read) is None


def test_an_unrecognised_log_does_not_hide_a_recognised_one():
    found = facts(log("pytest/pass"), log("pytest/unittest"))
    assert (found["test_evidence_strength"], found["test_framework_unknown"]) == (2, True)


FAILS = ("pytest tests", log("pytest/fail"))
NAMED = "tests/test_price.py::test_wrong tests/test_price.py::test_till"
HISTORIES = {
    "the same command, fixed": ([FAILS, ("pytest -q tests | tail -1", ALL_PASS)], 2),
    "the whole suite, fixed": ([FAILS, ("python -m pytest -q", ALL_PASS)], 2),
    "the whole suite, cut": ([FAILS, ("pytest | tail -3", "tests/test_z.py .\n" + ALL_PASS)], 2),
    "the failing file, fixed": ([FAILS, ("pytest tests/test_price.py", PRICE_PASSES)], 2),
    "the failing tests, fixed": ([FAILS, (f"pytest -q {NAMED}", log("pytest/quiet"))], 2),
    "one of two failing tests": ([FAILS, (f"pytest {NAMED.split()[0]}", PRICE_PASSES)], 1),
    "another file": ([FAILS, ("pytest tests/test_cart.py", log("pytest/pass"))], 1),
    "failures left out": ([FAILS, ("pytest -k 'not wrong and not till'", PRICE_PASSES)], 1),
    "failures skipped": ([FAILS, ("pytest tests", log("pytest/skipped")), log("go/pass")], 1),
    "failures hidden": ([FAILS, ("pytest tests >/dev/null", "")], 1),
    "failures that `tail` cut off": (
        [("pytest | tail -2", tail("pytest/fail", 2)), (f"pytest -q {NAMED.split()[1]}", log("pytest/quiet"))],
        1,
    ),
    "another runner": ([FAILS, ("npm test", log("jest/pass"))], 1),
    "another folder": ([("cd api && pytest", log("pytest/fail")), ("cd web && pytest", ALL_PASS)], 1),
    "two environments of one command": ([("tox", log("pytest/fail") + PRICE_PASSES)], 1),
    "no summary, fixed": ([("pytest -qq", log("pytest/silent-fail")), ("pytest -qq", log("pytest/silent"))], 2),
    "passes, then fails with no summary": ([log("pytest/pass"), ("pytest -qq", log("pytest/silent-fail"))], 1),
    "passes, then fails": ([("pytest tests", ALL_PASS), FAILS], 1),
    "passes, then dies": ([("pytest", log("pytest/pass")), ("pytest", log("pytest/died"))], None),
    "passes, and a filter matches nothing": ([log("pytest/pass"), ("pytest -k x", log("pytest/no-tests"))], 2),
    "the same script, fixed": ([("./ci.sh", log("mocha/fail")), ("./ci.sh", log("mocha/pass"))], 2),
    "one log, fixed": ([log("pytest/fail") + PRICE_PASSES], 2),
    "one log, as many tests": ([log("pytest/quiet-fail") + ALL_PASS], 2),
    "one log, another suite": ([log("mocha/fail") + log("mocha/pass")], 1),
    "one log with its commands": ([f"$ npm test\n{log('mocha/fail')}$ npm test\n{log('mocha/pass')}"], 2),
    "go, fixed": ([log("go/fail") + GO_PRICE_PASSES], 2),
    "go, another package": ([log("go/fail") + log("go/pass")], 1),
    "go, the failing test": ([log("go/fail"), ("go test ./price -run TestRound", GO_PRICE_PASSES)], 2),
    "go, another test": ([log("go/fail"), ("go test ./price -run TestRight", GO_PRICE_PASSES)], 1),
    "cargo, fixed": ([log("cargo/fail") + log("cargo/pass")], 2),
    "cargo, compiles at last": ([log("cargo/compile-error") + log("cargo/pass")], 2),
    "cargo, no longer compiles": ([log("cargo/pass") + log("cargo/compile-error")], 1),
    "jest, another file": ([log("jest/fail") + log("jest/pass")], 1),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_the_last_run_of_the_same_tests_counts(name):
    outputs, expected = HISTORIES[name]
    assert strength(*outputs) == expected


def test_a_replaced_run_is_not_among_the_results():
    results = facts(FAILS, ("pytest tests", ALL_PASS), log("go/pass"))["results"]
    assert [(each["framework"], each["passed"]) for each in results] == [("pytest", 5), ("go", 1)]


def settings_with(machine, files):
    write(machine.team, files)
    with open_setup(machine.team) as setup:
        return dict(setup.lint.settings.minimum_test_strength), setup.lint.settings.minimum_test_strength_is_unreadable


@pytest.mark.parametrize(
    ("config", "minimums", "unreadable"),
    [
        (None, {}, False),
        ("", {}, False),
        ("minimum-test-strength: { tidy: 2 }\nprofile: nonsense\n", {"tidy": 2}, False),
        ("minimum-test-strength: { retired: 2 }\n", {"retired": 2}, False),
        ("minimum-test-strength: { tidy: 2\n", {}, True),
        ("- minimum-test-strength\n", {}, True),
        ("minimum-test-strength: 2\n", {}, True),
        ("minimum-test-strength: { tidy: 4 }\n", {}, True),
        ("minimum-test-strength: { tidy: true }\n", {}, True),
        ("minimum-test-strength: { tidy: '2' }\n", {}, True),
        ("minimum-test-strength: { tidi: 2 }\n", {"tidi": 2}, True),
        ("minimum_test_strength: { tidy: 2 }\n", {}, True),
    ],
)
def test_a_minimum_is_read_or_known_to_be_unreadable(machine, config, minimums, unreadable):
    assert settings_with(machine, {".teamlint.yaml": config}) == (minimums, unreadable)


def test_a_minimum_in_a_misnamed_file_is_unreadable(machine):
    assert settings_with(machine, {".teamlint.yml": "minimum-test-strength: { tidy: 2 }\n"}) == ({}, True)


@pytest.mark.parametrize(
    ("entry", "marked", "says"),
    [("tidy: 4", "4", "`3`"), ("tidy: true", "true", "`3`"), ("tidi: 2", "tidi", "Did you mean `tidy`?")],
)
def test_the_linter_reports_a_wrong_minimum(tmp_path, entry, marked, says):
    config = f"minimum-test-strength: {{ {entry} }}\n"
    found = lint_folder(write(tmp_path, {"teamai.yaml": TEAM, "scorers/tidy.md": scorer(), ".teamlint.yaml": config}))
    assert found.only.brief == ("fail", "invalid-config", ".teamlint.yaml", marked)
    assert says in found.only.says


@pytest.mark.parametrize("marker", ["Exit code 1\n", "[exit status 2]\n"])
@pytest.mark.parametrize(
    ("command", "expected"),
    [("pytest -q", 1), ("cd app && CI=1 pytest -q 2>&1", 1), ("pytest -q && ruff check", 2), ("pytest | grep x", 2)],
)
def test_an_exit_status_counts_where_it_is_the_runners_own(marker, command, expected):
    assert strength((command, marker + ALL_PASS)) == expected
