"""Secrets passed on a command line, written as shell or as a list of arguments."""

import re
from collections.abc import Iterator

from teamlint.leaks import names
from teamlint.leaks.literals import GENERATED_PASSWORD, MIXED_WORD, PASSWORD, ValuePlace, secret_at
from teamlint.leaks.model import Detector, Document, Leak, credential, regex
from teamlint.leaks.values import JUDGED_LENGTH, is_secret

# From one argument to the next: a block list, a flow list or JSON array, a continued line, a space.
_NEXT = (
    r"[\"']?(?:(?:[ \t]*+(?:#[^\n]{0,200}+)?\r?\n){1,8}+[ \t]*+-[ ]++|,(?:\s{0,80}+#[ ][^\n]{0,200}+)?\s{0,80}+"
    r"|[ ]++\\\r?\n[ \t]*+|[ \t]++)"
)
_JOINED_WORD = r"(?i:api|access|secret|auth|(?:src|dest)?(?:store|key)(?=pass))?"  # as in `-storepass`
_FLAG = rf"(?P<word>-{_JOINED_WORD}{names.LAST_WORD}){_NEXT}(?!--|-[a-zA-Z]\s)"
_FLAG_TRIGGERS = (
    *("-pass", "-pw", "-secret", "-token", "-key", "-apikey", "-accesskey", "-accesstoken", "-auth", "-pat ", "-cred"),
    *("-storepass", "-srcstorepass", "-deststorepass", "-srckeypass", "-destkeypass"),
)

# These letters mean many things, so the arguments around them decide.
_SHORT_FLAG = rf"(?<![\w-])-(?P<letter>[ps]){_NEXT}(?=[\"']?[^\s\"',-][^\s\"',]{{5}})"
_LISTED_SHORT_FLAGS = tuple(flag + after for flag in ("-p", "-s") for after in (*",\"'\r\n", "  ", " #"))
_SHORT_OUTLINE = r"(?<![\w-])-[ps][\s\"',]"
_NEARBY = 160
_USER_FLAG = r"(?<![\w-])(?:-u|--user(?:name)?)[\s\"',=]"
_FEISHU_APP = r"(?<![\w-])(?:-a|--app-id)[\s\"',=-]++cli_"
_PORT_OR_PATH = r"[\"']?(?:[\d.]++[:/]|\d{1,5}\b|[@~$./]|[\w.-]++[/=]|[\w.-]+[@:]v?\d+\.)"
_NAME_OR_COMMIT = r"[\"']?(?:[0-9a-f]++|[a-z0-9]++(?:[-_.][a-z0-9]++)++)(?![^\s\"',\]])"

# The arguments before an option, on one line or continued over several.
_ARGUMENTS = r"(?:[^ \"'\n|;&\\]{0,200}+(?:[ \"']++|\\\r?\n\s*+|\\)){1,40}?"
_USER = r"[^\s:\"']{1,80}+:"
_WORD = r"[^\s|;&]{1,200}+[ ]++"

# After any program, these flags take a password if the command also names a user.
_ANY_FLAG = (
    rf"(?<![\w-])(?:-(?:u|U|a|-user|-auth)[ =][\"']?[\w.@\\-]{{1,80}}+[:%,]|-(?P<letter>[pPwWa])[ =]|/p:)"
    rf"(?={MIXED_WORD})"
)
_ANY_FLAG_TRIGGERS = ("-p ", "-p=", "-w ", "-a ", "-u ", "--user ", "--user=", "--auth ", "--auth=", "/p:")
_ANY_USER_FLAG = r"(?<![\w-])(?:-[uUDln]|--user(?:name)?|--login|/u:)[ =]?\S|\blogin\b"


def _takes(programs: str, flags: str) -> tuple[tuple[str, ...], str]:
    """Programs whose password follows a flag."""
    triggers = tuple(name if name.endswith("_") else f"{name} " for name in programs.split())
    return triggers, rf"(?<![\w-])[\w-]++{_ARGUMENTS}-(?:{flags}){_NEXT}(?!-)"


