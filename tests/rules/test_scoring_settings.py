"""`scoring.yaml`: its values, and how a member's files merge."""

import pytest

from kit import NOBODY, PROJECTS, ROLES, TEAM, projects, roles, write
from teamlint.resolve.scoring import scoring_settings
from teams import context_of, resolver_of

ROOT, A, B = "scorers/scoring.yaml", "scorers/a/scoring.yaml", "scorers/b/scoring.yaml"
MANIFESTS = {ROLES: roles(dev={"scorers": "a"}, ops={"scorers": "b"}), PROJECTS: projects(web={})}
BOTH = "role dev + role ops"


@pytest.fixture
def merged(tmp_path):
    def settings_of(files, label=BOTH):
        with resolver_of(write(tmp_path, {"teamai.yaml": TEAM, **MANIFESTS, **files})) as resolver:
            return scoring_settings(resolver, context_of(resolver, label))

    return settings_of


@pytest.mark.parametrize(
    "text", ["", "# none\n", "null", "sessions: { attended: off }", "sessions: true\ndaily_limit: 0", "daily_limit: 08"]
)
def test_valid(lint, text):
    assert lint({ROOT: text}).brief == []


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        ("isolation: strict", "strict", "treats anything else as `verified`"),
        ("isolation:", "isolation", "treats anything else as `verified`"),
        ("batch: yes", "yes", "Write `true`"),
        ("sessions: off", "off", "Write `false`"),
        ("sessions: { attended: on }", "on", "`off`, `ask` or `auto`"),
        ("daily_limit: -1", "-1", "0 or more"),
        ("daily_limit: 1.5", "1.5", "whole number"),
        ("daily_limit: 1_000", "1_000", "whole number"),
        ("[batch]", "[batch]", "must be a mapping"),
    ],
)
def test_bad_value(lint, text, marked, says):
    found = lint({**MANIFESTS, A: text}).only
    assert found.brief == ("fail", "invalid-scoring", A, marked)
    assert says in found.says


@pytest.mark.parametrize(("text", "key"), [("dailyLimit: 3", "dailyLimit"), ("<<: { batch: true }", "<<")])
def test_unknown_key(lint, text, key):
    assert lint({ROOT: text}).brief == [("fail", "unknown-key", ROOT, key)]


def test_defaults(merged):
    assert merged({}) == {
        "isolation": ("best-effort", None),
        "batch": (False, None),
        "sessions.attended": ("off", None),
        "sessions.unattended": ("auto", None),
        "daily_limit": (10, None),
        "skill_routing": (False, None),
        "recall_adoption": (False, None),
    }


@pytest.mark.parametrize(
    ("files", "key", "expected"),
    [
        ({ROOT: "isolation: verified", A: "isolation: best-effort"}, "isolation", ("best-effort", A)),
        ({A: "isolation: best-effort", B: "isolation: verified"}, "isolation", ("verified", B)),
        ({ROOT: "isolation: strict"}, "isolation", ("verified", ROOT)),
        ({ROOT: "isolation: best-effort", A: "isolation:"}, "isolation", ("verified", A)),
        ({ROOT: "batch: true", A: "batch: false"}, "batch", (False, A)),
        ({ROOT: "batch: true", A: "batch: no"}, "batch", (True, ROOT)),
        ({A: "batch: true", B: "batch: true"}, "batch", (True, A)),
        ({A: "sessions: true", B: "sessions: { attended: ask }"}, "sessions.attended", ("ask", B)),
        ({ROOT: "sessions: false", A: "sessions: { attended: ask }"}, "sessions.unattended", ("off", ROOT)),
        ({ROOT: "daily_limit: 1", A: "daily_limit: 30", B: "daily_limit: 20"}, "daily_limit", (20, B)),
        ({ROOT: "daily_limit: 5.0", A: "daily_limit: -1"}, "daily_limit", (5, ROOT)),
        ({ROOT: "daily_limit: 5", A: "daily_limit: 0"}, "daily_limit", (0, A)),
        ({A: "skill_routing: true", B: "skill_routing: false"}, "skill_routing", (False, B)),
        ({ROOT: "recall_adoption: true"}, "recall_adoption", (True, ROOT)),
        ({"scorers/unlisted/scoring.yaml": "batch: true"}, "batch", (False, None)),
    ],
)
def test_merge(merged, files, key, expected):
    assert merged(files)[key] == expected


@pytest.mark.parametrize("files", [{B: "batch: ["}, {B: "[batch]"}, {A: "batch: true", B: "batch: false"}])
def test_scoring_stops_only_for_those_who_read_the_files(merged, files):
    assert merged(files) is None
    assert merged(files, "role dev") is not None


@pytest.mark.parametrize(
    ("manifests", "level", "contexts"),
    [
        ({}, "fail", [NOBODY]),
        (MANIFESTS, "warn", [BOTH]),
        ({ROLES: MANIFESTS[ROLES]}, "warn", [NOBODY, BOTH]),
        ({PROJECTS: projects(web={"scorers": "a, b"}, app={"scorers": "a"})}, "fail", ["project web"]),
    ],
)
def test_batch_clash(lint, manifests, level, contexts):
    found = lint({**manifests, A: "batch: true", B: "batch: false"}).only
    assert (*found.brief, found.contexts) == (level, "batch-clash", B, "false", contexts)


def test_the_settings_of_a_shared_folder_apply_to_nobody(lint):
    path = "scorers/unlisted/scoring.yaml"
    outcome = lint({**MANIFESTS, A: "batch: true", path: "batch: false"})
    assert outcome.brief == [("warn", "scoring-not-applied", path, None)]
