"""What must not be in the repo: credentials, internal addresses, and the private records of judging."""

import re
from collections.abc import Iterator

from teamlint.findings import Finding, Span
from teamlint.leaks.model import Leak
from teamlint.rules.context import RuleContext, Scan, every_file
from teamlint.rules.files import LIMIT_EXCEEDED, UNREADABLE_FILE, reported
from teamlint.rules.rule import Rule, check
from teamlint.rules.secrets import MOST_PER_FILE, leaks_in, value_of
from teamlint.source.roots import CONFIG_FILE
from teamlint.source.tree import File
from teamlint.team.documents import unread_fault
from teamlint.team.layout import is_generated
from teamlint.wording import counted, joined

LEAKED_CREDENTIAL = Rule("leaked-credential", "fail", "leaks", "A file holds a credential.")
INTERNAL_ADDRESS = Rule("internal-address", "fail", "leaks", "A file names a private host or address.")
COMMITTED_JUDGE_DATA = Rule("committed-judge-data", "warn", "safety", "Judge reasoning or labels are in the repo.")

_SHORTEST_REVIEWED = 16  # from this length, teamai's own review fails a credential, sample or not
_STARTS_AS_UTF16 = rb"\A(?:\xff\xfe|\xfe\xff|\0?(?:[\t-~]\0){4})"

_REASONING = "a judge's reasoning, which quotes the judged work and is never meant to be shared"
_LABELS = "one machine's own labels, which teamai does not read from here"
# Below a `scores/` folder, as the scoring runtime names them.
_STORES = {
    r"reasoning(?=/[^/]+\.md\Z)": _REASONING,
    r"raw(?=/[^/]+\.txt\Z)": "a judge's raw output, which quotes the judged work and is never meant to be shared",
    r"evidence(?=/[^/]+/)": "the evidence given to a judge, with diffs and transcripts of a member's work",
    r"labels\.jsonl\Z": _LABELS,
    r"(?:pending|attempts|rubrics)(?=/.+\.json\Z)": "one machine's scoring state, which teamai does not read from here",
    r"[^/]++(?=/\d{4}-\d\d\.jsonl\Z)": "published labels, which belong on the branch `teamai-reports`",
}


def _find_unread(file: File, _: None) -> Iterator[str]:
    """Why the rules for text passed the file over, or else that it is not UTF-8."""
    if file.text is None:
        yield "binary file" if file.is_binary else "unreadable" if file.error else "too large"
    elif not file.is_utf8:
        yield ""


LEAKS = Scan(leaks_in, lambda ctx: dict.fromkeys(ctx.files_of(every_file), ctx.settings.hosts))
UNREAD = Scan(_find_unread, every_file)


@check(LEAKED_CREDENTIAL, INTERNAL_ADDRESS, scans=[LEAKS])
def leaks(ctx: RuleContext) -> Iterator[Finding]:
    for file, leaks in ctx.scan(LEAKS):
        found = [leak for leak in leaks if not _is_own_host(ctx, file, leak)]
        # The config has to name the hosts that it allows or forbids.
        for kind in ("credential",) if file.path == CONFIG_FILE else ("credential", "address"):
            of_kind = [leak for leak in found if leak.kind == kind]
            if len(of_kind) > MOST_PER_FILE:
                of_kind.sort(key=lambda leak: leak.is_doubtful)  # so that warnings crowd out no failure
                ctx.could_not_check(f"{file.path} past its first {MOST_PER_FILE:,} leaks of one kind")
            yield from (_finding(file, leak) for leak in of_kind[:MOST_PER_FILE])


