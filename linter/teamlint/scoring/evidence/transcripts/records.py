"""Files of JSON records, one a line, and the content blocks in them."""

import errno
import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from teamlint.scoring.canon import Json, compact, parse
from teamlint.scoring.runs.model import items, mapping
from teamlint.source.decoding import decode

_MOST_BYTES = 512 << 20


def read_text(path: Path, *, may_be_pipe: bool = False) -> str:
    """Raises OSError, also for what is not text."""
    mode = os.stat(path).st_mode
    if not (stat.S_ISREG(mode) or (may_be_pipe and stat.S_ISFIFO(mode))):
        raise OSError(errno.EINVAL, "it is not a file")
    with open(path, "rb") as file:
        data = b"".join(chunk for _ in range((_MOST_BYTES >> 20) + 1) if (chunk := file.read(1 << 20)))
    if len(data) > _MOST_BYTES:
        raise OSError(errno.EFBIG, f"it is larger than {_MOST_BYTES >> 20} megabytes")
    if (decoded := decode(data)) is None:
        raise OSError(errno.EINVAL, "it is not text")
    return decoded.text


def records_in(text: str) -> list[Json]:
    """Without torn lines. None at all unless most of the text is records, since prose may quote one."""
    if text.lstrip().startswith("[") and isinstance(array := json_or_text(text), list):
        return [each for each in array if isinstance(each, dict)]
    lines = [line for line in map(str.strip, text.replace("\r", "\n").split("\n")) if line]
    starts = [line for line in lines if line.startswith("{")]
    records = [each for each in map(json_or_text, starts) if isinstance(each, dict)]
    return records if 2 * len(starts) > len(lines) else []


def json_or_text(value: Any) -> Any:
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            return parse(value)
    return value


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def content_text(content: Any) -> str:
    """A string, or the text of a list of blocks. A block without text, such as an image, leaves its type."""
    if isinstance(content, dict):
        return compact(content)
    blocks = [{"text": each} if isinstance(each, str) else mapping(each) for each in items(content)]
    texts = [string(each["text"]) if "text" in each else f"[{string(each.get('type'))}]" for each in blocks if each]
    return string(content) or "\n".join(texts)
