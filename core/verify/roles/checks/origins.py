"""What a value in an experiment's code is made from, and the names that tell."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ....base.vocabulary import Vocabulary, words_of
from ...metric_words import is_metric

_PREDICTIONS = Vocabulary(r"preds? predict\w+ yhat hat logits? probs? probas? outputs?")
_LABELS = Vocabulary(r"y ys labels? truths? true gt gold targets? references? refs?")
_NO_REAL_LABELS = Vocabulary(r"pseudo soft clusters? teacher student scores?")
_NO_SCORES = Vocabulary(
    r"attn attention pixels? images? img weights? features? grad\w*"
)


@dataclass(frozen=True)
class ValueOrigin:
    """What is known of one value. The default is that nothing is."""

    # Whether it derives from a model's output: always, or only on some paths.
    is_predicted: bool = False
    may_be_predicted: bool = False
    # Whether it derives from a measure of quality, such as an accuracy.
    is_score: bool = False
    # Whether it has been given a name such as `y_true` or `labels`.
    is_called_labels: bool = False
    # For a statistic such as `x.max()`: which ones it involves, and the names in `x`.
    statistics: frozenset[str] = frozenset()
    summarised: frozenset[str] = frozenset()
    # The names of the variables that it was computed from, its own included.
    names: frozenset[str] = frozenset()
    # The places where scores were scaled by their own size on the way to it.
    scalings: frozenset[int] = frozenset()
    # Its items, if it is a tuple. Iterating over a `zip` gives such a tuple too.
    parts: tuple["ValueOrigin", ...] = ()
    # The items or attributes that it has been given by name.
    fields: Mapping[str, "ValueOrigin"] = field(
        default_factory=dict[str, "ValueOrigin"]
    )
    # Whether arithmetic made it, so that a name such as `logits` proves no model.
    is_calculated: bool = False

    @property
    def is_model_made(self) -> bool:
        return self.is_score or self.is_predicted or self.may_be_predicted


UNKNOWN = ValueOrigin()


def mixed(*origins: ValueOrigin) -> ValueOrigin:
    """The origin of a value that is computed from all of these."""

    return ValueOrigin(
        is_predicted=any(each.is_predicted for each in origins),
        may_be_predicted=any(each.may_be_predicted for each in origins),
        is_score=any(each.is_score for each in origins),
        is_called_labels=any(each.is_called_labels for each in origins),
        statistics=frozenset(item for each in origins for item in each.statistics),
        summarised=frozenset(item for each in origins for item in each.summarised),
        names=frozenset(item for each in origins for item in each.names),
        scalings=frozenset(item for each in origins for item in each.scalings),
        fields={key: value for each in origins for key, value in each.fields.items()},
    )


def either(one: ValueOrigin, other: ValueOrigin) -> ValueOrigin:
    """The origin of a value that is one or the other, as after an `if`."""
    if one is other:
        return one
    both = mixed(one, other)
    parts = ()
    if len(one.parts) == len(other.parts):
        parts = tuple(map(either, one.parts, other.parts))
    return replace(
        both,
        is_predicted=one.is_predicted and other.is_predicted,
        may_be_predicted=both.is_predicted or both.may_be_predicted,
        parts=parts,
    )


def is_name_of_labels(name: str) -> bool:
    is_other = _PREDICTIONS.is_in(name) or _NO_REAL_LABELS.is_in(name)
    return _LABELS.is_in(name) and not is_other


def is_name_of_scores(name: str) -> bool:
    is_result = is_metric(name) or not {"result", "results"}.isdisjoint(words_of(name))
    return is_result and not _NO_SCORES.is_in(name)


def named(origin: ValueOrigin, name: str) -> ValueOrigin:
    """An origin with what its variable's name adds to it."""
    is_labels = is_name_of_labels(name)
    is_output = _PREDICTIONS.is_in(name) and not _NO_SCORES.is_in(name)
    is_output &= not origin.is_calculated
    return replace(
        origin,
        is_predicted=origin.is_predicted or is_output,
        is_score=origin.is_score or is_name_of_scores(name),
        is_called_labels=is_labels,
        names=origin.names | {name},
    )


def field_of(record: ValueOrigin, key: str, text: str) -> ValueOrigin:
    """The origin of a record's field. `text` is how the code refers to it."""
    if key in record.fields:
        return record.fields[key]
    # One field of a record that holds predictions may be its true label.
    inherited = UNKNOWN if is_name_of_labels(key) else replace(record, parts=())
    # Two columns of one table are not the same values.
    return replace(named(inherited, key), names=frozenset({text}))


def is_name_of_predictions(name: str) -> bool:
    return _PREDICTIONS.is_in(name)
