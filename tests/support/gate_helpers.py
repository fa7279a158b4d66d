"""Setting up and running the gate of a domain named `d`."""

from datetime import UTC, datetime, timedelta

from helpers import Space

DOMAIN = "state/quality/d"
BASELINE = f"{DOMAIN}/baseline.json"
LAST_JSON = f"{DOMAIN}/last.json"
HISTORY = f"{DOMAIN}/loop-history.jsonl"
LEDGER = "state/quality/loops/d.iterations.jsonl"


def snapshot_path(days_from_today=0):
    day = datetime.now(UTC).date() + timedelta(days=days_from_today)
    return f"{DOMAIN}/{day}.json"


def configure_and_edit(repo, *settings):
    """Commit these lines as the domain's settings, and then make a harmless edit."""
    repo.write("gatedeck.toml", "\n".join(["[loops.d]", *settings]))
    repo.commit()
    repo.write("src/model.py", "edited")
    repo.tick()


def gate(repo, *arguments, after=0.94):
    """Run the command, check its exit code, and return its verdict."""
    if after:
        arguments = ("--after", after, *arguments)
    result = repo.run("gate", "d", "--json", *arguments)
    expected_code = 1 if result.json["verdict"] == "reject" else 0
    assert result.code == expected_code, result.err
    return result.json


def add_worktree(main, path=None):
    """Link a git worktree to `main`, on a branch of its own.

    Its `workspace` keeps state in `main` and judges the worktree.
    """
    path = path or main.root.parent / "linked"
    main.git("worktree", "add", "-q", "-b", "linked", str(path))
    linked = Space(path)
    linked.workspace = main.workspace.judging(path)
    return linked
