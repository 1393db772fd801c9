"""Models that the team's config bans, wherever one is named."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from unicodedata import normalize

from teamlint.findings import Finding
from teamlint.rules.context import RuleContext
from teamlint.rules.model_places import named_models
from teamlint.rules.rule import Rule, check
from teamlint.wording import quote

BANNED_MODEL = Rule("banned-model", "fail", "models", "A model is one that the team's config bans.")

_PROVIDER = r"\A(?:[a-z-]++\.)++"  # Bedrock's `us.anthropic.`
# Each may stand before the one above it: options, a tag or version, a snapshot.
_SUFFIXES = (r"\[[^\[\]]*+\]\Z", r"(?:(?:-v\d++)?[:@][\w.-]++)\Z", r"-(?:\d{8}|\d{4}-\d\d-\d\d|latest)\Z")


@check(BANNED_MODEL)
def banned_models(ctx: RuleContext) -> Iterator[Finding]:
    # A bracket is part of a model's name, as in `opus[1m]`.
    globs = {ban: _folded(ban).replace("[", "[[]") for ban in ctx.settings.banned_models}

    @cache
    def ban_on(name: str) -> str | None:
        forms = _forms(name)
        return next((ban for ban, glob in globs.items() if any(fnmatchcase(form, glob) for form in forms)), None)

    for named in named_models(ctx) if globs else ():
        if ban := ban_on(named.model.text):
            help = "Choose a model that `banned-models` in .teamlint.yaml does not list."
            if named.is_private:
                message = f"{named.owner} picks a banned model"
            else:
                by = "" if ban == named.model.text else f" as {quote(ban)}"
                message = f"{named.owner} names the model {quote(named.model.text)}, which the team bans{by}"
            yield BANNED_MODEL.at(named.model.span, message, help)


def _forms(name: str) -> set[str]:
    """A name as it is written, and without each provider and suffix that leaves it the same model."""
    name = _folded(name)
    last = name.rpartition("/")[2]
    forms = {name, name.partition("/")[2] or name, last, re.sub(_PROVIDER, "", last)}
    for suffix in _SUFFIXES:
        forms |= {re.sub(suffix, "", form) for form in forms}
    return forms


def _folded(name: str) -> str:
    return normalize("NFKC", name).strip().lower()  # an input method may have given it full-width letters
