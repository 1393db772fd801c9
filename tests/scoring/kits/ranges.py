"""`judge range`, run in this process."""

import json

import pytest
from click.testing import CliRunner

from teamlint.cli.group import teamlint
from teamlint.errors import CannotRun

JUDGE = ("--tool", "openai", "--model", "m-1")


def judge(*arguments, range="main..HEAD", by=JUDGE):
    """In this process. The status is `return_value`."""
    words = ["judge", "range", range, *map(str, arguments), *by]
    return CliRunner().invoke(teamlint, words, standalone_mode=False, catch_exceptions=False)


def report(*arguments, **options):
    done = judge(*arguments, "--json", **options)
    return done.return_value, json.loads(done.stdout)


def refusal(*arguments, **options):
    with pytest.raises(CannotRun) as raised:
        judge(*arguments, **options)
    return str(raised.value)
