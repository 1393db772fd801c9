"""Internal addresses in what `init` writes, which the team's own hook must not refuse."""

import posixpath

from teamlint.rules.checks.leaks import INTERNAL_ADDRESS
from teamlint.rules.run import Run
from teamlint.rules.settings import CONFIG_FILE, Flags
from teamlint.scaffold.site import Site
from teamlint.source.roots import SETTINGS_FILE
from teamlint.source.store import Blob, MemoryStore
from teamlint.source.tree import Tree

IGNORE_COMMENT = f"  # teamlint: ignore[{INTERNAL_ADDRESS.id}]"


def reported_lines(site: Site, path: str, text: str) -> set[int]:
    """The lines, from 1, that would be reported if the file held this text. The rule itself is asked."""
    root = next((root for root in site.roots if not root or path.startswith(f"{root}/")), None)
    if root is None:
        return set()
    settings = [posixpath.join(root, name) for name in (CONFIG_FILE, SETTINGS_FILE)]
    texts = {name: site.read(name) for name in settings} | {path: text}
    blobs = {name: Blob(data, len(data)) for name, each in texts.items() if (data := each.encode())}
    tree = Tree(MemoryStore(blobs), root, root)
    # Selecting the rule by its id would switch it back on.
    results = Run(tree, Flags(select=("leaks",)), tree).results
    places = [result.place for result in results if result.rule == INTERNAL_ADDRESS.id]
    return {place.start.line for place in places if place.path == path and place.start}


def with_ignore_comments(site: Site, path: str, text: str) -> str:
    """Only where one is needed, since an unused comment is a finding too."""
    reported = reported_lines(site, path, text)
    lines = enumerate(text.splitlines(), 1)
    return "".join(f"{line}{IGNORE_COMMENT if number in reported else ''}\n" for number, line in lines)
