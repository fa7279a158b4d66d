"""The files that loops and gatedeck write as they work, which are no part of an edit.

Without this list, measuring an edit or recording a verdict would change the edit.
"""

import re
from pathlib import Path

from ...base.files.write import TEMPORARY_SUFFIX
from ..layout import QUALITY

_DOMAIN_FOLDER = rf"{QUALITY}/[^/]+"

_ALWAYS = (
    # What an oracle writes: dated snapshots, its latest reading, and traces.
    rf"{_DOMAIN_FOLDER}/\d{{4}}-\d\d-\d\d[^/]*\.json",
    rf"{_DOMAIN_FOLDER}/last\.json",
    rf"{_DOMAIN_FOLDER}/golden-traces/[^/]+/run-[^/]*\.json",
    # A loop's history, lock, halt marker and ledger.
    rf"{_DOMAIN_FOLDER}/(loop-history\.jsonl|\.lock|\.STOP)",
    rf"{QUALITY}/loops/[^/]+\.iterations\.jsonl",
    # The state of the workspace as a whole.
    r"state/\.loop-halted",
    r"state/algedonic/inbox\.jsonl",
    r"state/(dismissed|halts|spend)\.jsonl",
    r"state/(checkpoints|runs|numeric)/.*",
    r"evals/cost_ledger\.csv",
    r"evals/audit/llm_judge_cache/.*",
    # The temporary file of an atomic write.
    rf".*/?\.[0-9a-f]{{12}}{re.escape(TEMPORARY_SUFFIX)}",
)

# A project may keep code of its own in verify/ or evals/. So these paths count as
# bookkeeping only once the marker file shows that gatedeck has written there.
_BY_MARKER = {
    "verify/RUN.json": (
        r"verify/.*",
        r"refine-logs/main-experiment-verdicts\.json",
    ),
    "evals/RUN.json": (
        r"evals/(RUN\.json|WRITEUP\.md)",
        r"evals/(metrics|bootstrap|calibration|operating_points|audit|\.set-aside)/.*",
    ),
}


def bookkeeping_pattern(work_tree: Path) -> re.Pattern[str]:
    """A pattern that matches the whole path of each bookkeeping file in this tree."""
    patterns: list[str] = list(_ALWAYS)
    for marker, outputs in _BY_MARKER.items():
        if (work_tree / marker).exists():
            patterns += outputs
    return re.compile("|".join(patterns))
