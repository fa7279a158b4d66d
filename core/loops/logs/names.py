"""What a column's name suggests. It is only a hint, which the numbers can outweigh.

Weights are natural-log odds, like the evidence of `replay`: 1 is slight, 3 is strong.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from ...base.text import words_of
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


def _any_word(alternatives: str) -> re.Pattern[str]:
    """Match whole words, in a name as `spaced` gives it."""
    return re.compile(rf"\b(?:{'|'.join(alternatives.split())})\b")


COMMIT = _any_word("commit sha hash rev")
VERDICT = _any_word("status decision verdict outcome result action state")
# These two are for a column of true and false, or of 1 and 0.
YES_MEANS_KEPT = _any_word(r"accept\w* keep kept improved promoted adopted")
YES_MEANS_DISCARDED = _any_word(r"reject\w* discard\w* revert\w*")
TIME = _any_word("timestamp time date datetime ts at")
COUNTER = _any_word(
    r"iter\w* run exp experiment trial round cycle gen generation step attempt try "
    "id idx index seq no number version segment"
)

_GOAL = _any_word("metric objective fitness primary composite combined")
# Alone, such a word names the goal. With others, it is one of several like it.
_MEASURE = _any_word("score value")
_AGGREGATE = _any_word("total overall mean avg average final")
_RATE = re.compile(
    r"\b(per (s|sec|second|min|minute|hour)|(tok|token|op|img|req|it)s? (s|sec)"
    r"|[fqtrs]ps|[kmgt]?fl?ops|[kmg]bps|throughput|speedup|speed)\b"
)
_GOOD = _any_word(
    r"acc accuracy \w*auc\w* auprc auroc f\d+ recall precision bleu rouge\w* rewards? "
    r"m?ap\d* ndcg\d* mrr r2 sharpe sortino pass(ed|es|ing)? wins? m?iou dice psnr "
    r"ssim success correct solved coverage profit pnl returns? elo quality match em "
    r"utility mcc kappa spearman pearson corr\w* top\d"
)
_BAD = _any_word(
    r"\w*loss bp[bct] ppl perplexity err errors? [nr]*ms?l?e ma[es]e? s?mape wer cer "
    r"fid nll ece brier regret violations? failures? penalty distance makespan"
)
# Less of these is better too, but they are more often a side effect than the goal.
_RESOURCE = _any_word(
    r"time duration elapsed wall\w* runtime [mnuµμ]?s secs? seconds min mins minutes "
    r"hours mem memory v?ram rss [kmg]i?b bytes size cost usd tokens params loc lines"
)
_LATENCY = _any_word("latency")
_SHARE = _any_word("rate ratio pct")
_SETTING = _any_word(
    r"n num seeds? lr learning batch bs epochs? steps? layers? depth width dim heads "
    r"dropout decay warmup temperature threshold budget config args hyperparam\w* "
    r"folds? trials unnamed"
)
_DERIVED = _any_word(
    r"delta diff improvement change vs std\w* sd se sem var variance ci confidence"
)
_BEFORE = _any_word(r"old prev\w* before baseline parent incumbent champion prior")
_BEST = _any_word("best so far")
_AFTER = _any_word("new after candidate current final")
_TRAINING = _any_word(r"train\w*")
_HELD_OUT = _any_word(r"val valid\w* eval dev cv holdout oof")

_SAYS_HIGHER = _any_word(r"higher high max maximi[sz]e\w* up increase larger")
_SAYS_LOWER = _any_word(r"lower low min minimi[sz]e\w* down decrease smaller")
_DIRECTION_IN_NAME = re.compile(r"[↑↓]|(high|low)er (is )?better")


class DirectionHint(NamedTuple):
    """The direction that a name suggests, and how strongly."""

    polarity: Polarity | None
    weight: float


def spaced(name: str) -> str:
    """A name as lower-case words: `valLoss` and `val_loss` give `val loss`."""
    return " ".join(words_of(name))


def stated_direction(text: str) -> Polarity | None:
    """Read `higher_is_better`, `min`, `maximize`, an arrow and their like."""
    words = spaced(text)
    says_higher = "↑" in text or bool(_SAYS_HIGHER.search(words))
    says_lower = "↓" in text or bool(_SAYS_LOWER.search(words))
    if says_higher == says_lower:
        return None
    return HIGHER if says_higher else LOWER


def direction_hint(name: str) -> DirectionHint:
    spelt_out = _DIRECTION_IN_NAME.search(name.replace("_", " "))
    if spelt_out:
        return DirectionHint(stated_direction(spelt_out[0]), 10)
    words = spaced(name)
    is_good = _GOOD.search(words)
    is_bad = _BAD.search(words) or _LATENCY.search(words)
    if _RATE.search(words):
        return DirectionHint(HIGHER, 3)
    if is_good and is_bad:
        return DirectionHint(LOWER, 1)  # as in `match_error`
    if is_good or is_bad:
        return DirectionHint(HIGHER if is_good else LOWER, 3)
    if _SHARE.search(words) or re.search(r"\b(score|fitness)\b", words):
        return DirectionHint(HIGHER, 1.5)
    if _RESOURCE.search(words):
        return DirectionHint(LOWER, 2.5)
    return DirectionHint(None, 0)


def _subject(name: str) -> str:
    """What a column measures, without any word for best or latest."""
    return " ".join(_AFTER.sub("", _BEST.sub("", spaced(name))).split())


def is_auxiliary(name: str, columns: Collection[str]) -> bool:
    """Whether a column only goes with the metric: its change, or its earlier value.

    Such a column follows the verdicts as well as the metric does, or better.
    """
    words = spaced(name)
    if _DERIVED.search(words) or _BEFORE.search(words):
        return True
    if not _BEST.search(words):
        return False
    # `best_loss` is the best so far beside `loss`, but alone it is the best epoch's.
    others = [column for column in columns if not _BEST.search(spaced(column))]
    subjects = {_subject(column) for column in others}
    return not _subject(name) or _subject(name) in subjects


def is_generic(name: str) -> bool:
    """Whether a name says only that it is the metric, as `metric_value` does."""
    return not _MEASURE.sub("", _GOAL.sub("", spaced(name))).strip()


def metric_weight(name: str) -> float:
    """How much a name sounds like the thing that a loop optimises."""
    words = spaced(name)
    if _GOAL.search(words) or (words and is_generic(name)):
        weight = 4
    elif any(each.search(words) for each in (_MEASURE, _RATE, _GOOD, _BAD)):
        weight = 2
    elif _SETTING.search(words):
        return -4
    elif _LATENCY.search(words) or _SHARE.search(words):
        weight = 1
    elif _RESOURCE.search(words):
        weight = -1.5
    else:
        weight = 0
    if _SETTING.search(words) or _TRAINING.search(words):
        return weight - 1.5
    if _HELD_OUT.search(words) or _AGGREGATE.search(words):
        return weight + 0.7
    return weight
