"""Batching, isolation, the judge's model and the team's settings."""

import pytest

from kit import ALIASES, ROLES, aliases, roles, write
from scoring.kits.drivers import Driver, attempts, code, logged, passes, score
from scoring.kits.machine import RUN, TIDY, run_record, tidy

A = Driver()
VERIFIED = Driver(isolation="verified")
SETTINGS = "scorers/scoring.yaml"
OTHER = tidy(prompt="Is it short?")
FAST = {ALIASES: aliases(fast="codex: {model: gpt-5-mini, effort: low}")}


def two_scorers(machine, other=OTHER, **step):
    record = run_record(scorers={"tidy": TIDY, "short": other})
    record["definition"]["steps"][0]["scorers"] |= step
    return machine.store(record)


class TestBatches:
    def test_one_lease_and_one_answer(self, machine):
        two_scorers(machine, batch=True)
        lease = A.lease()
        assert (lease["scorers"], list(lease["rubrics"]), lease["batched"]) == (["tidy", "short"],) * 2 + (True,)
        assert not {"scorer", "rubric"} & set(lease)
        assert lease["answer"]["schema"]["required"] == ["tidy", "short"]
        assert A.lease() == lease | {"handedBack": True}
        done = A.submit(lease, {"short": "messy", "tidy": "ok", "extra": "any"}, usage={"inputTokens": 9})
        assert [(each["scorer"], each["passed"]) for each in done["data"]["labels"]] == [
            ("tidy", True),
            ("short", False),
        ]
        judges = [each["judge"] for each in logged(machine)]
        assert [(each.get("usage"), each["batched"]) for each in judges] == [({"inputTokens": 9}, True), (None, True)]

    @pytest.mark.parametrize("answer", ["ok", {"tidy": "ok"}, {"tidy": "ok", "short": "great"}])
    def test_one_bad_label_refuses_the_whole_answer(self, machine, answer):
        two_scorers(machine, batch=True)
        assert code(A.submit(A.lease(), answer)) == "label_invalid"
        assert (logged(machine), {each["status"] for each in attempts(machine)}) == ([], {"leased"})

    @pytest.mark.parametrize(
        ("team", "workflow", "step", "batched"),
        [(None, None, None, False), (True, None, None, True), (True, False, None, False), (False, False, True, True)],
    )
    def test_the_nearest_setting_wins(self, machine, team, workflow, step, batched):
        write(machine.team, {SETTINGS: "" if team is None else f"batch: {str(team).lower()}\n"})
        record = two_scorers(machine, batch=step)
        record["definition"]["defaults"] = {"scorers": {"batch": workflow}}
        machine.store(record)
        assert ("batched" in A.lease()) == batched

    def test_a_request_outranks_the_step(self, machine):
        two_scorers(machine, batch=False)
        score("--run", RUN, "--step", "fix", "--scorer", "tidy", "short", "--batch", "--queue")
        assert A.lease()["scorers"] == ["short", "tidy"]

    @pytest.mark.parametrize("extra", ["model: opus", "isolation: verified"])
    def test_a_scorer_that_needs_another_judge_stays_out(self, machine, extra):
        two_scorers(machine, tidy(extra), batch=True)
        assert A.lease()["scorer"] == "tidy"

    def test_a_batch_with_a_missing_member_is_released_whoever_holds_it(self, machine):
        two_scorers(machine, batch=True)
        lease = A.lease()
        next(
            path for path in machine.data.glob("scores/attempts/*/a*") if path.parent.name not in lease["ref"]
        ).unlink()
        assert code(A.submit(lease, {"tidy": "ok", "short": "ok"})) == "lease_unknown"
        assert Driver("b").lease()["scorers"] == ["tidy", "short"]


