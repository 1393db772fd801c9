"""Finds the few places in a text that are worth a regular expression."""

from collections.abc import Iterator, Sequence

from ahocorasick_rs import BytesAhoCorasick, Implementation

LONG_WORD = "<long word>"  # the trigger for tokens that have no fixed prefix

WINDOW = 1 << 18  # bounds the memory that hits take
_OVERLAP = 256  # no trigger is longer
_WORD_BYTES = b"abcdefghijklmnopqrstuvwxyz0123456789_-"
_WORDS_AS_W = bytes(ord("w" if byte in _WORD_BYTES else " ") for byte in range(256))
_LONG_RUN = b"w" * 24


class Prefilter:
    def __init__(self, triggers: Sequence[str]) -> None:
        # The automaton numbers its patterns, so its triggers come first.
        plain = [trigger for trigger in triggers if trigger.isascii() and trigger != LONG_WORD]
        chinese = [trigger for trigger in triggers if not trigger.isascii()]
        self.triggers = [*plain, *chinese, LONG_WORD]
        self._chinese = list(enumerate(chinese, len(plain)))
        self._automaton = BytesAhoCorasick([t.encode() for t in plain], implementation=Implementation.DFA)

    def hits(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields an index into `triggers` and an offset, for each occurrence in any case."""
        for offset in range(0, len(text), WINDOW):
            window = text[offset : offset + WINDOW + _OVERLAP]
            # One byte for each code point, so that byte offsets are text offsets.
            folded = window.encode("ascii", "replace").lower()
            found = self._automaton.find_matches_as_indexes(folded, overlapping=True)
            if not window.isascii():
                found += self._chinese_hits(window)
            found += self._long_words(folded)
            for index, start, _ in found:
                if start < WINDOW:
                    yield index, offset + start

    def _chinese_hits(self, window: str) -> Iterator[tuple[int, int, int]]:
        for index, trigger in self._chinese:
            start = window.find(trigger[0])  # one character is found several times faster than two
            while start >= 0 and (start := window.find(trigger, start)) >= 0:
                yield index, start, start
                start += 1

    def _long_words(self, folded: bytes) -> Iterator[tuple[int, int, int]]:
        shape = folded.translate(_WORDS_AS_W) + b" "
        end = 0
        while (start := shape.find(_LONG_RUN, end)) >= 0:
            end = shape.index(b" ", start)
            yield len(self.triggers) - 1, start, end
