"""Secrets that a team has already accepted in detect-secrets' `.secrets.baseline`."""

import json
import re
from collections.abc import Callable
from functools import cached_property

from teamlint.findings import Finding
from teamlint.rules.comments import CREDENTIAL_RULE
from teamlint.source.store import join
from teamlint.source.tree import Tree

SECRETS_BASELINE = ".secrets.baseline"


class KnownSecrets:
    def __init__(self, tree: Tree, trusted: Tree | None, note: Callable[[str], None]) -> None:
        self._tree = tree
        self._trusted = trusted
        self._note = note

    def accepts(self, finding: Finding) -> bool:
        path, start, end = finding.span
        if finding.rule != CREDENTIAL_RULE or start is None:
            return False
        known = self._entries.get(join(self._tree.prefix, path)) or self._entries.get(path)
        if not known:
            return False
        text = self._tree.read(path).text or ""
        value, lead = text[start:end], text[max(0, start - 200) : start]
        # It takes a webhook with its whole URL, and a JWT without its signature.
        url = re.search(r"https://\S*\Z", lead)
        if any(_hash(form) in known for form in (value, value.rpartition(".")[0] + ".", url[0] + value if url else "")):
            return True
        # Of a GitHub token or a private key it hashes only the marker, which any other would share.
        line = text.count("\n", 0, start) + 1
        header = re.search(r"(BEGIN[A-Z0-9 ]+)-----(\s*)\Z", lead)
        if header:
            return known.get(_hash(header[1])) == line - header[2].count("\n")
        return known.get(_hash(re.split(r"[_-]", value)[0])) == line

    @cached_property
    def _entries(self) -> dict[str, dict[str, int | None]]:
        """Each hash with its line, by path. An entry that an audit marked as a real secret is left out."""
        tree = self._trusted
        if tree is None:
            return {}
        file = tree.read(SECRETS_BASELINE) if SECRETS_BASELINE in tree.entries else tree.read_from_top(SECRETS_BASELINE)
        if file is None:
            return {}
        try:
            return {
                path.replace("\\", "/"): {
                    entry["hashed_secret"]: entry.get("line_number") for entry in entries if not entry.get("is_secret")
                }
                for path, entries in json.loads(file.text or "")["results"].items()
            }
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            self._note(f"which secrets {SECRETS_BASELINE} accepts, since it is not a baseline of detect-secrets")
            return {}


def _hash(value: str) -> str:
    from hashlib import sha1

    return sha1(value.encode("utf-8", "replace"), usedforsecurity=False).hexdigest()
