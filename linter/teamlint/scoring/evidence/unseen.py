"""Changes that git's patch does not show. Text that git takes for binary is shown after all, and the rest is a gap."""

import codecs
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import unified_diff

from teamlint.scoring.evidence.patches import by_file
from teamlint.scoring.test_results.risk import FileChange, changes_in
from teamlint.scoring.test_results.test_files import language_of
from teamlint.source.store import Blob
from teamlint.source.tree import File

Read = Callable[[Sequence[str]], Iterator[Blob]]

_BINARY = re.compile(r"(?m)^Binary files .* differ\n")
_SUBMODULE = re.compile(r"(?m)^(?:index \S+|new file mode) 160000$")
_MOST_BYTES = 2 << 20  # more than the judge's prompts hold


def unseen_in(patch: str, changes: Sequence[FileChange]) -> list[str]:
    is_binary = any(change.binary for change in changes)
    return ["binary_changes_unseen"] * is_binary + ["submodule_changes_unseen"] * bool(_SUBMODULE.search(patch))


def with_hidden_text(patch: str, read_old: Read, read_new: Read) -> str:
    """The patch with hunks for UTF-16 text, and for code that holds a NUL, as one in a comment would hide all of it."""
    if not _BINARY.search(patch):
        return patch
    files = by_file(patch)
    hidden = {at: changes_in(file)[0] for at, file in enumerate(files) if _BINARY.search(file)}
    old_paths = {at: it.renamed_from or it.path for at, it in hidden.items() if "\nnew file mode " not in files[at]}
    new_paths = {at: it.path for at, it in hidden.items() if not it.deleted}
    old, new = _lines_by_file(old_paths, read_old), _lines_by_file(new_paths, read_new)
    for at in hidden:
        before, after = old.get(at, []), new.get(at, [])
        if before is not None and after is not None:
            old_name = f"a/{old_paths[at]}" if at in old_paths else "/dev/null"
            new_name = f"b/{new_paths[at]}" if at in new_paths else "/dev/null"
            hunks = "".join(f"{line}\n" for line in unified_diff(before, after, old_name, new_name, lineterm=""))
            files[at] = _BINARY.sub("", files[at]) + hunks if hunks else files[at]
    return "".join(files)


def _lines_by_file(paths: dict[int, str], read: Read) -> dict[int, list[str] | None]:
    blobs = read(list(paths.values())) if paths else ()
    return {at: _lines(path, blob) for (at, path), blob in zip(paths.items(), blobs, strict=True)}


def _lines(path: str, blob: Blob) -> list[str] | None:
    """None if the file is no text, or cannot be shown."""
    if blob.error or blob.size > _MOST_BYTES or not path.isprintable():
        return None
    is_wide = blob.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if not (is_wide or language_of(path) or File(path, blob).is_utf8):
        return None
    text = blob.data.decode("utf-16" if is_wide else "utf-8", "replace")
    # A sign between all its letters would hide a secret from redaction.
    sign = "" if text.count("\0") * 4 > len(text) else "\u2400"
    return text.replace("\0", sign).removesuffix("\n").split("\n")
