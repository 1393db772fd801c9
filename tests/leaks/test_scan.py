import subprocess
import sys
from functools import cache
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kit import github_token
from leaks.made_up import HEX, KEY_PLACES, PASSWORD_PLACES, PLAIN_PASSWORD_PLACES, VENDORS, Maker, found, split
from leaks.test_pasted import KEYS, PASSWORDS, places
from leaks.test_team_yaml import PLACES as YAML_PLACES
from teamlint.leaks import addresses
from teamlint.leaks.masking import MASK, redact
from teamlint.leaks.model import regex
from teamlint.leaks.prefilter import WINDOW, Prefilter
from teamlint.leaks.scan import DETECTORS, MOST_ADDRESSES, find_leaks

TOKEN = "ghp_" + Maker(1)(36)
PLACES = PASSWORD_PLACES + PLAIN_PASSWORD_PLACES + KEY_PLACES


def test_redact_masks_credentials_and_keeps_addresses():
    text = f"{TOKEN} postgres://app:{Maker(2)(16)}@10.1.2.3/shop"
    assert redact(text) == f"{MASK} postgres://app:{MASK}@10.1.2.3/shop"


@pytest.mark.parametrize("place", PLACES)
def test_redacted_text_is_clean(place):
    before, after = split(place)
    assert found(redact(before + Maker(3)(24) + after)) == []


@pytest.mark.parametrize("before", ["İİİ ẞ ", "\ud800\udfff ", "😀中文", "a\r\n\r\n", "\0"], ids=ascii)
def test_offsets_count_code_points(before):
    password = Maker(4)(16)
    assert found(f"{before}{TOKEN} {before}密码：{password}") == [TOKEN, password]


@pytest.mark.parametrize(
    ("lead", "secret"),
    [("", TOKEN), ("密码：", Maker(5)(16)), ("", "SK" + Maker(5)(32, HEX))],
    ids=["prefix", "Chinese label", "long word"],
)
def test_secret_across_a_window_boundary(lead, secret):
    for shift in range(-5, 3):
        assert found(" " * (WINDOW + shift) + lead + secret) == [secret]


def test_every_secret_on_one_long_line():
    make = Maker(6)
    secrets = [make(24) for _ in range(2000)]
    assert found("https://example.com?" + "&".join(f"token={secret}" for secret in secrets)) == secrets


FRAGMENTS = sorted({part for place in PLACES for part in split(place)} | {"10.1.2.3", ".corp", Maker(7)(24)})


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4)), st.lists(st.text(max_size=4)))
def test_any_text_gives_ordered_spans_and_loses_no_token(before, after):
    text = f"{''.join(before)} {TOKEN} {''.join(after)}"
    leaks = find_leaks(text)
    assert all(0 <= leak.start < leak.end <= len(text) for leak in leaks)
    assert all(first.end <= second.start for first, second in pairwise(leaks))
    assert TOKEN[4:] not in redact(text)


PASTED = sorted({part for _, place in places(PASSWORDS) + places(KEYS) + YAML_PLACES for part in split(place)})
PATHS = ("a.md", "a.py", "a.csv", ".pgpass", "token", "env/env.yaml", "env/secrets.yaml", "mcp/mcp.yaml")


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PASTED) | st.just(Maker(7)(32)) | st.text(max_size=3)), st.sampled_from(PATHS))
def test_any_file_gives_ordered_spans(parts, path):
    text = "".join(parts)
    leaks = find_leaks(text, path)
    assert all(0 <= leak.start < leak.end <= len(text) for leak in leaks)
    assert all(first.end <= second.start for first, second in pairwise(leaks))


def imports_detect_secrets(text):
    script = (
        "import sys; from teamlint.leaks.scan import find_leaks;"
        "find_leaks(sys.stdin.read()); print('detect_secrets' in sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", script], input=text, text=True, capture_output=True, check=True)
    return run.stdout.strip() == "True"


def test_detect_secrets_is_loaded_only_for_its_own_candidates():
    prose = (
        "Keep AWS keys, Slack tokens and GitHub passwords in the vault. aws_secret_access_key = ${AWS_KEY}\n"
        f"See global-configuration-reference-guide, commit {Maker(8)(40, HEX)}, TWILIO_SID=AC{'x' * 32}\n"
    )
    assert not imports_detect_secrets(prose + TOKEN)
    assert imports_detect_secrets("SK" + Maker(8)(32, HEX))


@cache
def prefilter_of(triggers):
    return Prefilter([*triggers, "\0"])  # the automaton needs a trigger of its own


def at_triggers(detector, text):
    hits = prefilter_of(detector.triggers).hits(text)
    return (regex(detector.pattern).match(text, start) for window in hits for _, start, _ in window)


def test_an_outline_hides_nothing_from_its_pattern():
    """A detector consults its outline only until that first matches, so other tests seldom reach it."""
    texts = [before + Maker(9)(24) + after for before, after in map(split, PLACES)]
    texts += [f"BEGIN {kind}PRIVATE KEY-----\n{Maker(9)(64)}" for kind in ("", "RSA ", "ENCRYPTED ", "SSH2 ENCRYPTED ")]
    texts += ["10.0.0.1", "172.31.255.1", "192.168.100.200", "--pwd x", '"--secretkey_base_staging", "x"']
    texts += [place.replace("@@", Maker(9)(24), 1) for _, place in places(PASSWORDS) + places(KEYS)]
    texts += [around.format(secret_of(Maker(seed))) for _, around, secret_of in VENDORS for seed in range(5)]
    texts += [f"https://mcp.example.com/{Maker(9)(24)}", f"Basic {Maker(9)(24)}"]
    for detector in (*DETECTORS, *addresses.detectors(())):
        if detector.outline:
            matches = [match for text in texts for match in at_triggers(detector, text) if match]
            assert matches, detector.triggers
            assert [each for each in matches if not regex(detector.outline).match(each.string, each.start())] == []


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line", ["{}", "export GH={}\r\n"])
def test_utf16_appended_to_ascii(line, codec):
    text = "A log.\n" + line.format(TOKEN).encode(codec).decode("ascii")
    assert found(text) == ["\0".join(TOKEN)]


def test_a_flood_of_addresses_hides_no_credential():
    found = find_leaks("at 10.42.7.19\n" * (MOST_ADDRESSES + 50) + github_token())
    assert [leak.kind for leak in found] == ["address"] * MOST_ADDRESSES + ["credential"]
