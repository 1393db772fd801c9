"""`.teamlint.yaml`, the profiles, and how flags combine with them."""

import pytest

from kit import ALIASES, TEAM, agent, aliases, github_token, roles, scorer, workflow
from teamlint.errors import CannotRun

CONFIG = ".teamlint.yaml"
HOST = {"rules/deploy.md": "Use db.orchard.corp.\n"}
HOST_FAILS = [("fail", "internal-address", "rules/deploy.md", "db.orchard.corp")]
CLAUDE_ONLY = {ALIASES: aliases(fast="claude: haiku"), "scorers/tests.md": scorer("model: fast")}
NEAR_MISS = {"agents/critic.yaml": agent("critic", "model: stronng")}


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "version: 1\n"])
def test_an_empty_config_changes_nothing(lint, text):
    assert lint({**HOST, CONFIG: text}).brief == HOST_FAILS


def test_tools_narrow_the_model_check(lint):
    assert lint({**CLAUDE_ONLY, CONFIG: "tools: [codex]\n"}).only.brief[:2] == ("fail", "alias-unmapped")
    assert lint({**CLAUDE_ONLY, CONFIG: "tools: [claude, codex]\n"}).only.brief[:2] == ("warn", "alias-partly-mapped")


def test_a_flag_replaces_the_config(lint):
    assert lint({**CLAUDE_ONLY, CONFIG: "tools: [codex]\n"}, "--tools", "claude").brief == []


@pytest.mark.parametrize("version", ["0.25.0", "0.25", "v0.25.0"])
def test_oldest_teamai(lint, version):
    files = {"manifest/roles.yaml": roles(dev={"env": "dev"})}
    assert lint(files).status == 0
    assert lint({**files, CONFIG: f"oldest-teamai: {version}\n"}).status == 1


def test_extra_names(lint):
    files = {
        ALIASES: aliases(fast="newtool: m1"),
        "agents/critic.yaml": agent("critic", "model: fast\ntargets: [newtool]"),
        "workflows/land.yaml": workflow("land", "id: a, prompt: Go, agent: my-own"),
    }
    assert {found.rule for found in lint(files).findings} >= {"alias-entry-dropped", "unknown-tool", "unknown-agent"}
    assert lint({**files, CONFIG: "extra-tools: [newtool]\nextra-agents: [my-own]\ntools: [newtool]\n"}).brief == []


@pytest.mark.parametrize("name", ["internal-address", "leaks"])
def test_a_level_for_a_rule_or_category(lint, name):
    outcome = lint({**HOST, CONFIG: f"rules: {{ {name}: warn }}\n"})
    assert (outcome.status, outcome.only.level) == (0, "warn")


def test_a_rule_that_is_off_is_named_in_the_scope(lint):
    outcome = lint({**HOST, CONFIG: "rules: { internal-address: off }\n"})
    assert (outcome.brief, outcome.scope["suppressed"]) == ([], 1)
    assert "internal-address" in outcome.scope["notChecked"][0]


def test_an_id_outranks_its_category(lint):
    assert lint({**HOST, CONFIG: "rules: { internal-address: fail, leaks: off }\n"}).brief == HOST_FAILS


def test_the_last_matching_override_wins(lint):
    config = (
        "overrides:\n"
        "  - { paths: [docs/], rules: { internal-address: off } }\n"
        "  - { paths: ['docs/new/**'], rules: { internal-address: warn } }\n"
    )
    text = HOST["rules/deploy.md"]
    outcome = lint({**HOST, "docs/old.md": text, "docs/new/a.md": text, CONFIG: config})
    assert [(found.level, found.path) for found in outcome.findings] == [
        ("warn", "docs/new/a.md"),
        ("fail", "rules/deploy.md"),
    ]


def test_excluded_files_are_listed_and_can_still_be_referred_to(lint):
    outcome = lint(
        {
            "scorers/vendored.md": scorer("samplingRate: 140", prompt=github_token()),
            "workflows/land.yaml": workflow("land", "id: a, prompt: Go, scorers: [vendored]"),
            CONFIG: "exclude: [scorers/vendored.md]\n",
        }
    )
    assert outcome.brief == []
    assert outcome.scope["skipped"] == [{"path": "scorers/vendored.md", "reason": "excluded"}]


