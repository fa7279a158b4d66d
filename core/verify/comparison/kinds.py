"""Telling a result from a setting, by its name and by what the claim is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...base.vocabulary import Vocabulary, spaced, words_of
from ..evidence.keys import is_set_aside, read_key
from .models import MetricGroup, RawMetric, ValuePath

_SETTINGS_OBJECT = re.compile(
    r"(\w+ )?(configs?|settings?|args|(hyper)?param\w*|arch\w*|meta\w*|env|criteria)"
)
# A name that ends in one of these is a setting, whatever else it says.
_SETTING = re.compile(
    r"\b(ids?|seeds?|index|idx|lr|temperature|threshold|layers?|heads?|dims?|steps"
    r"|epochs?|iters|version|format|phase|date|timestamp|px|percentile|block|frac"
    r"|alphas|seconds|hours|minutes|tag|name|path|source|model|k|d"
    r"|(batch|hidden|vocab|step) size|time( s| sec)?)$"
)
_ALWAYS_SETTING = Vocabulary(r"elapsed wall\w* gpu\w* eps tau thresholds?")
_PLAIN_SETTING = re.compile(r"alpha|beta|dose|lambda|rank|hidden|pool")
# A verification's own arithmetic, which is worked out again and shown elsewhere.
_BOOKKEEPING = Vocabulary("robustness eligible critical major minor info")
_COUNT = re.compile(r"(n|num|number)\b.*|.*\b(count|n)|total")
_SAMPLE = Vocabulary(
    r"samples? items? examples? rows prompts? seqs? queries train test val dev total"
)
# A count or a choice with one of these words is something that the run found.
_FOUND = Vocabulary(
    "best optimal selected failures failed errors wrong correct significant hits "
    "found distinct passed violations flipped"
)
# These are settings even where the main experiment's sentence has them.
_NEVER_A_RESULT = Vocabulary("seed seeds id ids threshold alpha layer layers pool k")
_SMALLEST_SIZE = 10
_NO_NUMBER = re.compile(r"[-+]?(nan|inf(inity)?)", re.IGNORECASE)
_ABOUT_TEXT = Vocabulary(r"notes? error reason comment message warning")
# These say nothing of what was measured.
_STOP_WORD = re.compile(
    r"\d+|mean|avg|n|num|at|of|on|the|per|vs|value|variant|main|experiment"
    r"|results?|metrics?"
)
_FIELD_NAME = re.compile(r"[^\W\d][\w@]*")
_SHORTEST_PREFIX = 3
_LEAST_RELEVANCE = 1 / 3


def label_of(path: ValuePath) -> str:
    """The last key of a path that is a name, and not a position or a number."""
    for key in reversed(path):
        if re.search(r"[^\W\d_]", key):
            return spaced(key)
    return ""


def _content_words(label: str) -> list[str]:
    words = label.split()
    return [word for word in words if not _STOP_WORD.fullmatch(word)]


def is_no_number(value: object) -> bool:
    """Whether a value is NaN or infinite, bare or in quotes."""
    return isinstance(value, float | str) and bool(_NO_NUMBER.fullmatch(str(value)))


@dataclass(frozen=True)
class Topic:
    """What a claim's criterion and its main experiment's sentence speak of."""

    # The fields that the criterion has, as `spaced` gives them.
    fields: frozenset[str]
    # The same for the sentence, and the single words of both.
    names: frozenset[str]
    words: frozenset[str]

    @classmethod
    def of(cls, criterion: str, sentence: str) -> "Topic":
        fields = frozenset(map(spaced, _FIELD_NAME.findall(criterion)))
        names = frozenset(map(spaced, _FIELD_NAME.findall(sentence)))
        return cls(fields, names, frozenset(words_of(f"{criterion} {sentence}")))

    def _has(self, word: str) -> bool:
        """Whether it has the word, or its short or long form, as acc and accuracy."""
        if word in self.words or len(word) < _SHORTEST_PREFIX:
            return word in self.words
        return any(
            len(other) >= _SHORTEST_PREFIX
            and (other.startswith(word) or word.startswith(other))
            and other not in ("all", "for", "not", "and", "the", "per", "non")
            for other in self.words
        )

    @lru_cache(maxsize=4096)  # noqa: B019 - a Topic is two small sets
    def relevance(self, label: str) -> float:
        """2 for a field of the criterion, else the share of its words that occur."""
        if label in self.fields:
            return 2
        words = _content_words(label)
        matches = [word for word in words if self._has(word)]
        # A single letter, such as the p of a p-value, says too little on its own.
        if not any(len(word) > 1 for word in matches):
            return 0
        share = len(matches) / len(words)
        return share if share >= _LEAST_RELEVANCE else 0


def is_setting_name(label: str) -> bool:
    if _ALWAYS_SETTING.is_in(label) or _PLAIN_SETTING.fullmatch(label):
        return True
    # In `gap_per_seed` and `acc_at_k`, the last word only says how it is broken down.
    is_breakdown = re.search(r"\b(per|by|at|across|over) \w+$", label)
    return bool(_SETTING.search(label)) and not is_breakdown


def _holds_number(metric: RawMetric, label: str) -> bool:
    if metric.value is None:
        # A judgment leaves a field null when it has nothing to say.
        is_cell = metric.place is not None
        return (is_cell or not metric.is_in_judgment) and not _ABOUT_TEXT.is_in(label)
    return metric.number is not None or is_no_number(metric.value)


def _is_size(metric: RawMetric, label: str) -> bool:
    """Whether a count says how many items were used, as opposed to what was found."""
    if not _COUNT.fullmatch(label):
        return False
    other_words = set(_SAMPLE.others_in(label.split())) - {"n", "num", "number", "of"}
    if not other_words or _SAMPLE.is_in(" ".join(label.split()[1:2])):
        return True
    if metric.relevance:
        return False
    return _SAMPLE.is_in(label) or (metric.number or 0) >= _SMALLEST_SIZE


def _group_of(metric: RawMetric, label: str, topic: Topic) -> MetricGroup:
    parents = metric.path[:-1]
    if is_set_aside(metric.file) or any(map(is_set_aside, metric.path)):
        return "sanity"
    if not _holds_number(metric, label):
        return "text"
    if metric.relevance == 2:
        return "named"
    stem = metric.file.rpartition("/")[2].rpartition(".")[0]
    if any(_SETTINGS_OBJECT.fullmatch(spaced(key)) for key in (stem, *parents)):
        return "setting"
    if metric.is_in_judgment and (_BOOKKEEPING.is_in(label) or "agree" in label):
        return "setting"
    if label == "sample size":
        return "size"
    is_in_sentence = label in topic.names and not _NEVER_A_RESULT.is_in(label)
    if _FOUND.is_in(label) or (is_in_sentence and len(label) > 1):
        return "named" if metric.relevance else "summary"
    # `steps` is a setting, but `convergence_steps` is a result if the claim names it.
    is_the_topic = metric.relevance == 1 and len(_content_words(label)) > 1
    is_the_topic = is_the_topic and label.split()[-1] not in _NEVER_A_RESULT
    if is_setting_name(label) and not is_the_topic:
        return "setting"
    if metric.path and read_key(metric.path[-1]):
        return "text"  # a judgment that is written as 1 or 0
    if _is_size(metric, label):
        return "size"
    return "named" if metric.relevance else "summary"


def mark_kinds(metrics: Sequence[RawMetric], topic: Topic) -> None:
    """Give each value its relevance and its group, unless `shapes` has done so."""
    for metric in metrics:
        label = label_of(metric.path)
        metric.relevance = topic.relevance(label)
        if len(label) == 1 or not _content_words(label):
            # `accuracy.mean` and `accuracy.A` are named after what holds them.
            metric.relevance = topic.relevance(label_of(metric.path[:-1]))
        group = _group_of(metric, label, topic)
        is_result = group in ("named", "summary")
        if metric.group == "summary" or not is_result:
            metric.group = group
