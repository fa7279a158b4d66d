"""The words on the screens that a newcomer may not know, by topic."""

GLOSSARY = {
    "Checkpoints": {
        "checkpoint": "A question that blocks work until a person answers.",
        "deploy": "A launch of experiments. The deploy gate is its checkpoint.",
        "covered file": "A file that must not change before the approved work starts.",
        "stale": (
            "Out of date: a checkpoint, claim or evaluation whose files changed, "
            "or an old measurement."
        ),
        "cap": "The most money or GPU-hours that one approval allows.",
    },
    "Loops": {
        "loop": "An agent or script that keeps editing code to move one metric.",
        "domain": "A loop's name, in files and SQL.",
        "proposer": "The agent or script that makes a loop's edits.",
        "baseline": "A loop's starting value, and the file with it and the rules.",
        "try, cycle": "One edit and its measurement. The gate keeps or rejects it.",
        "gate": "The checks that an edit must pass to stay.",
        "protected": "Said of a path that no edit may change.",
        "oracle": "The config's name for the command that measures a loop's metric.",
        "ledger": "The file of a loop's tries. The cost ledger records spending.",
        "halt": "A stop that holds until you lift it.",
        "search": "A loop that expects most tries to fail. It has its own worktrees.",
        "confirmed": "The gain is there again on fresh seeds, and on any hold-out.",
        "hold-out": "Data that no try is measured on. Only a confirmation uses it.",
        "overfit": "The gain is there again, but under half of it on the hold-out.",
        "snapshot": "A dated file that should hold a measurement. If not, it is a gap.",
        "limit": "The baseline, and as much worse as is still no regression.",
        "guessed": (
            "A log's metric, direction or verdicts could well be otherwise. "
            "M settles it."
        ),
        "signal": "An alarm that a loop or a monitoring script raised.",
    },
    "Claims": {
        "variant": "The experiment run again with its method, data or model swapped.",
        "computed": "The state that the evidence gives, whatever was reported.",
        "PASS": (
            "At least the threshold share of the variants agrees with the main "
            "result, for or against the claim."
        ),
        "FAIL": "A smaller share agrees with it.",
        "holds": "Supported, and enough variants agree.",
        "refuted": "Not supported, and enough variants agree. That is a PASS too.",
        "fragile": "The finding changes when something is swapped.",
        "INCONCLUSIVE": "The main experiment failed its audit or its rerun.",
        "INTEGRITY_ONLY": "Audited, and no variant was run.",
        "ZERO_ELIGIBLE…": "Too few variants survived their audit.",
        "⚑": "A number that a careful reader would circle. It is no verdict.",
    },
    "Evaluation and numbers": {
        "rung": "A model that is compared, as files and SQL call it.",
        "slice": "A part of the test data. pooled_ood joins those in ood_slices.",
        "chance": "What knowing nothing scores. For AUPRC, the share of positives.",
        "ECE": "Expected calibration error: how far scores are from true rates.",
        "golden": "A stored record of known-good numbers, with their tolerances.",
        "harness": "A golden, and its producer: the command that should reproduce it.",
    },
}
