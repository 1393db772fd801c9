"""Accepting findings: teamlint's comments, and detect-secrets' pragma and baseline."""

import json
import subprocess
import sys

import pytest

from kit import TEAM, github_token, lint_folder, made_up, scorer, workflow, write

HOST = "db.orchard.corp"
IGNORE = "teamlint: ignore[internal-address]"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/a.md", f"Use {HOST}. <!-- {IGNORE} -->\n"),
        ("docs/a.md", f"<!-- {IGNORE} it is in the public DNS -->\r\n\r\nUse {HOST}.\r\n"),
        ("docs/a.md", f"<!-- {IGNORE} -->\n# About {HOST}\n"),
        ("docs/a.yaml", f"host: {HOST}  # {IGNORE}\n"),
        ("docs/a.yaml", f"  # {IGNORE}\n  # It is in the public DNS.\n  host: {HOST}"),
        ("docs/a.js", f"connect('{HOST}') // {IGNORE}\n"),
        ("docs/a.md", f"Use {HOST}.\n\n<!-- teamlint: ignore-file[internal-address] -->\n"),
    ],
)
def test_a_comment_accepts_its_finding(lint, path, text):
    outcome = lint({path: text})
    assert (outcome.brief, outcome.scope["suppressed"]) == ([], 1)
    assert lint({path: text}, "--no-ignores").brief == [("fail", "internal-address", path, HOST)]


def test_a_comment_covers_one_line_and_its_own_rules(lint):
    outcome = lint({"docs/a.md": f"{HOST} {github_token()} <!-- {IGNORE} -->\n{HOST}\n"})
    assert [(found.rule, found.json["line"]) for found in outcome.findings] == [
        ("leaked-credential", 1),
        ("internal-address", 2),
    ]


def test_comments_work_in_frontmatter_and_workflows(lint):
    files = {
        "scorers/a.md": scorer("owner: me  # teamlint: ignore[unknown-key]"),
        "workflows/w.yaml": workflow("w", "id: a, prompt: Go, agent: mine, scorers: [b]").replace(
            "  - {", "  # teamlint: ignore[unknown-agent, unknown-scorer]\n  - {"
        ),
    }
    outcome = lint(files)
    assert (outcome.brief, outcome.scope["suppressed"]) == ([], 3)


def test_each_unused_rule_of_a_comment_is_reported(lint):
    text = f"{HOST} <!-- teamlint: ignore[internal-address, leaked-credential] -->\n"
    assert lint({"docs/a.md": text}).brief == [("warn", "unused-ignore", "docs/a.md", "leaked-credential")]


def test_a_comment_is_not_unused_when_its_rule_could_not_run(lint):
    assert lint({"docs/a.md": f"<!-- {IGNORE} -->\n"}, "--ignore", "internal-address").brief == []
    broken = "name: [  # teamlint: ignore[unknown-agent]\n"
    assert lint({"workflows/w.yaml": broken}).only.rule == "invalid-yaml"


@pytest.mark.parametrize(
    ("comment", "marked", "says"),
    [
        ("ignore[internal-adress]", "internal-adress", "`internal-address`"),
        ("ignore", "teamlint: ignore", "ignore[rule]"),
        ("ignore[]", "teamlint: ignore[]", "ignore[rule]"),
        ("ignroe[internal-address]", "teamlint: ignroe[internal-address]", "ignore[rule]"),
    ],
)
def test_a_mistyped_comment_accepts_nothing(lint, comment, marked, says):
    leak, mistake = lint({"docs/a.yaml": f"host: {HOST}  # teamlint: {comment}\n"}).findings
    assert (leak.rule, mistake.brief) == ("internal-address", ("warn", "invalid-ignore", "docs/a.yaml", marked))
    assert says in mistake.says


def test_a_document_may_explain_the_comments(lint):
    assert lint({"README.md": "Write `# teamlint: ignore[rule]` to accept a finding.\n"}).brief == []


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("T={}  # pragma: allowlist secret\n", True),
        ("T={} <!-- pragma: whitelist secret -->\n", True),
        ("# pragma: allowlist nextline secret\nT={}\n", True),
        ("# pragma: allowlist secret\nT={}\n", False),
        ("A=1  # pragma: allowlist nextline secret\nT={}\n", False),
    ],
)
def test_the_pragma_of_detect_secrets(lint, text, accepted):
    assert lint({"docs/a.sh": text.format(github_token())}).status == (0 if accepted else 1)


def test_an_accepted_secret_is_still_masked(lint):
    outcome = lint({"scorers/a.md": scorer(f"key: {github_token()}  # pragma: allowlist secret")})
    assert outcome.only.rule == "unknown-key"
    assert github_token()[4:] not in outcome.output


SECRETS = {
    "docs/token.md": f"Use {github_token()}\n",
    "docs/password.md": f'password = "{made_up(18, 2)}"\n',
    "docs/url.md": f"postgres://app:{made_up(16, 3)}@db/app\n",
    "docs/jwt.md": "ey" + f"JhbGciOiJIUzI1NiJ9.eyJzdWIiOiI5OTkifQ.{made_up(43, 8)}\n",
    "docs/key.md": "-----BEGIN RSA PRIV" + f"ATE KEY-----\n{made_up(64, 4)}\n-----END RSA PRIV" + "ATE KEY-----\n",
}


def scan_with_detect_secrets(folder):
    command = [sys.executable, "-m", "detect_secrets", "scan", "--no-verify", "--all-files"]
    baseline = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    write(folder, {".secrets.baseline": baseline})
    return json.loads(baseline)


def test_the_baseline_of_detect_secrets(tmp_path):
    write(tmp_path, {"teamai.yaml": TEAM, **SECRETS})
    assert len(lint_folder(tmp_path).findings) == len(SECRETS)
    baseline = scan_with_detect_secrets(tmp_path)
    assert lint_folder(tmp_path).brief == []

    baseline["results"]["docs/url.md"][0]["is_secret"] = True
    write(tmp_path, {".secrets.baseline": json.dumps(baseline)})
    write(tmp_path, {"docs/token.md": SECRETS["docs/token.md"] + f"And {github_token(1)}\n"})
    write(tmp_path, {"docs/password.md": f'password = "{made_up(18, 9)}"\n'})
    found = [(each.path, each.json["line"]) for each in lint_folder(tmp_path).findings]
    assert found == [("docs/password.md", 1), ("docs/token.md", 2), ("docs/url.md", 1)]


def test_a_secrets_baseline_at_the_top_of_a_product_repo(tmp_path):
    write(tmp_path, {".teamai/teamai.yaml": TEAM + "mode: self\n", ".teamai/docs/url.md": SECRETS["docs/url.md"]})
    assert lint_folder(tmp_path).status == 1
    scan_with_detect_secrets(tmp_path)
    assert lint_folder(tmp_path).status == 0


def test_a_broken_secrets_baseline_accepts_nothing(lint):
    outcome = lint({"docs/a.md": github_token(), ".secrets.baseline": "[]"})
    assert outcome.status == 1
    assert ".secrets.baseline" in outcome.scope["notChecked"][0]
