"""What a call of NumPy, pandas, PyTorch or scikit-learn gives, as its name tells."""

from collections.abc import Sequence
from dataclasses import replace

from ....base.vocabulary import Vocabulary
from .origins import UNKNOWN, ValueOrigin, is_name_of_scores, mixed
from .program import Trace
from .scaling import statistic_of

# Their value is that of their arguments, in another shape or unit.
_PASSING = Vocabulary(
    "array asarray tensor list tuple sorted reversed int float bool str round rint abs "
    "argmax argmin where concatenate concat cat stack hstack vstack column ravel sqrt "
    "squeeze copy deepcopy clip sign softmax sigmoid exp log series frame numpy mode "
    "mean average median sum max min amax amin nanmax nanmin nanmean std ptp append "
    "fillna mask combine select choose"
)
_SCALE_FREE = Vocabulary(
    r"auc auroc argsort topk spearman\w* \w*plot\w* imshow matshow heatmap barh? "
    r"scatter hist cmap \w*colou?r\w* imsave backward"
)
_PAIRING = ("zip", "enumerate", "train_test_split", "items")
_REPORTING = ("print", "dump", "writerow")


def is_scaler(name: str, receiver: ValueOrigin) -> bool:
    """Whether a call scales its argument by that argument's own size."""
    if name in ("minmax_scale", "maxabs_scale", "zscore"):
        return True
    is_on_a_scaler = any(each.endswith("Scaler") for each in receiver.names)
    return name == "fit_transform" and is_on_a_scaler


def _parts_of(
    name: str, receiver: ValueOrigin, arguments: Sequence[ValueOrigin]
) -> tuple[ValueOrigin, ...]:
    if name == "items":
        return UNKNOWN, receiver
    if name == "enumerate":
        return UNKNOWN, *arguments[:1]
    if name == "zip":
        return tuple(arguments)
    # A split gives two parts of each argument.
    return tuple(each for argument in arguments for each in (argument, argument))


def note_use(trace: Trace, name: str, given: ValueOrigin) -> None:
    """Note what a call shows of the purpose of any scaled values that it is given."""
    if _SCALE_FREE.is_in(name):
        trace.harmless |= given.scalings
    elif is_name_of_scores(name) or name in _REPORTING:
        trace.reported |= given.scalings


def value_of(
    name: str, receiver: ValueOrigin, arguments: Sequence[ValueOrigin]
) -> ValueOrigin:
    """The origin of `receiver.name(*arguments)`. Options such as `axis=1` add none."""
    if name in _PAIRING:
        return replace(mixed(*arguments), parts=_parts_of(name, receiver, arguments))
    if is_name_of_scores(name):
        return ValueOrigin(is_score=True)
    if name.endswith("Scaler"):
        return ValueOrigin(names=frozenset({name}))
    if not _PASSING.is_in(name):
        return UNKNOWN if name == "len" else receiver
    values = mixed(receiver, *arguments)
    # As in `max(1, len(scores))`.
    is_of_a_pair = len(arguments) > 1 and name in ("max", "min")
    return values if is_of_a_pair else statistic_of(name, values)
