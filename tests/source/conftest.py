import pytest

from kit import TEAM, git, write


@pytest.fixture
def clone(tmp_path):
    """Makes a git repo with these files in one commit. `teamai.yaml` is supplied unless it is given."""

    def make(files, name="team", *options):
        folder = write(tmp_path / name, {"teamai.yaml": TEAM, **files})
        git(folder, "init", *options)
        git(folder, "add", "--all")
        git(folder, "commit", "--message", "Start")
        return folder

    return make
