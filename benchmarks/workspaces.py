"""Generated workspaces of a given size."""

import json
import random
import subprocess
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

LEDGER = "state/quality/loops/search.iterations.jsonl"


def write(path: Path, content: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def git(root: Path, *arguments: str) -> None:
    subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)


def _baseline(root: Path, domain: str) -> None:
    contract = {"metric": "score", "primary_baseline": 0.5, "regression_threshold": 0.2}
    write(root / "state/quality" / domain / "baseline.json", contract)


def with_snapshots(root: Path) -> Path:
    """A git repository with five domains of 50 snapshots, the last of each 0.6049."""
    for domain in ("search", "chat", "ranking", "speech", "vision"):
        _baseline(root, domain)
        for age in range(50):
            day = date.today() - timedelta(days=age)
            items = [{"name": f"item {n}", "score": n / 40} for n in range(40)]
            write(
                root / "state/quality" / domain / f"{day}.json",
                {"score": 0.6049 - age / 1000, "items": items},
            )
    git(root, "init")
    git(root, "add", ".")
    git(root, "commit", "-m", "snapshots")
    return root


def ledger_line(
    number: int, after: float, edited: str, left_out: Sequence[str] = ()
) -> str:
    row = {
        "loop_id": f"search-{number // 50}",
        "domain": "search",
        "iteration": number % 50,
        "ts": "2026-06-15T18:30:00Z",
        "oracle_status": "ok",
        "metric_name": "score",
        "metric_before": 0.5,
        "metric_after": after,
        "metric_delta": round(after - 0.5, 6),
        "verdict": "improved" if after > 0.5 else "regressed",
        "worst_item": f"query-{number % 97}",
        "artifact_edited": edited,
        "commit_sha": f"{number * 2654435761 % 2**28:07x}",
        "roundtrip_passed": after > 0.5,
    }
    for key in left_out:
        del row[key]
    return json.dumps(row) + "\n"


def with_ledger(root: Path, rows: int, left_out: Sequence[str] = ()) -> Path:
    _baseline(root, "search")
    (root / LEDGER).parent.mkdir()
    chance = random.Random(0)
    with (root / LEDGER).open("w") as ledger:
        for number in range(rows):
            after = round(chance.uniform(0.4, 0.7), 6) + 1e-7
            edited = f"src/part{number % 300}.py"
            ledger.write(ledger_line(number, after, edited, left_out))
    return root


def with_claims(root: Path, claims: int, unrelated: int) -> Path:
    for number in range(1, claims + 1):
        folder = root / "verify" / f"C{number}_claim"
        for stage in ("main_experiment_audit", "variant_audit"):
            for audit in ("EXPERIMENT_AUDIT", "MECHANISM_AUDIT"):
                write(folder / stage / f"{audit}.json", {"overall_verdict": "pass"})
        for swap in ("method", "dataset", "model"):
            variant = folder / "variants" / f"{swap}-swap-other"
            write(variant / "result.json", {"gain": 0.05})
            write(
                variant / "verdict.json",
                {"main_experiment_verdict": "supported", "claim_supported": "pass"},
            )
    for number in range(unrelated):
        write(
            root / "results" / str(number // 1000) / f"{number}.json", {"value": number}
        )
    return root


def with_log(root: Path, unrelated: int, per_folder: int) -> Path:
    """A results.tsv, beside unrelated files that are two folders down."""
    for number in range(unrelated):
        folder = number // per_folder
        write(root / f"part{folder % 100}" / str(folder) / f"{number}.json", {})
    root.mkdir(exist_ok=True)
    rows = [f"{try_:07x}\t{2 - try_ / 100}\tkeep\ttry\n" for try_ in range(50)]
    header = "commit\tval_bpb\tstatus\tdescription\n"
    (root / "results.tsv").write_text(header + "".join(rows))
    return root
