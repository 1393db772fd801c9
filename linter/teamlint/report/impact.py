"""The words of `teamlint impact`, drawn from its JSON, and its report for a terminal."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from click import style

from teamlint.kinds import KINDS
from teamlint.report import members as words
from teamlint.report.impact_json import has_known_change
from teamlint.report.members import NOUNS, Data, Mark, aligned, names
from teamlint.report.terminal import log_line
from teamlint.resolve.contexts import NOBODY_LABEL, UNASSIGNED_LABEL
from teamlint.team.manifests import MEMBERS_FILE
from teamlint.wording import counted, joined

_HELD_WHOLE = {kind.id for kind in KINDS if kind.is_held_whole}
MARKS = {"breaking": "BREAKING", "risk": "RISKY"}
_MOST_CONTEXTS = 6
_MOST_PARTS = 4
_VERBS = {"added": "added", "removed": "removed", "altered": "changed"}
_GAINED = {
    "not-listed": "newly listed",
    "other-roles": "was limited to other roles",
    "replaced": "no longer replaced",
    "clash": "no longer clashes",
    "invalid": "valid again",
    "dropped": "no longer dropped",
    "not-allowed": "now allowed",
    "not-applied": "now applied by pull",
    "no-tool": "now reaches a tool",
    "tombstoned": "no longer in `.removed`",
    "no-prompt": "its prompt file is there now",
    "no-agent": "no longer lacks an agent",
    "no-workflow": "no longer lacks a workflow that it calls",
    "cycle": "its calls no longer form a cycle",
}


class Line(NamedTuple):
    effect: str  # `added`, `removed`, `altered`, `broken` or `fixed`
    subject: str
    detail: str


class Section(NamedTuple):
    title: str
    lines: list[Line]
    remark: str = ""  # in place of lines, where there are none


class Wording:
    def __init__(self, mark: Mark, *, verbose: bool) -> None:
        self._mark = mark
        self._most_contexts = None if verbose else _MOST_CONTEXTS
        self._most_parts = None if verbose else _MOST_PARTS

    def span(self, document: Data) -> str:
        base, head = document["base"], document["head"]
        end = self._mark(head["ref"]) if head else "the working tree"
        release = f", as teamai {document['teamai']['version']} delivers them" if document["teamai"] else ""
        return f"{end} with {self._mark(base['commit'][:7])}, where it left {self._mark(base['ref'])}{release}"

    def notices(self, team: Data) -> Iterator[str]:
        yield from (f"{words.ignored_effect(path, self._mark)}." for path in team["ignoredFiles"]["after"])
        before, after = team["stoppedBy"]["before"], team["stoppedBy"]["after"]
        if team["status"] != "kept":
            yield "The team is new." if team["status"] == "added" else "The team is gone."
        if after:
            verb = "is still stopped" if before else "stops"
            yield f"Pull {verb} for everyone: {words.stop_cause(after, self._mark)}."
        elif before and team["status"] == "kept":
            yield f"Pull works again: {names(before, self._mark)} had stopped it for everyone."
        yield from (f"Not checked: {self._mark(what)}" for what in team["notChecked"] if team["compared"])
        if not team["compared"]:
            yield "Nothing else was compared, since an invalid manifest does not say who receives what."

    def sections(self, team: Data) -> Iterator[Section]:
        if team["assignments"]:
            yield Section("Assigned roles", [self._assignment(each) for each in team["assignments"]])
        for group in team["groups"]:
            people = self._people(group) if len(group["contexts"]) < len(team["contexts"]) else ""
            yield Section(self._title(group["contexts"], team["contexts"]) + people, self._lines(group))
        for group in team["combinations"]:
            yield Section(f"Only in combination: {self._contexts(group['contexts'])}", self._lines(group))
        for key, title, verb in (("appeared", "New", "Has"), ("vanished", "Gone", "Had")):
            for group in team[key]:
                who = self._contexts(group["contexts"]) + self._people(group)
                yield Section(f"{title}: {who}", self._lines(group), f"{verb} only what is shared.")

    def reach(self, entry: Data, team: Data) -> str:
        """Whom a breaking or risky change reaches."""
        appeared = (context for group in team["appeared"] for context in group["contexts"])
        if set(entry["contexts"]).issuperset([*team["contexts"], *appeared]):
            return "every member"
        return self._contexts(entry["contexts"]) + self._people(entry)

    def _people(self, group: Data) -> str:
        users = group["users"] or []
        listed = [self._mark(user) for user in users if user is not None]
        people = [joined(listed, most=self._most_contexts)] * bool(listed) + ["all who are not listed"] * (
            None in users
        )
        return f" ({'; '.join(people)})" if people else ""

    def verdict(self, team: Data) -> str:
        kinds = Counter(entry["category"] for entry in team["review"])
        tally = [counted(kinds[key], f"{word.lower()} change") for key, word in MARKS.items() if kinds[key]]
        return f"{joined(tally)}. " * bool(tally) + self._extent(team)

    def _extent(self, team: Data) -> str:
        if not team["compared"]:
            return "Who is affected is unknown."
        if not has_known_change(team):
            return self._untraced(team) if team["untraced"] else "No change in what members receive."
        reached = {context for group in team["groups"] for context in group["contexts"]}
        counts = {key: sum(len(g["contexts"]) for g in team[key]) for key in ("combinations", "appeared", "vanished")}
        stops = team["stoppedBy"]["before"] != team["stoppedBy"]["after"]
        total = len(team["contexts"]) + counts["vanished"]
        hit = len(reached) + counts["vanished"]
        users = [each["user"] for each in team["assignments"]]
        listed = len(users) - (None in users)
        who = [counted(listed, "user")] * bool(listed) + ["everyone who is not listed"] * (None in users)
        least = "" if team["complete"] or stops or hit == total else "At least "
        affected = f"{least}{total if stops else hit:,} of {counted(total, 'context')} affected"
        parts = [
            affected if hit or stops or not (who or least) else "",
            f"roles change for {joined(who)}" if who else "",
            counted(counts["combinations"], "combination") if counts["combinations"] else "",
            f"{counts['appeared']:,} new" if counts["appeared"] else "",
            f"{counts['vanished']:,} gone" if counts["vanished"] else "",
        ]
        verdict = "; ".join(filter(None, parts)) or "the team changes"
        return f"{verdict[0].upper()}{verdict[1:]}."

    def footnotes(self, team: Data) -> Iterator[str]:
        reached = {context for group in team["groups"] for context in group["contexts"]}
        spared = [context for context in team["contexts"] if context not in reached]
        if team["untraced"] and (has_known_change(team) or not team["compared"]):
            yield self._untraced(team)
        if reached and spared and team["complete"] and team["stoppedBy"]["before"] == team["stoppedBy"]["after"]:
            yield f"Unaffected{' on their own' if team['combinations'] else ''}: {self._contexts(spared)}."
        if team["otherFiles"] and team["status"] == "kept":
            files = names(team["otherFiles"], self._mark, self._most_contexts)
            yield f"Changed, but not traced to any member: {files}."

    def _untraced(self, team: Data) -> str:
        files = names(team["untraced"], self._mark, self._most_contexts)
        return f"Members may be affected by changes that cannot be traced: {files}."

    def _assignment(self, change: Data) -> Line:
        mark, before, after = self._mark, change["before"], change["after"]
        subject = "users who are not listed" if change["user"] is None else f"user {mark(change['user'])}"

        def roles(ids: list[str] | None) -> str:
            if not ids:
                return "their own choice" if ids is None else "no role"
            return f"role{'s' * (len(ids) > 1)} {names(ids, mark, self._most_parts)}"

        if change["reason"]:
            return Line("broken", subject, f"{roles(before)} → no role, as {words.invalid([MEMBERS_FILE], mark)}")
        if before is None or after is None:
            return Line("altered", subject, f"{roles(before)} → {roles(after)}")
        gained, lost = [id for id in after if id not in before], [id for id in before if id not in after]
        parts = [f"{verb} {roles(ids)}" for verb, ids in (("gained", gained), ("lost", lost)) if ids]
        if not parts:
            return Line("altered", subject, f"primary role {mark(before[0])} → {mark(after[0])}")
        return Line("altered" if gained and lost else "added" if gained else "removed", subject, "; ".join(parts))

    def _title(self, contexts: list[str], everyone: list[str]) -> str:
        spared = len(everyone) - len(contexts)
        if not spared:
            return "Every member"
        if len(contexts) > _MOST_CONTEXTS and spared * 2 <= len(contexts):
            reached = set(contexts)
            return f"All but {self._contexts([each for each in everyone if each not in reached])}"
        return self._contexts(contexts)

    def _contexts(self, labels: list[str]) -> str:
        most = self._most_contexts
        shown = labels if most is None or len(labels) <= most + 1 else labels[:most]
        more = f", and {len(labels) - len(shown):,} more" if len(shown) < len(labels) else ""
        own = (NOBODY_LABEL, UNASSIGNED_LABEL)
        return ", ".join(label if label in own else self._mark(label) for label in shown) + more

    def _lines(self, group: Data) -> list[Line]:
        return [self._line(change) for change in group["changes"]]

    def _line(self, change: Data) -> Line:
        mark = self._mark
        if change["change"] == "held":
            return Line("broken", words.hold_subject(change), f"held: {words.hold_cause(change, mark)}")
        if change["change"] == "released":
            return Line("fixed", words.hold_subject(change), f"no longer held by {names(change['causes'], mark)}")
        subject = f"{NOUNS[change['type']]} {mark(change['name'])}"
        match change["change"]:
            case "clash":
                return self._clash(change, subject)
            case "clash-resolved":
                return Line("fixed", subject, "no longer clashes")
            case "unscored":
                return Line("broken", subject, f"runs without scorer {mark(change['scorer'])}, which this member lacks")
            case "scored":
                return Line("fixed", subject, f"gets its scorer {mark(change['scorer'])}")
            case "setting":
                old, new = (words.setting(change[side]["value"]) for side in ("before", "after"))
                place = change["after"]["path"]
                return Line("altered", subject, f"{old} → {new}, {f'set in {mark(place)}' if place else 'the default'}")
            case "model":
                return self._model(change, subject)
            case "withheld":
                return Line("broken", subject, f"{mark(change['path'])}, withheld: {words.why_withheld(change, mark)}")
            case "altered":
                return Line("altered", subject, self._alteration(change))
            case action:
                why = self._why_added(change) if action == "added" else self._why_removed(change)
                return Line(action, subject, mark(change["path"]) + (f", {why}" if why else ""))

    def _clash(self, change: Data, subject: str) -> Line:
        if change["type"] in _HELD_WHOLE or change["type"] == "scoring":
            cause = words.hold_cause(change | {"reason": "clash"}, self._mark)
            return Line("broken", words.hold_subject(change), f"held: {cause}")
        return Line("broken", subject, f"withheld: it is defined {words.places(change['causes'], self._mark)}")

    def _model(self, change: Data, subject: str) -> Line:
        before, after = change["before"], change["after"]
        old, new = (words.model(cell, change["type"], self._mark) for cell in (before, after))
        is_broken = after is not None and after["outcome"] in ("fails", "held")
        rule = f", as {words.deciding_rule(after, self._mark)}" if after and after["rule"] == "aliases-broken" else ""
        tools = names(change["tools"], self._mark, self._most_parts and self._most_parts - 1)
        return Line("broken" if is_broken else "altered", subject, f"on {tools}: {old} → {new}{rule}")

    def _alteration(self, change: Data) -> str:
        mark, previous = self._mark, change["previousPath"]
        place = f"{mark(previous)} → {mark(change['path'])}" if previous else mark(change["path"])
        by_action: dict[str, list[str]] = {}
        for edit in change["edits"]:
            by_action.setdefault(edit["change"], []).append(self._part(edit))
        edits = [f"{joined(parts, most=self._most_parts)} {_VERBS[action]}" for action, parts in by_action.items()]
        return f"{place}, {'; '.join(edits) or 'same content'}"

    def _part(self, edit: Data) -> str:
        name = "text" if edit["part"] == "text" else self._mark(edit["name"])
        values = f" ({self._mark(edit['before'])} → {self._mark(edit['after'])})" if "before" in edit else ""
        lines = f" (+{edit['linesAdded']} -{edit['linesRemoved']})" if edit["linesAdded"] is not None else ""
        return f"{'step ' if edit['part'] == 'step' else ''}{name}{lines}{values}"

    def _why_added(self, change: Data) -> str:
        if change["reason"] in ("moved", "root-skill") and change["causes"]:
            return f"moved from {names(change['causes'], self._mark)}"
        return _GAINED.get(change["reason"], "")

    def _why_removed(self, change: Data) -> str:
        moved = f"moved to {names(change['causes'], self._mark)}" if change["causes"] else ""
        match change["reason"]:
            case None | "moved":
                return moved
            case "not-listed":
                return "no longer listed"
            case _:
                return ": ".join(filter(None, [moved, words.why_withheld(change, self._mark)]))


_SIGNS = {
    "added": ("+", "green"),
    "removed": ("-", "red"),
    "altered": ("~", "yellow"),
    "broken": ("!", "red"),
    "fixed": ("+", "green"),
}


def render(document: Data, *, verbose: bool) -> str:
    wording = Wording(log_line, verbose=verbose)
    blocks = []
    for team in document["teams"]:
        if len(document["teams"]) > 1:
            blocks.append(style(f"Team {log_line(team['root'])}", bold=True, underline=True))
        colour = "red" if team["stoppedBy"]["after"] else None
        blocks.append("\n".join(style(notice, fg=colour, bold=True) for notice in wording.notices(team)))
        blocks += ["\n".join(_for_review(entry, wording.reach(entry, team))) for entry in team["review"]]
        blocks += ["\n".join(_section(section)) for section in wording.sections(team)]
        blocks.append("\n".join([style(wording.verdict(team), bold=True), *wording.footnotes(team)]))
    return "\n\n".join(filter(None, blocks)) + f"\nCompared {wording.span(document)}.\n"


def _for_review(entry: Data, reach: str) -> Iterator[str]:
    mark = style(MARKS[entry["category"]], fg="red" if entry["category"] == "breaking" else "yellow", bold=True)
    yield f"{mark} {log_line(entry['message'])}"
    yield f"  in       {log_line(place(entry))} [{entry['rule']}]"
    if entry["before"] and entry["after"]:
        yield from (f"  {side:8} {log_line(', '.join(entry[side]))}" for side in ("before", "after"))
    if reach:
        yield f"  reaches  {reach}"


def place(entry: Data) -> str:
    more = f" and {counted(len(entry['related']), 'more place')}" if entry["related"] else ""
    return f"{entry['path']}{f':{line}' if (line := entry['line']) else ''}{more}"


def _section(section: Section) -> Iterator[str]:
    yield style(section.title, bold=True)
    rows = aligned([(line.subject, line.detail) for line in section.lines])
    for line, (subject, detail) in zip(section.lines, rows, strict=True):
        sign, colour = _SIGNS[line.effect]
        yield f"  {style(f'{sign} {subject}', fg=colour, bold=line.effect == 'broken')}  {detail}"
    if not section.lines:
        yield f"  {section.remark}"