@check(LEAKED_CREDENTIAL, UNREADABLE_FILE, LIMIT_EXCEEDED, scans=[UNREAD])
def unscanned_files(ctx: RuleContext) -> Iterator[Finding]:
    foreign = []
    for file, _ in ctx.scan(UNREAD):
        if file.is_whole:
            # Any other binary file is only listed as skipped.
            if not file.is_binary or re.match(_STARTS_AS_UTF16, file.data):
                foreign.append(file.path)
        elif not file.is_binary and file.path not in ctx.team.documents.opened:
            yield reported(unread_fault(file), UNREADABLE_FILE if file.error else LIMIT_EXCEEDED, "leaks")
    if foreign:
        ctx.could_not_check(f"secrets and labels beyond ASCII in what is not UTF-8: {joined(sorted(foreign), most=10)}")


def _is_own_host(ctx: RuleContext, file: File, leak: Leak) -> bool:
    """Everyone who has the repo knows where it came from."""
    return leak.kind == "address" and value_of(leak, file).lower() == ctx.settings.own_host


def _finding(file: File, leak: Leak) -> Finding:
    span = Span(file.path, leak.start, leak.end)
    if leak.kind == "address":
        allow = f"list it under `allowed-hosts` in `{CONFIG_FILE}`"
        if leak.is_doubtful:
            message = f"this {leak.label} looks like a textbook example, but may be real"
            help = f"If it is real, use a variable that each member sets. If not, {allow}."
            return INTERNAL_ADDRESS.at(span, message, help, level="warn", review_fails=True)
        help = f"Use a placeholder, or a variable that each member sets. If it may be shared, {allow}."
        return INTERNAL_ADDRESS.at(span, f"this {leak.label} is visible to everyone who gets the repo", help)
    if leak.is_doubtful:
        message = f"this {leak.label} may be a sample, but everyone who gets the repo can read it"
        help = "If it is real, revoke it and refer to a variable. If not, write a placeholder such as `<your-key>`."
        is_long = len(value_of(leak, file)) >= _SHORTEST_REVIEWED
        return LEAKED_CREDENTIAL.at(span, message, help, level="warn", review_fails=is_long)
    help = "Revoke it if it was ever pushed. Refer to a variable instead, and declare that in `env/secrets.yaml`."
    return LEAKED_CREDENTIAL.at(span, f"this {leak.label} is readable by everyone who gets the repo", help)


@check(COMMITTED_JUDGE_DATA)
def judge_data(ctx: RuleContext) -> Iterator[Finding]:
    stores: dict[tuple[str, str], int] = {}
    for path in ctx.team.tree.entries:
        if not is_generated(path) and (store := _by_place(path) or _by_content(ctx, path)):
            stores[store] = stores.get(store, 0) + 1
    for (path, content), files in stores.items():
        holder = "this file" if path in ctx.team.tree.entries else f"this folder of {counted(files, 'file')}"
        help = "Remove it with `git rm -r --cached`, and add it to `.gitignore`."
        yield COMMITTED_JUDGE_DATA.at(Span(path), f"{holder} holds {content}", help)


def _by_place(path: str) -> tuple[str, str] | None:
    at = f"/{path}".find("/scores/")
    # A skill or a doc may well be about some other scores.
    if at < 0 or path.startswith(("skills/", "docs/")):
        return None
    below = at + len("scores/")
    for pattern, content in _STORES.items():
        if found := re.match(pattern, path[below:]):
            return path[: below + found.end()], content
    return None


def _by_content(ctx: RuleContext, path: str) -> tuple[str, str] | None:
    """A record that was copied elsewhere under its own name."""
    name = path.rpartition("/")[2]
    if name == "labels.jsonl":
        first = (ctx.team.tree.read(path).text or "").partition("\n")[0]
        return (path, _LABELS) if all(key in first for key in ('"scorer"', '"sourceHash"', '"scoredAt"')) else None
    if len(name) > 64 and re.fullmatch(r"[0-9a-f]{64}\.md", name):
        is_reasoning = re.match(r"scorer: .*\nrubric\.sourceHash: ", ctx.team.tree.read(path).text or "")
        return (path, _REASONING) if is_reasoning else None
    return None
