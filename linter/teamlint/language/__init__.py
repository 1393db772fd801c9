"""The language of what people read: how it is chosen, and its catalogue."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from teamlint import wording

CODES = ("en", "zh")


class RuleText(NamedTuple):
    summary: str
    remedy: str


class Language(NamedTuple):
    """A catalogue. English is the source, so its own is empty."""

    code: str
    rules: Mapping[str, RuleText] = {}  # by id; house and plugin rules have none
    phrases: Mapping[str, str] = {}  # by their English
    counts: Mapping[str, str] = {}  # by the English noun

    def say(self, phrase: str, **values: object) -> str:
        """A fixed phrase, with its `{fields}` filled in."""
        return self.phrases.get(phrase, phrase).format(**values)

    def counted(self, number: int, noun: str) -> str:
        return self.counts[noun].format(f"{number:,}") if noun in self.counts else wording.counted(number, noun)

    def joined(self, words: Iterable[str], most: int | None) -> str:
        if self is ENGLISH:
            return wording.joined(words, most=most)
        parts = list(words)
        some = self.say(", ").join(parts[:most])
        return self.say("{some}, of {count} in all", some=some, count=len(parts)) if most and parts[most:] else some


ENGLISH = Language("en")


@cache
def load(code: str) -> Language:
    if code == ENGLISH.code:
        return ENGLISH
    import tomllib

    catalogue = tomllib.loads(Path(__file__).with_name(f"{code}.toml").read_text(encoding="utf-8"))
    rules = {id: RuleText(**text) for id, text in catalogue["rules"].items()}
    return Language(code, rules, catalogue["phrases"], catalogue["counts"])


def choose(asked: str | None, team: str | None, *, locale: str | None = None, encoding: str = "utf-8") -> Language:
    """The language that was asked for, or else Chinese if the reader or the team has it and `encoding` can show it.

    `locale` is one that an editor states. An English locale overrules nobody: most are a default, not a choice.
    """
    if asked:
        return load(asked)
    wanted = "zh" in (team, _code_of(locale or ""), _of_environment())
    return load("zh") if wanted and "检查".encode(encoding, "ignore").decode(encoding) == "检查" else ENGLISH


def _of_environment() -> str | None:
    """As gettext reads it: the list in LANGUAGE comes first, unless the locale is C."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    preferred = [] if _code_of(locale) in ("c", "posix") else os.environ.get("LANGUAGE", "").split(":")
    return next((code for code in map(_code_of, [*preferred, locale]) if code in CODES), None)


def _code_of(locale: str) -> str:
    return re.split(r"[-_.@]", locale)[0].lower()
