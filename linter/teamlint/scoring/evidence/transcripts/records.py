"""Files of JSON records, one a line, and the content blocks in them."""

import errno
import os
import stat
from contextlib import suppress
from json import detect_encoding
from pathlib import Path
from typing import Any, NamedTuple

from teamlint.scoring.store.json import Json, compact, list_at, parse, string_at, table_at
from teamlint.source.store import HEAD_BYTES

_MOST_BYTES, _LONGEST_FIRST_LINE = 512 << 20, 4 << 20


class Records(NamedTuple):
    intact: list[Json]
    damaged: int = 0  # lines

    @property
    def gaps(self) -> list[str]:
        return ["transcript_damaged"] if self.damaged else []


def read_text(path: Path, *, may_be_pipe: bool = False) -> str:
    """A file's text. Raises OSError, also for what is not text."""
    mode = os.stat(path).st_mode
    if not (stat.S_ISREG(mode) or (may_be_pipe and stat.S_ISFIFO(mode))):
        raise OSError(errno.EINVAL, "it is not a file")
    with open(path, "rb") as file:
        data = b"".join(chunk for _ in range((_MOST_BYTES >> 20) + 1) if (chunk := file.read(1 << 20)))
    if len(data) > _MOST_BYTES:
        raise OSError(errno.EFBIG, f"it is larger than {_MOST_BYTES >> 20} megabytes")
    if "\0" in (text := data.decode(detect_encoding(data), "replace"))[:HEAD_BYTES]:
        raise OSError(errno.EINVAL, "it is not text")
    return text


def records_in(text: str) -> Records:
    if text.lstrip().startswith("[") and isinstance(array := json_or_text(text), list):
        values = array
    else:
        values = [json_or_text(line) for line in map(str.strip, text.replace("\r", "\n").split("\n")) if line]
    intact = [each for each in values if isinstance(each, dict)]
    return Records(intact, len(values) - len(intact))


def first_record(path: Path) -> Json:
    return opening_records(path, 1)[0]


def opening_records(path: Path, count: int = 20) -> list[Json]:
    """A file's first records, without reading the rest."""
    with open(path, "rb") as file:
        lines = [file.readline(_LONGEST_FIRST_LINE) for _ in range(count)]
    return [table_at(json_or_text(line.decode("utf-8-sig", "replace"))) for line in lines]


def json_or_text(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return parse(value)
    return value


def content_text(content: Any) -> str:
    """A string, or the text of a list of blocks. A block without text, such as an image, leaves its type."""
    if isinstance(content, dict):
        return compact(content)
    blocks = [{"text": each} if isinstance(each, str) else table_at(each) for each in list_at(content)]
    texts = [string_at(each["text"]) if "text" in each else f"[{string_at(each, 'type')}]" for each in blocks if each]
    return string_at(content) or "\n".join(texts)
