"""A pass does not count after an edit, or behind a pipe that may have hidden a failure."""

import pytest

from scoring.kits.runner_logs import log, tail
from teamlint.scoring.test_results.strength import CommandOutput, assess

REPO = ["shop/cart.py", "shop/rates.json", "docs/guide.md", "requirements.txt", "tests/test_cart.py"]
PASS, GO = log("pytest/quiet"), log("go/pass")
COUNTS, EDITED, FILTERED = (2, None), (1, ["edited_afterwards"]), (1, ["output_filtered"])


def verdict(*commands, changed=("shop/tax.py",)):
    facts = assess([CommandOutput(text, line) for line, text in commands], changed, REPO)
    return facts["test_evidence_strength"], facts.get("pass_not_counted")


@pytest.mark.parametrize("changed", [["shop/tax.py"], []])
@pytest.mark.parametrize(
    "line",
    [
        "sed -i 's/a/b/' shop/cart.py",
        "sed -i '' -e 's/a/b/' -e 's/c/d/' shop/rates.json",
        "cd shop && perl -pi -e 's/a/b/' rates.json",
        'for f in shop/*; do sed -Ei.bak s/a/b/ "$f"; done',
        "grep -rl a . | xargs sed -i s/a/b/",
        "find . -name '*.py' -exec sed -i s/a/b/ {} +",
        "cat > shop/new.py <<'EOF'\nimport os\nEOF",
        "(echo a; echo b) >| shop/cart.py",
        "echo six >> requirements.txt",
        "echo x | tee /srv/app/shop/cart.py",
        "bash -lc 'git apply fix.patch'",
        "patch -p1 < fix.patch",
        "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: shop/cart.py\nEOF",
        "python3 - <<'EOF'\nPath('shop/cart.py').write_text('')\nEOF",
        "git -C . checkout -- shop",
        "git stash pop",
        "git reset --hard HEAD~1",
        "cp /tmp/cart.py shop/",
        "mv shop/cart.py /tmp/cart.py",
        "rm tests/test_cart.py",
    ],
)
def test_a_shell_edit_voids_only_the_runs_before_it(line, changed):
    assert verdict(("pytest", PASS), (line, ""), changed=changed) == EDITED
    assert verdict((f"pytest\n{line}", PASS), changed=changed) == EDITED
    assert verdict((f"{line}\npytest", PASS), changed=changed) == COUNTS
    assert verdict(("pytest", PASS), (line, ""), ("pytest", PASS), changed=changed) == COUNTS


@pytest.mark.parametrize("changed", [["shop/tax.py"], []])
@pytest.mark.parametrize(
    "line",
    [
        "git add -A && git commit -m 'sed -i x > shop/cart.py' && git push >/dev/null",
        "git commit -F - <<'EOF'\nrm shop/cart.py\nEOF",
        "git checkout -b shop",
        "git restore --staged shop/cart.py",
        "git apply --check fix.patch",
        "git stash list",
        "git diff > change.patch",
        "sed -n 1,5p shop/cart.py",
        "sed -i s/cart.py/tax.py/ docs/guide.md",
        "echo done >> CHANGELOG.md",
        "cat > /tmp/try.py <<EOF\nprint(1)\nEOF",
        "cp shop/cart.py shop/cart.py.bak",
        "rm -rf .pytest_cache shop/__pycache__ build",
        "ruff check . 2>&1 | tee lint.log",
        "python -c \"print(open('shop/cart.py').read())\"",
    ],
)
def test_other_commands_void_nothing(line, changed):
    assert verdict(("pytest", PASS), (line, ""), changed=changed) == COUNTS


def test_a_failed_edit_voids_nothing_unless_more_may_have_failed():
    assert verdict(("pytest", PASS), ("git apply x.patch", "Exit code 1\nerror")) == COUNTS
    assert verdict(("pytest", PASS), ("git apply x.patch && mypy", "Exit code 1\nerror")) == EDITED


def test_a_run_is_as_old_as_its_command():
    edit = ("rm shop/cart.py", "")
    assert verdict(("pytest > out.log", ""), edit, ("cat out.log", PASS)) == EDITED
    assert verdict(("./ci.sh && rm shop/cart.py", PASS)) == EDITED
    assert verdict(("rm shop/cart.py && ./ci.sh", PASS)) == COUNTS
    assert verdict(("git stash; pytest; git stash pop; pytest", PASS * 2)) == (2, ["edited_afterwards"])


@pytest.mark.parametrize(
    ("line", "text", "expected"),
    [
        ("pytest | tail -1", tail("pytest/pass", 1), COUNTS),
        ("pytest 2>&1 | grep passed", tail("pytest/pass", 1), COUNTS),
        ("pytest | grep -oE '[0-9]+ passed.*'", "3 passed in 0.1s\n", FILTERED),
        ("go test ./... | tail -1", GO, FILTERED),
        ("go test ./... |& grep ^ok", GO, FILTERED),
        ("go test ./... > out.log; head -1 out.log", GO, FILTERED),
        ("go test ./... | tail -n 20", GO, COUNTS),
        ("go test ./... | tee out.log", GO, COUNTS),
        ("go test ./... && git log | head -1", GO, COUNTS),
        ("go test ./... || tail -1 server.log", GO, COUNTS),
        ("go test ./cart | tail -1", GO, COUNTS),
        ("cargo test 2>&1 | tail", tail("cargo/pass", 10).strip(), FILTERED),
        ("cargo test 2>&1 | tail -200", log("cargo/pass"), COUNTS),
        ("npm test 2>&1 | tail -5", tail("jest/pass", 5), COUNTS),
        ("npm test 2>&1 | tail -4", tail("jest/broken", 4), FILTERED),
        ("npm test | grep passing", "  2 passing (4ms)\n", FILTERED),
        ("npm test | tail -1", "  2 passing (4ms)\n", COUNTS),
        ("(pytest a; pytest b) | tail -1", tail("pytest/pass", 1), FILTERED),
        ("pytest a | head -1; pytest b | tail -1", f"F\n{PASS}", FILTERED),
        ("pytest a >/dev/null; pytest b", PASS, FILTERED),
        ("pytest a | tail -2; pytest b | tail -2", PASS * 2, COUNTS),
        ("for d in a b; do pytest $d; done | tail -2", PASS, FILTERED),
        ("tox | tail -2", PASS, FILTERED),
        ("./ci.sh |\n tail -2", PASS, FILTERED),
    ],
)
def test_a_pipe_counts_if_what_it_shows_covers_the_whole_run(line, text, expected):
    assert verdict((line, text)) == expected


def test_part_of_a_saved_output_is_filtered_too():
    ran = ("go test ./... > out.log", "")
    assert (verdict(ran, ("grep ok out.log", GO)), verdict(ran, ("cat out.log", GO))) == (FILTERED, COUNTS)


def test_a_filtered_run_replaces_neither_a_failure_nor_a_pass():
    failed, filtered = ("go test ./...", log("go/fail")), ("go test ./... | grep ok", GO)
    assert verdict(failed, filtered, ("pytest", PASS))[0] == 1
    assert verdict(("go test ./...", GO), filtered)[0] == 2
    assert verdict(failed, filtered, ("go test ./...", GO)) == COUNTS
    fixed = ("go test ./price", GO.replace("cart", "price"))
    assert (verdict(failed, fixed), verdict(("go test ./... | tail -7", tail("go/fail", 7)), fixed)[0]) == (COUNTS, 1)
