import os

import pytest

from kit import TEAM, commit, lint_folder, write

_PERSONAL = ("NO_COLOR", "FORCE_COLOR", "LANGUAGE")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """Keeps out the user's git setup, cache and language, and the variables of a hook that runs these tests."""
    config = tmp_path_factory.mktemp("git") / "config"
    config.write_text("[user]\nname = teamlint tests\nemail = tests@example.com\n[init]\ndefaultBranch = main\n")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GIT_", "LC_", "PRE_COMMIT", "TEAMLINT_")) or name in _PERSONAL:
                patch.delenv(name)
        patch.setenv("LANG", "C.UTF-8")
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def lint(tmp_path_factory):
    """Lints a new team made of these files. `teamai.yaml` is supplied unless it is given."""

    def lint_files(files, *arguments):
        return lint_folder(write(tmp_path_factory.mktemp("team"), {"teamai.yaml": TEAM, **files}), *arguments)

    return lint_files


@pytest.fixture
def lint_change(tmp_path_factory):
    """Commits a new team made of `before`, writes `edits` over it, and lints what they change."""

    def lint_edits(before, edits, *arguments):
        folder = write(commit(tmp_path_factory.mktemp("team"), {"teamai.yaml": TEAM, **before}), edits)
        return lint_folder(folder, "--base", "main", *arguments)

    return lint_edits
