"""A command as a report may quote it. What could be a secret is hidden by its place or look, detected or not."""

import re

from teamlint.leaks.masking import MASK

_SECRET_NAME = r"(?:token|key|secret|pass(?:w(?:or)?d|phrase)?|pwd?|auth|credentials?)"
# A variable names a secret, and is none.
_VALUE = r"""(?!["']?\$\{?\w++\}?["']?(?![^\s,\]]))(?:"[^"]*+"|'[^']*+'|[^\s;&|"',]++)++"""
# In each, the first group leads to the value.
_PRIVATE = (
    r"""((?<![\w-])(["'])[A-Za-z_]\w{0,80}+=)(?!\$\{?\w++\}?\2)(?:(?!\2).)++""",
    rf"""((?<![^\s;&|(\[,"'])[A-Za-z_]\w{{0,80}}+=){_VALUE}""",
    rf"(?i)((?<![\w-])(?:--?[\w-]{{0,40}}?{_SECRET_NAME}|-u|--user|sshpass -p)(?:=|,? ))(?!-){_VALUE}",
    rf"""(?i)({_SECRET_NAME}\\?["']: ?){_VALUE}""",
    r"""((?<![\w-])(?:-H|--header)(?:=|,? )[\\"']{0,2}+[\w-]{1,80}+: ?+(?:Bearer |Basic |Token )?+)"""
    r"""(?!\$\{?\w++\}?(?![^"'\s]))[^\s"']++""",
)
_URL = r"""://(?P<user>[^\s/@"']*+@)?(?P<host>[^\s/?#"']*+)(?P<rest>[^\s"']*+)"""
_PLAIN_PATH = r"(?:/(?:[a-z]{0,10}\d?(?:[._-][a-z]{1,10}){0,3}|\$\{?\w+\}?))*"
_RUN = r"[A-Za-z0-9]{10,}+"


def without_secrets(command: str) -> str:
    for pattern in _PRIVATE:
        command = re.sub(pattern, rf"\1{MASK}", command)
    return re.sub(_RUN, _unless_a_word, re.sub(_URL, _up_to_the_host, command))


def _up_to_the_host(url: re.Match[str]) -> str:
    path, mark, _ = url["rest"].partition("?")
    is_plain = len(path) < 200 and re.fullmatch(_PLAIN_PATH, path)
    rest = f"{path}{mark}{MASK * bool(mark)}" if is_plain else f"/{MASK}"
    return f"://{f'{MASK}@' * bool(url['user'])}{url['host']}{rest}"


def _unless_a_word(run: re.Match[str]) -> str:
    """A name may end in a number, but a code has digits within."""
    return MASK if re.search(r"\d[A-Za-z]", run[0]) or (run[0].isdigit() or len(run[0]) > 40) else run[0]
