"""What a column's name suggests. It is only a hint, which the numbers can outweigh.

Weights are natural-log odds, like the evidence of `replay`: 1 is slight, 3 is strong.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from ...base.vocabulary import Vocabulary, spaced, words_of
from ...config.loops import Polarity
from ..models import HIGHER, LOWER

# Where a log has several of a kind, the earliest here wins.
DESCRIPTION_COLUMNS = (
    "description",
    "desc",
    "change",
    "changes",
    "idea",
    "hypothesis",
    "summary",
    "notes",
    "note",
    "comment",
)
# Their presence shows which line is the header.
KNOWN_COLUMNS = (
    *DESCRIPTION_COLUMNS,
    "commit",
    "status",
    "decision",
    "verdict",
    "timestamp",
    "iteration",
    "experiment",
)

COMMIT = Vocabulary("commit sha hash rev")
VERDICT = Vocabulary("status decision verdict outcome result action state")
# These two are for a column of true and false, or of 1 and 0.
YES_MEANS_KEPT = Vocabulary("accept accepted keep kept improved promoted adopted")
YES_MEANS_DISCARDED = Vocabulary(
    "reject rejected discard discarded revert reverted rolled rollback undone"
)
TIME = Vocabulary("timestamp time date datetime ts at")
COUNTER = Vocabulary(
    "iter iteration run exp experiment trial round cycle gen generation step attempt "
    "try id idx index seq no number version segment"
)

_GOAL = Vocabulary("metric objective fitness primary composite combined")
# Alone, such a word names the goal. With others, it is one of several like it.
_MEASURE = Vocabulary("score value")
_AGGREGATE = Vocabulary("total overall mean avg average final")
_SPEED = Vocabulary(r"[fqtrs]ps [kmgt]?fl?ops [kmg]bps throughput speedup speed")
_PER_TIME = re.compile(r"\b(per|tok\w*|ops?|img|req|it) (s|sec\w*|min\w*|hour)\b")
_GOOD = Vocabulary(
    r"acc accuracy \w*auc\w* auprc auroc f\d+ recall precision bleu rouge\w* reward "
    r"m?ap\d* ndcg\d* mrr r2 sharpe sortino pass passed passes passing win wins iou "
    r"miou dice psnr ssim success correct solved coverage profit pnl return returns "
    r"elo quality match em utility mcc kappa spearman pearson corr correlation top\d"
)
_BAD = Vocabulary(
    r"\w*loss bpb bpc bpt ppl perplexity err error errors mse rmse nrmse rmsle mae "
    "mase mape smape wer cer fid nll ece brier regret violations failures penalty "
    "distance makespan"
)
_SHORTFALL = Vocabulary("drop gap degradation deficit")
_SAVING = Vocabulary("reduction saving savings saved")
_LATENCY = Vocabulary("latency")
_SHARE = Vocabulary("rate ratio pct")
# Less of these is better too, but they are more often a side effect than the goal.
_RESOURCE = Vocabulary(
    "time duration elapsed wall walltime wallclock runtime s ms us µs μs ns sec secs "
    "seconds min mins minutes hours mem memory ram vram rss kb mb gb kib mib gib bytes "
    "size cost usd tokens params loc lines"
)
_SETTING = Vocabulary(
    "n num seed seeds lr learning batch bs epoch epochs step steps layer layers depth "
    "width dim heads dropout decay warmup temperature threshold budget config args "
    "hyperparams hyperparameters fold folds trials unnamed"
)
_DERIVED = Vocabulary(
    "delta diff improvement change vs std stdev stddev stderr sd se sem var variance "
    "ci confidence"
)
_BEFORE = Vocabulary(
    "old prev previous before baseline parent incumbent champion prior"
)
_BEST = Vocabulary("best so far")
_AFTER = Vocabulary("new after candidate current final")
_TRAINING = Vocabulary("train training")
_HELD_OUT = Vocabulary("val valid validation eval dev cv holdout oof")

_SAYS_HIGHER = Vocabulary("higher high max maximize maximise up increase larger")
_SAYS_LOWER = Vocabulary("lower low min minimize minimise down decrease smaller")
_DIRECTION_IN_NAME = re.compile(r"[↑↓]|(high|low)er (is )?better")


class DirectionHint(NamedTuple):
    """The direction that a name suggests, and how strongly."""

    polarity: Polarity | None
    weight: float


def stated_direction(text: str) -> Polarity | None:
    """Read `higher_is_better`, `min`, `maximize`, an arrow and their like."""
    says_higher = "↑" in text or _SAYS_HIGHER.is_in(text)
    says_lower = "↓" in text or _SAYS_LOWER.is_in(text)
    if says_higher == says_lower:
        return None
    return HIGHER if says_higher else LOWER


def _is_speed(name: str) -> bool:
    return _SPEED.is_in(name) or _PER_TIME.search(spaced(name)) is not None


def direction_hint(name: str) -> DirectionHint:
    spelt_out = _DIRECTION_IN_NAME.search(name.replace("_", " "))
    if spelt_out:
        return DirectionHint(stated_direction(spelt_out[0]), 10)
    # These turn another word round, as in `accuracy_drop` and `loss_reduction`.
    if _SHORTFALL.is_in(name) or _SAVING.is_in(name):
        return DirectionHint(LOWER if _SHORTFALL.is_in(name) else HIGHER, 1.5)
    if _is_speed(name):
        return DirectionHint(HIGHER, 3)
    is_good = _GOOD.is_in(name)
    is_bad = _BAD.is_in(name) or _LATENCY.is_in(name)
    if is_good and is_bad:
        return DirectionHint(LOWER, 1)  # as in `match_error`
    if is_good or is_bad:
        return DirectionHint(HIGHER if is_good else LOWER, 3)
    if _SHARE.is_in(name) or {"score", "fitness"}.intersection(words_of(name)):
        return DirectionHint(HIGHER, 1.5)
    if _RESOURCE.is_in(name):
        return DirectionHint(LOWER, 2.5)
    return DirectionHint(None, 0)


def _subject(name: str) -> list[str]:
    """What a column measures, without any word for best or latest."""
    return _AFTER.others_in(_BEST.others_in(words_of(name)))


def is_auxiliary(name: str, columns: Collection[str]) -> bool:
    """Whether a column only goes with the metric: its change, or its earlier value.

    Such a column follows the verdicts as well as the metric does, or better.
    """
    if _DERIVED.is_in(name) or _BEFORE.is_in(name):
        return True
    if not _BEST.is_in(name):
        return False
    # `best_loss` is the best so far beside `loss`, but alone it is the best epoch's.
    subjects = [_subject(column) for column in columns if not _BEST.is_in(column)]
    return not _subject(name) or _subject(name) in subjects


def is_generic(name: str) -> bool:
    """Whether a name says only that it is the metric, as `metric_value` does."""
    words = words_of(name)
    return bool(words) and not _MEASURE.others_in(_GOAL.others_in(words))


def metric_weight(name: str) -> float:
    """How much a name sounds like the thing that a loop optimises."""
    if is_generic(name) and "metric" in words_of(name):
        return 10  # as good as stated
    if _GOAL.is_in(name) or is_generic(name):
        weight = 4
    elif _is_speed(name) or any(each.is_in(name) for each in (_MEASURE, _GOOD, _BAD)):
        weight = 2
    elif _SETTING.is_in(name):
        return -4
    elif _LATENCY.is_in(name) or _SHARE.is_in(name):
        weight = 1
    elif _RESOURCE.is_in(name):
        weight = -1.5
    else:
        weight = 0
    if _SETTING.is_in(name) or _TRAINING.is_in(name):
        return weight - 1.5
    if _HELD_OUT.is_in(name) or _AGGREGATE.is_in(name):
        return weight + 0.7
    return weight
