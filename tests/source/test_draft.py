"""A draft: changes in memory, and a save that is all or nothing."""

import codecs

import pytest

from kit import TEAM, contents, write
from teamlint.errors import CannotRun
from teamlint.source.draft import Draft
from teamlint.source.open import Source, open_trees

FILES = {"teamai.yaml": TEAM, "a/b/run.sh": "old\n", "c.md": codecs.BOM_UTF8 + "端口\r\n".encode()}


@pytest.fixture
def draft(tmp_path):
    write(tmp_path, FILES)
    (tmp_path / "a/b/run.sh").chmod(0o750)
    with open_trees(Source(tmp_path)) as (tree,):
        draft = Draft(tree)
        assert draft.edit("c.md", "端口\r\n", "地址\r\n")
        assert draft.move("a/b/run.sh", "d/e/run.sh")
        draft.put("d/e/run.sh", b"new\n")
        draft.put("f/new.md", b"fresh")
        yield draft


def test_its_tree_has_the_changes_so_far_and_the_disk_has_none(draft, tmp_path):
    tree = draft.as_tree()
    draft.put("c.md", b"later")
    texts = {path: tree.read(path).text for path in tree.entries}
    assert texts == {"teamai.yaml": TEAM, "c.md": "地址\r\n", "d/e/run.sh": "new\n", "f/new.md": "fresh"}
    assert contents(tmp_path).keys() == FILES.keys()


def test_a_save_keeps_modes_and_boms_and_prunes_folders(draft, tmp_path):
    draft.save()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.md", "d", "f", "teamai.yaml"]
    assert (tmp_path / "c.md").read_bytes() == codecs.BOM_UTF8 + "地址\r\n".encode()
    assert ((tmp_path / "d/e/run.sh").stat().st_mode & 0o777, contents(tmp_path)["d/e/run.sh"]) == (0o750, b"new\n")


@pytest.mark.parametrize("meanwhile", [{"a/b/run.sh": "edited"}, {"a/b/run.sh": None}, {"f/new.md": ""}, {"d": ""}])
def test_nothing_is_saved_over_a_change_on_disk(draft, tmp_path, meanwhile):
    before = contents(write(tmp_path, meanwhile))
    with pytest.raises(CannotRun, match="nothing was written"):
        draft.save()
    assert contents(tmp_path) == before


def test_a_failed_save_puts_everything_back(draft, tmp_path):
    before = contents(tmp_path), sorted(tmp_path.rglob("*"))
    draft.put("n" * 300, b"a name that is too long")
    with pytest.raises(CannotRun, match="too long"):
        draft.save()
    assert (contents(tmp_path), sorted(tmp_path.rglob("*"))) == before


def test_a_move_replaces_nothing_and_follows_no_link(draft, tmp_path):
    (tmp_path / "link").symlink_to("a")
    assert not any(draft.move("c.md", path) for path in ("teamai.yaml", "teamai.yaml/c.md", "a", "link/c.md"))
