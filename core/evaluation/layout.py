"""Where things are under `evals/`."""

PREDICTIONS = "evals/predictions"
VALIDATION = "evals/predictions_val"
REACHABILITY = "evals/audit/verification_reachability.json"
JUDGE_CACHE = "evals/audit/llm_judge_cache"
RUN = "evals/RUN.json"
WRITEUP = "evals/WRITEUP.md"
SET_ASIDE = "evals/.set-aside"
POOLED = "pooled_ood"
IID = "iid"
FOLDER_DEPTH = 4
