"""Where things are under `evals/`, and what the pooled slices are called.

The Parquet files of records are listed in `models.TABLES`.
"""

EVALS = "evals"
PREDICTIONS = "evals/predictions"  # the test rows
VALIDATION = "evals/predictions_val"  # to fit calibrators and thresholds on
FOLDER_DEPTH = 4  # how deep those two folders are searched

# Where another tool's further tables of results are looked for.
RESULT_FOLDERS = ("evals/metrics", "evals/bootstrap", "evals/audit")
REACHABILITY = "evals/audit/verification_reachability.json"
JUDGE_CACHE = "evals/audit/llm_judge_cache"
RUN = "evals/RUN.json"
WRITEUP = "evals/WRITEUP.md"
SET_ASIDE = "evals/.set-aside"  # another tool's results, moved out of the way

POOLED = "pooled_ood"  # every source that `ood_slices` calls out of distribution
IID = "iid"  # every other source
