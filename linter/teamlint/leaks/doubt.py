"""Which credentials may be samples. That takes both a value that a person made up and a place that shows things."""

from collections.abc import Iterable, Iterator

from teamlint.leaks import samples
from teamlint.leaks.model import Document, Leak, regex
from teamlint.leaks.placeholders import decoded, has_sample_marks, has_sample_word, is_prefix_and_counting
from teamlint.leaks.team_yaml import is_team_yaml
from teamlint.leaks.values import JUDGED_LENGTH
from teamlint.leaks.words import is_random

_LONGEST_EXAMPLE = 20


def weighed(document: Document, leaks: Iterable[tuple[Leak, bool]]) -> Iterator[Leak]:
    """The leaks with their doubt, less the plain samples. Each comes with whether its shape alone gave it away."""
    for leak, by_shape in leaks:
        value = document.text[leak.start : min(leak.end, leak.start + JUDGED_LENGTH)].replace("\0", "")
        if leak.kind == "address" or is_team_yaml(document.path):
            yield leak
        elif not is_prefix_and_counting(value):
            is_doubtful = leak.is_doubtful or _is_doubtful(document, leak.start, value, by_shape=by_shape)
            yield leak._replace(is_doubtful=is_doubtful)


def _is_doubtful(document: Document, start: int, value: str, *, by_shape: bool) -> bool:
    in_test = samples.is_sample_file(document.path)
    is_example = samples.is_called_example(document, start)
    is_shown = in_test or is_example or samples.is_shown_as_code(document, start)
    if not by_shape and _is_public(document, start, value):
        return True
    if not is_shown and not document.is_code:
        return False
    if not by_shape:
        value = decoded(value) or value  # Kubernetes and Docker keep a password in Base64
    is_short = len(value) < _LONGEST_EXAMPLE
    if is_random(value) and not (is_short and has_sample_word(value)):
        if regex("(?i)abcdef|123456|example").search(value):
            return is_shown
        # Tests and examples need values that look real, but seldom take the trouble of a vendor's shape.
        return not by_shape and (in_test or (is_example and is_short) or samples.is_sample_response(document, start))
    # A learning records what somebody really ran.
    return has_sample_marks(value) or (is_shown and not by_shape and not document.path.startswith("learnings/"))


def _is_public(document: Document, start: int, value: str) -> bool:
    """Whether it may be public by design: the key in a Sentry DSN, a site's proof of ownership, a Feishu id."""
    if len(value) == 32 and regex(r"[0-9a-f]{32}@o\d+\.ingest\.").match(document.text, start):
        return True
    if regex(r"(?i)(?:bing|google|yandex|baidu|site|domain)[_-]?verif\w*+\W+$").search(document.line_before(start, 50)):
        return True
    if len(value) != 27 or not regex(r"(?<![\w-])token\W+$").search(document.line_before(start, 20)):
        return False
    nearby = document.path + document.text[max(0, start - 1000) : start]
    return regex("(?i)lark|feishu|飞书").search(nearby) is not None