def test_hosts(lint):
    config = "allowed-hosts: ['*.orchard.corp', 10.8.0.0/16]\ninternal-domains: [orchard-eng.com]\n"
    text = "db.orchard.corp 10.8.1.1 10.9.1.1 https://ci.orchard-eng.com/\n"
    outcome = lint({"rules/deploy.md": text, CONFIG: config})
    assert [found.brief[2:] for found in outcome.findings] == [
        ("rules/deploy.md", "10.9.1.1"),
        ("rules/deploy.md", "ci.orchard-eng.com"),
    ]


@pytest.mark.parametrize(
    ("text", "marked", "says"),
    [
        ("tool: [claude]\n", "tool", "`tools`"),
        ("tools: [claud]\n", "claud", "`claude`"),
        ("tools: claude\n", "claude", "list"),
        ("oldest-teamai: latest\n", "latest", "0.25.0"),
        ("profile: strct\n", "strct", "`strict`"),
        ("rules: { internal-adress: off }\n", "internal-adress", "`internal-address`"),
        ("rules: { internal-address: error }\n", "error", "`fail`"),
        ("allowed-hosts: [10.8.0.0/99]\n", "10.8.0.0/99", "not a host"),
        ("exclude: ['!']\n", "'!'", "not a pattern"),
        ("tools: [claude\n", "[", "never closed"),
        ("version: 2\n", "2", "`1`"),
    ],
)
def test_a_mistake_is_a_finding_and_the_rest_is_checked(lint, text, marked, says):
    mistake, *rest = lint({**HOST, CONFIG: text}).findings
    assert mistake.brief == ("fail", "invalid-config", CONFIG, marked)
    assert says in mistake.says
    assert [found.brief for found in rest] == HOST_FAILS


def test_the_config_cannot_hide_its_own_mistakes(lint):
    assert lint({CONFIG: "rules: { invalid-config: off }\nexclude: ['*']\nnonsense: 1\n"}).only.rule == "invalid-config"


def test_a_misnamed_config_is_reported(lint):
    assert lint({".teamlint.yml": "tools: [claude]\n"}).only.brief == ("fail", "invalid-config", ".teamlint.yml", None)


def test_an_embedded_team_has_its_own_config(lint):
    files = {
        "teamai.yaml": None,
        ".teamai/teamai.yaml": TEAM + "mode: self\n",
        ".teamai/rules/deploy.md": HOST["rules/deploy.md"],
    }
    assert lint(files).status == 1
    assert lint({**files, f".teamai/{CONFIG}": "exclude: [/rules/]\n"}).status == 0


def test_the_fast_profile_reports_only_failures(lint):
    assert len(lint({**HOST, **NEAR_MISS}).findings) == 2
    outcome = lint({**HOST, **NEAR_MISS}, "--profile", "fast")
    assert [found.brief for found in outcome.all] == HOST_FAILS
    assert outcome.scope["notChecked"]


def test_the_fast_profile_runs_a_rule_that_the_config_raises(lint):
    outcome = lint({**NEAR_MISS, CONFIG: "profile: fast\nrules: { alias-near-miss: fail }\n"})
    assert outcome.only.brief[:2] == ("fail", "alias-near-miss")


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        (["--select", "leaks"], ["internal-address"]),
        (["--select", "alias-near-miss,internal-address"], ["alias-near-miss", "internal-address"]),
        (["--ignore", "leaks"], ["alias-near-miss"]),
        (["--select", "models", "--ignore", "alias-near-miss"], []),
    ],
)
def test_select_and_ignore(lint, flags, rules):
    outcome = lint({**HOST, **NEAR_MISS}, *flags)
    assert [found.rule for found in outcome.all] == rules
    assert outcome.scope["notChecked"]


def test_a_mistyped_rule_in_a_flag_stops_the_run(lint):
    with pytest.raises(CannotRun, match="Did you mean `unknown-scorer`"):
        lint({}, "--ignore", "unknown-scorrer")
