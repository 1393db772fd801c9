"""Turning a file's bytes into text."""

import codecs
import re
from typing import NamedTuple

from teamlint.source.store import HEAD_BYTES

UTF8 = "UTF-8"
DAMAGED_UTF8 = "damaged UTF-8"

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32", "UTF-32"),
    (codecs.BOM_UTF32_BE, "utf-32", "UTF-32"),
    (codecs.BOM_UTF16_LE, "utf-16", "UTF-16"),
    (codecs.BOM_UTF16_BE, "utf-16", "UTF-16"),
)
_CONTROL = "[\x00-\x08\x0e-\x1a\x1c-\x1f]"
_GBK_CHARACTER = rb"(?s:[\x81-\xfe].|.)"
_MOST_CONTROL_SHARE = 0.05


class Decoded(NamedTuple):
    text: str  # without a byte order mark
    encoding: str


def decode(data: bytes) -> Decoded | None:
    """The text, in whichever encoding it was saved. None for binary data."""
    for mark, codec, name in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return Decoded(data.decode(codec, "replace"), name)
    head = data[:HEAD_BYTES]
    if b"\0" in head and not _has_utf16_appended(head):
        if codec_without_mark := _utf16_codec(head):
            return Decoded(data.decode(codec_without_mark, "replace"), "UTF-16")
        if not _looks_like_text(head.decode("latin-1")):
            return None
    try:
        return Decoded(data.decode("utf-8-sig"), UTF8)
    except UnicodeDecodeError as error:
        return _decode_legacy(data, error.start)


def _has_utf16_appended(head: bytes) -> bool:
    """PowerShell's `>>` adds UTF-16 to a file of any encoding. The leak scan reads both parts."""
    start = head[: head.index(0) - 1].removesuffix(codecs.BOM_UTF16_LE) if head[0] else b""
    return start.endswith(b"\n") and len(start) > 4 and _looks_like_text(head.replace(b"\0", b"").decode("latin-1"))


def _utf16_codec(head: bytes) -> str | None:
    """ASCII in UTF-16 has a zero in every other byte, and which one gives the byte order."""
    codec = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    text = head.decode(codec, "replace")
    ascii_share = len(text.encode("ascii", "ignore")) / len(text)
    return codec if ascii_share > 0.1 and text.count("\ufffd") < 2 and _looks_like_text(text) else None


def _looks_like_text(sample: str) -> bool:
    return len(re.findall(_CONTROL, sample)) <= max(1, _MOST_CONTROL_SHARE * len(sample))


def _decode_legacy(data: bytes, first_bad_byte: int) -> Decoded:
    text = data.decode("utf-8-sig", "replace")
    damaged = text.count("\ufffd")
    intact = len(text) - len(text.encode("ascii", "ignore")) - damaged
    if intact > 2 * damaged:
        return Decoded(text, DAMAGED_UTF8)

    # A sample of whole characters from where the text stops being ASCII.
    start = max(data.rfind(b"\n", 0, first_bad_byte) + 1, first_bad_byte - HEAD_BYTES)
    sample = re.compile(_GBK_CHARACTER + b"{1,%d}" % (2 * HEAD_BYTES)).match(data, start)
    if sample and _is_gbk(sample[0]):
        return Decoded(data.decode("gb18030", "replace"), "GBK")
    return Decoded(data.decode("latin-1"), "Latin-1")


def _is_gbk(sample: bytes) -> bool:
    # An accented letter and the one after it often spell a rare Chinese character, which fools the detector.
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if 2 * sum(len(run) == 1 for run in runs) >= len(runs):
        return False

    from charset_normalizer import from_bytes

    guess = from_bytes(sample, cp_isolation=["gb18030", "latin_1"], threshold=1.0).best()
    return guess is not None and guess.encoding == "gb18030"
