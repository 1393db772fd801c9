"""Reading and completing a log of labels that another program has written to."""

import json

import pytest

from kit import write
from scoring.kits.labels import line, remote_labels, send
from scoring.kits.machine import RUN, label
from teamlint.scoring.labels import store
from teamlint.scoring.labels.label import label_id

OTHER = label(run="r00c0ffee")


def test_other_runs_lines_are_not_parsed_in_any_spelling(machine, monkeypatch):
    spellings = [line(OTHER).decode(), json.dumps(OTHER, sort_keys=True) + "\r\n", json.dumps(label())]
    write(machine.data, {"scores/labels.jsonl": "".join(spellings)})
    parsed = []
    monkeypatch.setattr(store, "parse", lambda text: parsed.append(text) or json.loads(text))
    assert (store.logged_labels(machine.home, [RUN]), len(parsed)) == ([label()], 1)


@pytest.mark.parametrize("appended", [b"\n", line(OTHER)])
def test_another_runs_torn_line_is_reported(machine, capsys, appended):
    torn = line(OTHER).partition(b',"judge"')[0]
    write(machine.data, {"scores/labels.jsonl": (torn + appended + line(label())).decode()})
    assert store.logged_labels(machine.home, [RUN]) == [label()]
    assert "torn or damaged at line 1" in capsys.readouterr().err


def test_publishing_logs_no_label_twice_however_it_was_spelt(machine):
    remote = machine.with_remote()
    write(machine.data, {f"scores/pending/{label_id(each)}.json": json.dumps(each) for each in (label(), OTHER)})
    write(machine.data, {"scores/labels.jsonl": json.dumps(label(), sort_keys=True) + "\n"})
    assert send(machine).published
    assert (store.logged_labels(machine.home), len(remote_labels(remote))) == ([label(), OTHER], 2)
