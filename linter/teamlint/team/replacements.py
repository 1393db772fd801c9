"""Files with which a team changes the hooks, rules and workflows that teamai ships."""

from teamlint.team.documents import Documents
from teamlint.team.names import BUILT_IN_PREFIX
from teamlint.wording import quote

# A folder of such a name at the top of `hooks/` changes teamai's own hook.
SHIPPED_HOOKS = tuple(
    BUILT_IN_PREFIX + name for name in ("friction-reminder", "mr-hint", "todowrite-hint", "env-hint", "package-hint")
)


def load_hook_replacement(documents: Documents, marker: str) -> None:
    document = documents.yaml(marker, "hooks-folder")
    for key in ("command", "event"):
        if key in document.root:
            message = f"a replacement of one of teamai's hooks cannot set {quote(key)}, so teamai refuses it"
            document.reject(document.root[key].key_span, message, "Remove it, or give the hook a name of its own.")
