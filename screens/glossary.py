"""The words on the screens that a newcomer may not know, by topic."""

GLOSSARY = {
    "Checkpoints": {
        "checkpoint": "A question that blocks work until a person answers.",
        "asker": "The command or agent that opened a checkpoint.",
        "bound file": "A script or config that must not change before the work starts.",
        "stale": "A checkpoint whose bound files changed, or an old measurement.",
        "cap": "The most money or GPU-hours that one approval allows.",
    },
    "Loops": {
        "loop, domain": "An agent that edits code to move one metric, and its name.",
        "try, cycle": "One edit and its measurement. The gate keeps or rejects it.",
        "gate": "The checks that an edit must pass to stay.",
        "oracle": "The command that measures a loop's metric.",
        "snapshot": "A dated file that should hold a measurement. If not, it is a gap.",
        "limit": "The baseline, and as much worse as is still no regression.",
        "guessed": "The metric or its direction could well be another. M settles it.",
        "signal": "An alarm that a loop or a poller raised.",
    },
    "Claims": {
        "variant": "The experiment run again with its method, data or model swapped.",
        "computed": "The state that the evidence gives, whatever was reported.",
        "PASS": "The variants agree with the main result, for or against the claim.",
        "FAIL": "They do not agree with it.",
        "holds": "Supported, and the variants agree.",
        "refuted": "Not supported, and the variants agree. That is a PASS too.",
        "fragile": "The finding changes when something is swapped.",
        "INCONCLUSIVE": "The main experiment failed its audit.",
        "INTEGRITY_ONLY": "Audited, and no variant was run.",
        "ZERO_ELIGIBLE…": "Too few variants survived their audit.",
        "⚑": "A number that a careful reader would circle. It is no verdict.",
    },
    "Evaluation and numbers": {
        "rung": "One of the models that are compared.",
        "slice": "A part of the test data. pooled_ood is all from other sources.",
        "chance": "What knowing nothing scores. For AUPRC, the share of positives.",
        "ECE": "Expected calibration error: how far scores are from true rates.",
        "golden": "A stored record of known-good numbers, with their tolerances.",
        "harness": "A golden and the command that should reproduce it.",
    },
}
