"""The prefilter, which finds the few places in a text that are worth a regular expression."""

from collections.abc import Iterator, Sequence
from operator import itemgetter

from ahocorasick_rs import BytesAhoCorasick, Implementation

Hit = tuple[int, int, int]  # an index into `Prefilter.triggers`, a start and an end

LONG_WORD = "<long word>"  # the trigger for tokens that have no fixed prefix

WINDOW = 1 << 18  # bounds the memory that hits take
_OVERLAP = 256  # no trigger is longer
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_-"
_WORDS_AS_W = bytes(ord("w" if byte in _WORD_BYTES else " ") for byte in range(256))
_LONG_RUN = b"w" * 24


class Prefilter:
    """Finds every occurrence of some fixed triggers in one pass."""

    def __init__(self, triggers: Sequence[str]) -> None:
        # The automaton numbers its patterns, so its triggers come first.
        plain = [trigger for trigger in triggers if trigger.isascii() and trigger != LONG_WORD]
        chinese = [trigger for trigger in triggers if not trigger.isascii()]
        self._finds_long_words = LONG_WORD in triggers
        self.triggers = [*plain, *chinese] + [LONG_WORD] * self._finds_long_words
        self._chinese_by_initial: dict[str, list[tuple[int, str]]] = {}
        for index, trigger in enumerate(chinese, len(plain)):
            self._chinese_by_initial.setdefault(trigger[0], []).append((index, trigger))
        self._automaton = BytesAhoCorasick([t.encode() for t in plain], implementation=Implementation.DFA)

    def hits(self, text: str) -> Iterator[list[Hit]]:
        """Each occurrence of a trigger in any case, one window of the text at a time."""
        for offset in range(0, len(text), WINDOW):
            window = text[offset : offset + WINDOW + _OVERLAP]
            # One byte for each code point, so that byte offsets are text offsets.
            folded = window.encode("ascii", "replace").lower()
            found = self._automaton.find_matches_as_indexes(folded, overlapping=True)
            if not window.isascii():
                found += sorted(self._chinese_hits(window), key=itemgetter(1))
            if self._finds_long_words:
                found += self._long_words(window, folded)
            if len(text) > WINDOW:
                found = [(index, offset + at, offset + end) for index, at, end in found if at < WINDOW]
            yield found

    def _chinese_hits(self, window: str) -> Iterator[Hit]:
        # Finding one character is many times as fast as finding a word, or matching a pattern.
        for initial, triggers in self._chinese_by_initial.items():
            start = -1
            while (start := window.find(initial, start + 1)) >= 0:
                for index, trigger in triggers:
                    if window.startswith(trigger, start):
                        yield index, start, start + len(trigger)

    def _long_words(self, window: str, folded: bytes) -> Iterator[Hit]:
        shape = folded.translate(_WORDS_AS_W) + b" "
        end = 0
        while (start := shape.find(_LONG_RUN, end)) >= 0:
            end = shape.index(b" ", start)
            # Most are names in one case, such as `max_retries_per_request`.
            letters = window[start:end].replace("_", "").replace("-", "")
            if len(letters) > end - start - 2 or not (letters.isalpha() and (letters.islower() or letters.isupper())):
                yield len(self.triggers) - 1, start, end
