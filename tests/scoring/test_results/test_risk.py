"""Reading a patch, and ordering its files by risk."""

import pytest

from kit import git
from scoring.kits.machine import commit
from teamlint.scoring.test_results.risk import FileChange, by_risk, changes_in

ODD = 'say "hi"\tto 世界.txt'
LONG = "".join(f"line {number}\n" for number in range(30))


@pytest.mark.parametrize("options", [[], ["--binary"], ["--no-prefix"], ["-U0"]])
@pytest.mark.parametrize("quote_paths", ["true", "false"])
def test_a_real_patch(tmp_path, options, quote_paths):
    before = {"query.sql": "-- a/one\nkeep\n", "gone.py": "a\nb\n", "old name.md": LONG, "run.sh": "x", "logo": b"\0a"}
    start = commit(tmp_path, before)
    (tmp_path / "run.sh").chmod(0o755)
    after = {"query.sql": "++ b/two\nkeep\ndiff --git a/x b/x", "gone.py": None, "logo": b"\0b", "a b/c d.txt": ""}
    end = commit(tmp_path, after | {"old name.md": None, "新 name.md": LONG + "more\n", ODD: "one\n"})
    patch = git(tmp_path, "-c", f"core.quotePath={quote_paths}", "diff", *options, start, end).stdout
    assert set(changes_in(patch)) == {
        FileChange("query.sql", 2, 1),
        FileChange("gone.py", 0, 2, deleted=True),
        FileChange("logo", 0, 0, binary=True),
        FileChange("a b/c d.txt", 0, 0),
        FileChange("新 name.md", 1, 0, renamed_from="old name.md"),
        FileChange("run.sh", 0, 0),
        FileChange(ODD, 1, 0),
    }
    assert changes_in(patch.replace("\n", "\r\n")) == changes_in(patch)


def test_joined_patches_add_up_even_without_gits_headers():
    patch = "--- a/cart.py\t2026-11-02\n+++ b/cart.py\t2026-11-02\n@@ -1 +1,2 @@\n-a\n+b\n+c\n"
    assert changes_in(f"{patch}\n{patch}") == [FileChange("cart.py", 4, 2)]
    assert changes_in("") == changes_in("no patch\n") == []


def test_the_order_and_its_parts():
    changes = [
        FileChange("README.md", 5000, 0),
        FileChange("shop/cart.py", 10, 5),
        FileChange("shop/tax.py", 10, 5),
        FileChange("shop/auth.py", 1, 0),
        FileChange("logo.png", 0, 0, binary=True),
        FileChange("tests/test_old.py", 0, 7, deleted=True),
    ]
    rated = by_risk(changes, ["tests/test_cart.py"])
    assert [(each["path"], each["risk"], *each["parts"].values()) for each in rated] == [
        ("shop/auth.py", 64, 4, 40, 20),
        ("README.md", 40, 40, 0, 0),
        ("shop/tax.py", 36, 16, 0, 20),
        ("tests/test_old.py", 32, 12, 0, 20),
        ("shop/cart.py", 16, 16, 0, 0),
        ("logo.png", 10, 10, 0, 0),
    ]
    parts = {"size": 4, "sensitive": 40, "untested": 20}
    assert rated[0] == {"path": "shop/auth.py", "added": 1, "removed": 0, "risk": 64, "parts": parts}


def test_sensitive_paths_go_by_whole_words():
    sensitive = {"src/UserAuth.java", "db/migrations/1.py", ".github/workflows/ci.yml", "web/package.json", "k8s/a.yml"}
    ordinary = {"src/author.py", "src/tokenizer.py", "src/oracle.go", "tests/test_auth.py"}
    rated = by_risk([FileChange(path, 1, 0) for path in sensitive | ordinary], [])
    assert {each["path"] for each in rated if each["parts"]["sensitive"]} == sensitive


@pytest.mark.parametrize(
    ("path", "others", "untested"),
    [
        ("src/cart.ts", ["src/__tests__/cart.tsx"], 0),
        ("src/cart/index.js", ["test/cart.spec.js"], 0),
        ("src/main/java/shop/Cart.java", ["src/test/java/shop/CartTest.java"], 0),
        ("cart/sum.go", ["cart/cart_test.go"], 0),
        ("cart/sum.go", ["tax/sum_test.go"], 20),
        ("shop/art.py", ["tests/test_cart.py"], 20),
        ("shop/latest.py", [], 20),
        ("web/util.py", ["api/util.py", "tests/api/test_util.py"], 20),
        ("api/util.py", ["web/util.py", "tests/api/test_util.py"], 0),
    ],
)
def test_a_test_beside_it(path, others, untested):
    assert by_risk([FileChange(path, 1, 0)], others)[0]["parts"]["untested"] == untested
