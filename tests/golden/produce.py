"""gatedeck's own statistics on fixed data, as a record. `gatedeck -C tests/golden golden update` re-pins them."""

import sys
from dataclasses import asdict

import numpy as np
from gatedeck.core.evaluation import api
from gatedeck.core.numeric.api import envelope, write_record

rows = np.arange(400)
labels = (rows * 7919 % 101) < 40
a, b = (
    np.round((rows * step % 997) / 997 * (1 - gap) + gap * labels, 2)
    for step, gap in ((433, 0.1), (211, 0.2))
)
stages = {
    "feature": envelope(np.stack([labels, a, b], axis=1)),
    "ranking": {
        "auprc": api.auprc(labels, a),
        "auroc": api.auroc(labels, a),
        "recall": api.recall_at_fpr(labels, a, 0.05),
    },
    "calibration": [
        asdict(api.calibration(labels, scores)) | {"bins": None}
        for scores in (
            a,
            api.fit_temperature(labels, b)(a),
            api.fit_isotonic(labels, b)(a),
        )
    ],
    "thresholds": {
        "detection": api.detection_threshold(labels, a),
        "verification": api.verification_threshold(labels, a),
    },
    "bootstrap": [
        asdict(api.paired_bootstrap(labels, a, [a, b], metric, resamples=2000))
        for metric in ("auprc", "auroc")
    ],
    "folds": asdict(
        api.cross_fold_interval({0: [0.61, 0.64], 1: [0.7, 0.69], 2: [0.66, 0.6]})
    ),
}
write_record(sys.argv[1], stages, seed=1, tolerances={"portable": (1e-9, 1e-12)})
