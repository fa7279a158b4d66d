"""The files that loops and gatedeck write as they work, which are no part of an edit.

Without this list, measuring an edit or recording a verdict would change the edit. It
names files and never whole folders, since a project may keep code in any of them.
"""

import re
from pathlib import Path

from ...base.files.source import Source
from ...base.values import as_object, dig
from ..layout import QUALITY, WORKTREES

# Every such file lies in one of these.
BOOKKEEPING_FOLDERS = ("state/", "evals/", "verify/", "refine-logs/")
# Each has a .gitignore of gatedeck's, which covers all that is in it.
SELF_IGNORING_FOLDERS = ("/state/runs", "/state/numeric", f"/{WORKTREES}")

_DOMAIN_FOLDER = rf"{QUALITY}/[^/]+"
_ALWAYS = (
    # What an oracle writes: dated snapshots, its latest reading, and traces.
    rf"{_DOMAIN_FOLDER}/\d{{4}}-\d\d-\d\d[^/]*\.json",
    rf"{_DOMAIN_FOLDER}/last\.json",
    rf"{_DOMAIN_FOLDER}/golden-traces/[^/]+/run-[^/]*\.json",
    # A loop's history, lock, halt marker, confirmations, notes and ledger.
    rf"{_DOMAIN_FOLDER}/(loop-history\.jsonl|\.lock|\.STOP)",
    rf"{_DOMAIN_FOLDER}/(confirmations|notes)\.jsonl",
    rf"{QUALITY}/loops/[^/]+\.iterations\.jsonl",
    # The state of the workspace as a whole.
    r"state/\.loop-halted",
    r"state/algedonic/inbox\.jsonl",
    r"state/(dismissed|halts|judgments|spend)\.jsonl",
    r"state/checkpoints/[^/]+/(request|decision|receipt)\.json",
    r"state/(runs|numeric)/\.gitignore",
    r"state/runs/[^/]+/((run|started|child|pause|exit|job)\.json|log|lock|stop|pause)",
    r"state/runs/\.private/.*",
    r"state/numeric/[^/]+/(check|gate)\.json",
    r"evals/cost_ledger\.csv",
    r"evals/audit/llm_judge_cache/[^/]+__[0-9a-f]{16}(\.\d+|\.refused){0,2}\.json",
)

_VERIFY = r"verify(/\.set-aside/[^/]+)?"
_JOB = rf"{_VERIFY}/[^/]+/(variants|controls)/[^/]+"
_EVALS = r"evals(/\.set-aside/[^/]+)?"
# These count only once the marker file shows that gatedeck has written there.
_BY_MARKER = {
    "verify/RUN.json": (
        r"refine-logs/main-experiment-verdicts\.json",
        rf"{_VERIFY}/(RUN\.json|STAGE2_PICK\.json|VERIFY_REPORT\.md|INTEGRITY_AUDIT\.md)",
        rf"{_VERIFY}/VERIFY_REPORT_\d{{8}}_\d{{6}}\.md",
        rf"{_VERIFY}/\.answers/[0-9a-f]+\.json",
        r"verify/\.set-aside/[^/]+/.*\.(md|json|jsonl|csv|tsv|log)",
        rf"{_VERIFY}/[^/]+/(claim\.json|plan\.json|PLAN\.md|ROBUSTNESS\.md)",
        rf"{_VERIFY}/[^/]+/\w+_audit/(EXPERIMENT|MECHANISM)_AUDIT\.(md|json)",
        rf"{_JOB}/(run\.sh|DIFF\.md|\.code_review_passed)",
        rf"{_JOB}(/seed-[-\d]+|/\.sanity)?/(config\.yaml|result\.partial)",
        # Our records, and the results that a script writes into its `{dir}`.
        rf"{_JOB}/.*\.(json|jsonl|csv|tsv|log)",
    ),
    "evals/RUN.json": (
        rf"{_EVALS}/(RUN\.json|WRITEUP\.md|audit/verification_reachability\.json)",
        rf"{_EVALS}/(metrics/per_(cell|slice)|calibration/(per_run|reliability)"
        r"|operating_points/dual_policy|bootstrap/paired_cells"
        r"|audit/cross_fold_ci_audit)\.parquet",
    ),
}
_VARIANT_RECORDS = ("verify/*/variants/*", "verify/.set-aside/*/*/variants/*")


def _generated_code(work_tree: Path) -> list[str]:
    """The files that a verification wrote to carry out its variants."""
    source = Source(work_tree)
    names: list[str] = []
    for folders in _VARIANT_RECORDS:
        for record in work_tree.glob(f"{folders}/variant.json"):
            files = as_object(dig(source.object(record), "implementation.files"))
            # Each seed and the sanity run has a copy.
            job = record.parent
            for folder in (job, job / ".sanity", *job.glob("seed-*")):
                names += [source.relative(folder / name) for name in files]
    return names


def bookkeeping_pattern(work_tree: Path) -> re.Pattern[str]:
    """A pattern that matches the whole path of each bookkeeping file in this tree."""
    patterns = list[str](_ALWAYS)
    for marker, outputs in _BY_MARKER.items():
        if (work_tree / marker).exists():
            patterns += outputs
    if (work_tree / "verify/RUN.json").exists():
        patterns += map(re.escape, _generated_code(work_tree))
    return re.compile("|".join(patterns))
