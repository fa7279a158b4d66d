"""Generated workspaces with a long past: old checkpoints and runs, or many tries."""

import json
import random
import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

import workspaces
from gatedeck.core.base.files.write import to_json
from gatedeck.core.checkpoints.models import (
    Custody,
    Decision,
    Question,
    Receipt,
    Request,
    Signature,
)
from gatedeck.core.runs.models import Exit, RunRecord, Started
from gatedeck.core.workspace.journal import PrivateJournal
from gatedeck.core.workspace.roots import Workspace

_LAST_MONTH = datetime.now(UTC) - timedelta(days=30)
_COMMITS = 40


def _write_records(folder: Path, **records: object) -> None:
    folder.mkdir(parents=True)
    for name, record in records.items():
        (folder / f"{name}.json").write_text(to_json(record))


def _add_checkpoint(journal: PrivateJournal, number: int, at: datetime) -> None:
    signature = Signature(by="bench", at=at, host="host", commit="0" * 40)
    variants = [{"id": f"swap-{swap}", "gpu_hours": 1.5} for swap in range(3)]
    question = Question(
        kind="deploy",
        title=f"Deploy 3 variants for C{number}",
        plan={"variants": variants},
        bind=["train.py"],
        inputs={"train.py": "0" * 64},
    )
    digest = question.fingerprint()
    name = f"deploy-{digest[:12]}"
    clone = journal.clone
    files = {
        "request": Request(
            **dict(question), id=name, digest=digest, asked=signature, clone=clone
        ),
        "decision": Decision(
            verdict="approve",
            digest=digest,
            terminal=True,
            decided=signature,
            clone=clone,
        ),
        "receipt": Receipt(outcome="collected", closed=signature, clone=clone),
    }
    _write_records(journal.workspace.state / "checkpoints" / name, **files)
    custody = Custody(work_tree=journal.work_tree)
    _write_records(journal.folder / "checkpoints" / name, **files, custody=custody)


def _add_run(workspace: Workspace, number: int, at: datetime) -> None:
    name = f"variant-{number}"
    command = ["python", "train.py", "--seed", str(number)]
    supervisor = {"host": "host", "pid": 1000, "created": at.timestamp()}
    _write_records(
        workspace.runs / name,
        run=RunRecord(id=name, title=name, command=command, created_at=at),
        started=Started.model_validate({"at": at, "supervisor": supervisor}),
        exit=Exit(at=at + timedelta(minutes=1), ending="done", exit_code=0),
    )
    (workspace.runs / name / "log").write_text("done\n")


def with_old_work(root: Path, amount: int) -> Path:
    """The snapshots, and `amount` each of used checkpoints and of finished runs."""
    workspace = Workspace(workspaces.with_snapshots(root))
    journal = PrivateJournal.for_writing(workspace)
    for number in range(amount):
        at = _LAST_MONTH + timedelta(minutes=5 * number)
        _add_checkpoint(journal, number, at)
        _add_run(workspace, number, at)
    return root


def _commits(root: Path) -> list[str]:
    """Commit one edit after another, for the tries to name."""
    root.mkdir(exist_ok=True)
    workspaces.git(root, "init")
    for number in range(_COMMITS):
        (root / "train.py").write_text(f"RATE = 0.{number}\n")
        workspaces.git(root, "add", "train.py")
        workspaces.git(root, "commit", "-m", f"edit {number}")
    listing = ["git", "rev-list", "HEAD"]
    return subprocess.check_output(listing, cwd=root, text=True).split()


def with_tries_in_ledger(root: Path, tries: int) -> Path:
    """A ledger whose tries have commits, and a history with the verdict on each."""
    commits = _commits(root)
    workspaces.with_ledger(root, 0)
    chance = random.Random(0)
    rows = []
    verdicts = []
    for number in range(tries):
        after = round(chance.uniform(0.4, 0.7), 6)
        row = json.loads(workspaces.ledger_line(number, after, "train.py"))
        rows.append(row | {"commit_sha": commits[number % _COMMITS]})
        verdicts.append(
            {
                "timestamp": row["ts"],
                "verdict": "pass" if row["roundtrip_passed"] else "reject",
                "loop_id": row["loop_id"],
                "iteration": row["iteration"],
                "description": f"edit number {number}",
            }
        )
    history = root / "state/quality/search/loop-history.jsonl"
    for path, lines in ((root / workspaces.LEDGER, rows), (history, verdicts)):
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return root


def with_tries_in_log(root: Path, tries: int) -> Path:
    """Another tool's results.tsv, whose tries have commits."""
    commits = _commits(root)
    chance = random.Random(0)
    best = 2.0
    lines = ["commit\tval_bpb\tmemory_gb\tstatus\tdescription\n"]
    for number in range(tries):
        value = round(best + chance.uniform(-0.00001, 0.0001), 6)
        status = "keep" if value < best or number == 0 else "discard"
        best = value if status == "keep" else best
        commit = commits[number % _COMMITS][:7]
        lines.append(f"{commit}\t{value}\t44.0\t{status}\tedit number {number}\n")
    (root / "results.tsv").write_text("".join(lines))
    return root
