import pytest
from searches import make_search, search, set_value


@pytest.fixture
def searched(space):
    space.write("notes.txt", "")
    search(make_search(space, f"{set_value(2)}; echo new > src/new"))
    return space


def test_it_takes_the_branch_beside_other_uncommitted_work(searched):
    searched.write("later", "")
    searched.commit("a later commit")
    searched.write("notes.txt", "unsaved thoughts")
    result = searched.run("loop", "merge", "score", "--json")
    assert (result.code, result.json["commits"]) == (0, 1)
    assert "untested" in result.err
    assert searched.read("src/value") == "2\n"
    assert searched.read("notes.txt") == "unsaved thoughts"
    assert "merged already" in searched.run("loop", "merge", "score").out


def edit_the_same_file(space):
    space.write("src/value", "mine")


def have_an_untracked_namesake(space):
    space.write("src/new", "mine")


def have_an_ignored_namesake(space):
    space.append(".git/info/exclude", "src/new\n")
    space.write("src/new", "mine")


def stage_something(space):
    space.write("notes.txt", "mine")
    space.git("add", "notes.txt")


def commit_a_conflict(space):
    edit_the_same_file(space)
    space.commit()
    space.write("notes.txt", "mine")


def detach(space):
    space.git("switch", "--quiet", "--detach")


@pytest.mark.parametrize(
    "act",
    [
        edit_the_same_file,
        have_an_untracked_namesake,
        have_an_ignored_namesake,
        stage_something,
        commit_a_conflict,
        detach,
    ],
)
def test_it_refuses_and_changes_nothing(searched, act):
    def state():
        files = {path: path.read_bytes() for path in searched.root.glob("src/*")}
        return files, searched.git("diff", "HEAD"), searched.git("status", "-sb")

    act(searched)
    before = state()
    assert searched.run("loop", "merge", "score").code == 1
    assert state() == before


def test_only_an_operator_merges(searched, monkeypatch):
    monkeypatch.setenv("GATEDECK_RUN", "a-run")
    assert searched.run("loop", "merge", "score").code == 1
    assert searched.read("src/value") == "1\n"


def test_a_search_that_kept_nothing_has_nothing_to_merge(space):
    search(make_search(space, set_value(0)))
    assert "has kept an edit" in space.run("loop", "merge", "score").err
