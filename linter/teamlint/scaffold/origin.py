"""Where teammates and CI can get teamlint."""

import json
import re
from typing import NamedTuple

from teamlint.scaffold.addresses import IGNORE_COMMENT, reported_lines
from teamlint.scaffold.site import Site


class Origin(NamedTuple):
    url: str
    rev: str

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file://")

    @property
    def uses_ssh(self) -> bool:
        return self.requirement.startswith("git+ssh://")

    @property
    def requirement(self) -> str:
        """As pip takes it, which does not read git's `host:path` form."""
        url = self.url if "://" in self.url else "ssh://" + re.sub(":/?", "/", self.url, count=1)
        return f"git+{url}@{self.rev}"

    @property
    def action(self) -> str | None:
        """As a workflow's `uses`, which reaches only github.com."""
        found = re.fullmatch(r"git\+\w+://(?:[^@/]+@)?github\.com/([^/]+/[^/@]+?)(?:\.git)?/?@.+", self.requirement)
        return f"{found[1]}@{self.rev}" if found else None

    def comment(self, site: Site, path: str) -> str:
        """What must end a line of this file that quotes the URL. It is empty unless the URL would be reported."""
        return IGNORE_COMMENT if reported_lines(site, path, f"repo: {json.dumps(self.url)}\n") else ""
