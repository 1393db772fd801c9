"""The scan: runs every detector where its triggers occur, and settles what overlaps."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain

from teamlint.leaks import (
    addresses,
    assignments,
    calls,
    columns,
    commands,
    defaults,
    detect_secrets,
    nearby,
    pipes,
    records,
    sentences,
    spans,
    tokens,
    urls,
)
from teamlint.leaks.doubt import weighed
from teamlint.leaks.model import UNSCANNED, Detector, Document, HostPolicy, Leak, credential, regex
from teamlint.leaks.prefilter import Prefilter
from teamlint.leaks.samples import is_program
from teamlint.leaks.team_yaml import TeamYaml, is_team_yaml

# More say nothing new about a file. The search for credentials goes on.
MOST_ADDRESSES = 10_000
_MOST_REAL_HOSTS = 1100  # which are more than a report lists

# Most specific first: where findings overlap, the earlier detector gives the label.
_BY_SHAPE = (*tokens.DETECTORS, *detect_secrets.DETECTORS)
_BY_PLACE = (
    *urls.DETECTORS,
    *commands.DETECTORS,
    *assignments.DETECTORS,
    urls.ENCODED_LOGIN,
    *columns.DETECTORS,
    *records.DETECTORS,
)
# These are less sure where a value starts and ends, so they count only where no other finds anything.
_BY_CONTEXT = (
    *commands.GUESSES,
    *pipes.DETECTORS,
    *calls.DETECTORS,
    *defaults.DETECTORS,
    *sentences.DETECTORS,
    *nearby.DETECTORS,
)
DETECTORS = (*_BY_SHAPE, *_BY_PLACE, *_BY_CONTEXT)
_GUESSES = range(len(DETECTORS) - len(_BY_CONTEXT), len(DETECTORS))


def find_leaks(text: str, path: str = "", hosts: HostPolicy = HostPolicy(), most: int = 0) -> list[Leak]:  # noqa: B008
    """Every credential and internal address, in order and without overlap.

    `path` tells what sort of text it is: program code, a test, or one of teamai's own files.
    After more than `most` certain credentials, the scan may stop and give the rest as one, labelled UNSCANNED.
    """
    scanner, document = _scanner(tuple(hosts.internal_domains)), _document(text, path, hosts)
    found: list[tuple[int, Leak]] = []
    credentials, next_count = 0, most + most // 10 or -1
    for rank, leak in scanner.scan(document):
        credentials += leak.kind == "credential" and (not found or found[-1][1].start != leak.start)
        found.append((rank, leak))
        if credentials == next_count:
            next_count *= 4
            cut = leak.start - len(document.line_before(leak.start))
            head = find_leaks(text[:cut], path, hosts)
            if sum(each.kind == "credential" and not each.is_doubtful for each in head) > most:
                return [*head, credential(UNSCANNED, cut, len(text))]
    by_format = [*records.declared_secrets(text, path), *columns.secrets_by_file_name(document)]
    if is_team_yaml(path):
        yaml = TeamYaml(document)
        by_format += yaml.leaks()
        if unfolded := yaml.unfolded():
            found += scanner.scan(document._replace(text=unfolded))
    found += ((len(DETECTORS), leak) for leak in by_format)
    if "\ufffd" in text:
        found += _scan_double_byte(scanner, document)
    if "\0" in text:
        found += _scan_utf16(scanner, document)
    return _settled(document, found) if found else []


def find_leaks_in_binary(data: str, path: str, hosts: HostPolicy) -> list[Leak]:
    """The leaks in the text that binary data holds: runs of UTF-16, and what lies before or after all NULs.

    Elsewhere, labels and addresses occur by chance. `data` has a character for each byte.
    """
    scanner = _scanner(tuple(hosts.internal_domains))
    document = _document(data, path, hosts)
    found = [(0, leak) for leak in _settled(document, list(_scan_utf16(scanner, document)))]
    head, tail = data.find("\0"), data.rfind("\0") + 1
    for at, text in ((0, data[:head]), (tail, data[tail:])):
        found += (
            (0, leak._replace(start=at + leak.start, end=at + leak.end)) for leak in find_leaks(text, path, hosts)
        )
    return [leak for _, leak in spans.merged(found)]


def _document(text: str, path: str, hosts: HostPolicy) -> Document:
    return Document(text, is_program(path), hosts, path)


class _Runner:
    """A detector with its rank, and its pattern once that is needed."""

    def __init__(self, rank: int, detector: Detector) -> None:
        self.rank = rank
        self.detector = detector
        self.match: Callable[[str, int], re.Match[str] | None] = self._match_before_compiling

    def _match_before_compiling(self, text: str, position: int) -> re.Match[str] | None:
        if self.detector.outline and not regex(self.detector.outline).match(text, position):
            return None
        self.match = regex(self.detector.pattern).match
        return self.match(text, position)


class DetectorSet:
    """Runs detectors over a text in one pass, each only where one of its triggers occurs."""

    def __init__(self, detectors: Sequence[Detector]) -> None:
        waiting: dict[str, list[_Runner]] = {}
        for rank, detector in enumerate(detectors):
            runner = _Runner(rank, detector)
            for trigger in detector.triggers:
                waiting.setdefault(trigger, []).append(runner)
        self._prefilter = Prefilter(list(waiting))
        self._waiting = [waiting[trigger] for trigger in self._prefilter.triggers]

    def scan(self, document: Document) -> Iterator[tuple[int, Leak]]:
        """Each leak, with the index of its detector. They may overlap, and come in no fixed order."""
        text, waiting = document.text, self._waiting
        addresses_left = MOST_ADDRESSES if document.hosts.are_sought else 0
        real_hosts: set[str] = set()
        # No detector reads again what it has just matched or reported, which keeps the scan linear.
        done: dict[_Runner, tuple[int, int, Leak | None]] = {}
        horizon = 0  # the end of all that, which most hits lie beyond
        for trigger, position, _ in chain.from_iterable(self._prefilter.hits(text)):
            for runner in waiting[trigger]:
                if position < horizon and runner in done:
                    start, end, leak = done[runner]
                    if start <= position < end or (leak and leak.start <= position < leak.end):
                        continue
                if (addresses_left <= 0 and runner.detector.finds_addresses) or not (
                    match := runner.match(text, position)
                ):
                    continue
                leak, end = None, match.end()
                for leak in runner.detector.read(document, match):
                    if leak.kind == "address":
                        real_hosts.update(() if leak.is_doubtful else [text[leak.start : leak.end]])
                        addresses_left = addresses_left - 1 if len(real_hosts) < _MOST_REAL_HOSTS else 0
                    horizon = max(horizon, leak.end)
                    yield runner.rank, leak
                done[runner] = position, end, leak
                if end > horizon:
                    horizon = end


@lru_cache(maxsize=8)
def _scanner(internal_domains: tuple[str, ...]) -> DetectorSet:
    return DetectorSet((*DETECTORS, *addresses.detectors(internal_domains)))


def _scan_double_byte(scanner: DetectorSet, document: Document) -> Iterator[tuple[int, Leak]]:
    """The leaks behind a character of GBK, Big5 or Shift-JIS whose last byte reads as a letter, and so joins them."""
    text, count = regex(r"(?<=[^\0-\x7f])[0-9@-~]").subn("\ufffd", document.text)
    if count:
        yield from scanner.scan(document._replace(text=text))


def _scan_utf16(scanner: DetectorSet, document: Document) -> Iterator[tuple[int, Leak]]:
    """The leaks in runs of UTF-16, which has a NUL beside each character. PowerShell's `>>` appends it to any file."""
    for run in regex(r"\0(?<=[^\0]\0)((?:\0\0)?)(?:[^\0]\0\1){6,}+").finditer(document.text):
        width = len(run[1]) + 2  # UTF-32 has three NULs
        # By the byte order, the byte before the first NUL or the one after the last is half of another character.
        first = run.start() - 1
        second = first if document.text[first - 1 : first] == "\0" else first + width
        for at, end in ((first, run.end()), (second, run.end() + 1)):
            for rank, leak in scanner.scan(document._replace(text=document.text[at:end:width])):
                if at == first or leak.start > 0 or leak.kind != "address":  # which may lack its first digit
                    yield rank, leak._replace(start=at + width * leak.start, end=at + width * (leak.end - 1) + 1)


def _settled(document: Document, found: list[tuple[int, Leak]]) -> list[Leak]:
    sure = [each for each in found if each[0] not in _GUESSES]
    guesses = [each for each in found if each[0] in _GUESSES]
    whole = spans.to_end_of_tokens(document.text, spans.merged(sure + spans.apart_from(sure, guesses)))
    return list(weighed(document, ((leak, rank < len(_BY_SHAPE)) for rank, leak in whole)))