class TestIsolation:
    @pytest.mark.parametrize(
        ("scorer", "team", "member"),
        [("isolation: verified", "best-effort", ""), ("isolation: best-effort", "verified", ""), ("", "strict", "")]
        + [("", "best-effort", level) for level in ("verified", "sandboxed")],
    )
    def test_the_strictest_wins(self, machine, scorer, team, member):
        machine.store(run_record(scorers={"tidy": tidy(scorer)}, steps=passes(2)))
        write(machine.team, {SETTINGS: f"isolation: {team}\n"})
        write(machine.user, {".teamai/config.yaml": f"scoring: {{isolation: {member}}}\n" if member else None})
        assert A.next() == {"idle": {"open": 2, "leased": 0}}
        lease = VERIFIED.lease()
        assert code(VERIFIED.submit(lease, isolation="best-effort")) == "isolation_unmet"
        assert "data" in VERIFIED.submit(lease)
        assert logged(machine)[0]["judge"]["isolation"] == "verified"

    def test_the_teams_setting_counts_as_it_is_at_the_submit(self, machine):
        machine.store(run_record())
        lease = A.lease()
        write(machine.team, {SETTINGS: "isolation: verified\n"})
        assert code(A.submit(lease, isolation="verified")) == "isolation_unmet"

    def test_the_role_chooses_the_settings_and_stays_in_the_submit_command(self, machine):
        machine.store(run_record())
        manifest = roles(ops={"scorers": "ops"}, dev={})
        write(machine.team, {ROLES: manifest, "scorers/ops/scoring.yaml": "isolation: verified\n"})
        assert "idle" in Driver(flags=["--role", "ops"]).next()
        assert Driver(flags=["--role", "dev"]).lease()["submit"].endswith("--stdin --role dev")
        assert code(score("--next", "--json", A.next_payload(), "--role", "opz")) == "invalid_arguments"


@pytest.mark.parametrize("broken", [{SETTINGS: "batch: [\n"}, {SETTINGS: "- a\n"}, {".teamlint.yaml": "rules: [\n"}])
def test_broken_settings_stop_scoring(machine, broken):
    machine.store(run_record(steps=passes(2)))
    lease = A.lease()
    write(machine.team, broken)
    done = score("--next", "--json", A.next_payload())
    assert (done["data"], next(iter(broken)) in done["stderr"]) == ({"idle": {"open": 0, "leased": 0}}, True)
    queued = score("--run", "r00000000", "--step", "fix", "--scorer", "tidy", "--queue")
    assert code(A.submit(lease)) == code(queued) == "scoring_settings_invalid"
    assert A.submit(lease, outcome="released")["data"]["settled"]["status"] == "released"


class TestModels:
    def judge(self, machine, model, tools, team=FAST, own=None):
        machine.store(run_record(scorers={"tidy": tidy(model and f"model: {model}")}))
        write(machine.team, team)
        write(machine.user, {".teamai/models/aliases.yaml": own})
        data = Driver(tools=tools).next()
        if "lease" not in data:
            assert data["idle"] == {"open": 1, "leased": 0}
            return data["skipped"][0]["code"]
        return {key: value for key, value in data["lease"]["judge"].items() if key not in ("isolation", "access")}

    def test_without_one_any_tool_will_do(self, machine):
        assert self.judge(machine, "", ["mine", "claude"]) == {"tool": "mine", "by": "tool_default"}

    def test_a_literal_needs_a_known_tool(self, machine):
        assert self.judge(machine, "m-1", ["mine"]) == "judge_model_unavailable"
        assert self.judge(machine, "m-1", ["mine", "cursor"]) == {
            "tool": "cursor",
            "by": "scorer",
            "model": {"name": "m-1"},
        }

    @pytest.mark.parametrize("tool", ["codex", "tcodex", "openai"])
    def test_an_alias_takes_the_first_tool_that_it_maps(self, machine, tool):
        assert self.judge(machine, "fast", ["claude", "anthropic"]) == "judge_model_unavailable"
        model = {"name": "gpt-5-mini", "effort": "low"}
        assert self.judge(machine, "fast", ["claude", tool]) == {
            "tool": tool,
            "by": "scorer",
            "model": model,
            "alias": "fast",
        }
        A.submit(Driver(tools=[tool]).lease())
        recorded = logged(machine)[0]["judge"]
        assert (recorded["model"], recorded["effort"]) == (
            {"requested": "gpt-5-mini", "alias": "fast"},
            {"requested": "low"},
        )

    def test_the_members_entry_wins(self, machine):
        assert self.judge(machine, "fast", ["claude"], own=aliases(fast="claude: haiku"))["model"] == {"name": "haiku"}

    def test_the_member_may_ask_for_the_default(self, machine):
        judge = self.judge(machine, "fast", ["codex"], own=aliases(fast="codex: ~"))
        assert judge == {"tool": "codex", "by": "tool_default", "alias": "fast", "noModel": "local"}

    @pytest.mark.parametrize(("model", "broken"), [("m-1", {"team": {ALIASES: "a: ["}}), ("fast", {"own": "a: ["})])
    def test_broken_aliases(self, machine, model, broken):
        assert self.judge(machine, model, ["codex"], **broken) == "judge_model_unavailable"