# Programs with a way of their own to take a password, each up to where the password starts.
_PROGRAMS = {
    ("mysql", "mariadb"): rf"(?:mysql|mariadb)[a-z]{{0,8}}(?=[ \"',]){_ARGUMENTS}-p(?=[!-~])",
    ("curl",): rf"curl(?=[ \"',]){_ARGUMENTS}-(?:[sSLkf]*u|-user|-proxy-user)(?:=|{_NEXT})?[\"']?{_USER}",
    ("sshpass",): rf"sshpass{_NEXT}[\"']?-p(?:{_NEXT})?",
    ("redis-cli",): rf"redis-cli{_ARGUMENTS}-a{_NEXT}",
    ("mongo",): rf"mongo(?:sh|dump|restore|export|import)?(?=[ ]){_ARGUMENTS}-p{_NEXT}",
    ("docker login", "podman login"): rf"\w+ login{_ARGUMENTS}-p{_NEXT}",
    ("identified by", "with password"): r"(?i:identified by|with password) (?=[\"'])",
    ("auth=(", "auth = (", "basicauth(", "digestauth("): (
        r"(?i:auth ?= ?|(?:basic|digest)auth)\(\s{0,40}+[^,()\n]{1,80}+,\s{0,40}+(?=[\"'])"
    ),
    ("requirepass", "masterauth"): r"(?:requirepass|masterauth) +",
    ("identified with",): r"(?i:identified with \w++ by) (?=[\"'])",
    ("create user", "alter user", "create role", "alter role"): (
        r"(?i:\w++ \w++ [^\n;]{1,120}?(?:password (?=[\"'])|identified by (?=\w)))"
    ),
    ("7z ", "7za ", "rar "): rf"\w++(?=[ ]){_ARGUMENTS}-h?p(?=[!-~])",
    (" pass:",): r"(?:(?<=-pass)|(?<=-passin)|(?<=-passout)|(?<=-password))[ ]pass:",
    ("convertto-securestring",): r"(?i:convertto-securestring(?: -string| -asplaintext| -force)*+) (?=[\"'])",
    ("add_user ", "change_password "): rf"(?<=rabbitmqctl )\w++ {_WORD}",
    ("htpasswd -",): rf"htpasswd(?: -\w)?? -(?=\w{{0,3}}b)(?:(?=\w{{0,3}}n)\w++ |\w++(?: -\w)? {_WORD}){_WORD}",
    ("mc alias set ", "mc config host add "): rf"mc (?:alias set|config host add) (?:{_WORD}){{3}}",
    ("vault login ", "nuget setapikey "): r"\w++ \w++ (?![\w-]++=|-)",
    ("> auth ", "-cli auth "): r"(?:(?<=\d)>|-cli) (?i:auth) (?:\w++ (?=\S))?",  # at Redis's prompt
    ("net user ",): rf"net user {_WORD}(?![/*])",
    ("signtool",): rf"signtool{_ARGUMENTS}/p ",
    ("net use ",): rf"net use (?:{_WORD}){{1,3}}?/user:{_WORD}(?!/)",
    ("secret set ",): rf"secret set{_ARGUMENTS}(?:-b|--body|--value){_NEXT}",
    **dict((
        _takes("sqlcmd bcp osql tsql isql ipmitool mosquitto_ zip unzip", "P"),
        _takes("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password", "w"),
        _takes("cqlsh cypher-shell beeline unlock-keychain", "p"),
        _takes("ssh-keygen", "[NP]"),
        _takes("openssl nuget", "k"),
        _takes("snmpwalk snmpget", "[cAX]"),
    )),
}  # fmt: skip


def _read_flag(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    lead, flag = names.split_name(document.line_before(match.start()), match["word"])
    place = names.POSSIBLE_KEY._replace(needs_random=True) if flag == "--key" else names.place_of(flag)
    if flag.startswith("-") and place:
        yield from secret_at(document, match.end(), place, _lead(document, match, lead))


def _read_short_flag(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if place := _place_after_short_flag(document.text, match):
        yield from secret_at(document, match.end(), place, document.line_before(match.end()))


def _place_after_short_flag(text: str, match: re.Match[str]) -> ValuePlace | None:
    nearby = text[max(0, match.start() - _NEARBY) : match.end() + _NEARBY]
    if match["letter"] == "s":
        return ValuePlace("secret", "key") if "cli_" in nearby and regex(_FEISHU_APP).search(nearby) else None
    is_list = "," in match[0] or ("\n" in match[0] and "\\" not in match[0])
    if not is_list or regex(_PORT_OR_PATH).match(text, match.end()):
        return None
    if regex(_USER_FLAG).search(nearby):
        return PASSWORD
    return None if regex(_NAME_OR_COMMIT).match(text, match.end()) else PASSWORD._replace(expect="key")


def _read_any_flag(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    text, before = document.text, document.line_before(match.start())
    command = text[max(0, match.start() - _NEARBY) : match.end() + _NEARBY].replace("\\\r\n", "").replace("\\\n", "")
    command = next((line for line in command.split("\n") if match[0] + text[match.end() : match.end() + 6] in line), "")
    if not match["letter"] or regex(_ANY_USER_FLAG).search(command):
        is_login = match["letter"] == "p" and regex(r"\blogin ").search(before)
        if not regex(_PORT_OR_PATH + "|" + _NAME_OR_COMMIT).match(text, match.end()):
            place = PASSWORD if is_login else GENERATED_PASSWORD
            yield from secret_at(document, match.end(), place, document.line_before(match.end()))


def _read_key_as_user(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    if is_secret(match["key"][:JUDGED_LENGTH], "maybe"):
        yield credential("API key", *match.span("key"))


def _read_program(document: Document, match: re.Match[str]) -> Iterator[Leak]:
    yield from secret_at(document, match.end(), PASSWORD, document.line_before(match.end()))


def _lead(document: Document, match: re.Match[str], lead: str) -> str:
    """The line before the value, without the flag when the two share a line."""
    return document.line_before(match.end()) if "\n" in match[0] or regex("[\"']").search(match[0]) else lead


DETECTORS = (
    Detector(_FLAG_TRIGGERS, _FLAG, _read_flag, outline=r"-[\w-]{2,80}+[\s\"',]"),
    Detector(("-s ", *_LISTED_SHORT_FLAGS), _SHORT_FLAG, _read_short_flag, outline=_SHORT_OUTLINE),
    *(Detector(triggers, pattern, _read_program) for triggers, pattern in _PROGRAMS.items()),
)
GUESSES = (
    Detector(_ANY_FLAG_TRIGGERS, _ANY_FLAG, _read_any_flag, outline=r"[-/\w]++[ =:]\S{6}"),
    Detector(("-u ",), r"-u [\"']?(?P<key>[\w-]{20,}+):(?:[xX]|api_token)?(?![^\s\"'])", _read_key_as_user),
)
