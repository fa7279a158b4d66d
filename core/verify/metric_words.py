"""The words by which results, reports and code name metrics and compared arms."""

from typing import Literal

from ..base.vocabulary import Vocabulary

# The two things that a claim compares: what it proposes, and what that must beat.
Arm = Literal["ours", "baseline"]

HIGHER_IS_BETTER = Vocabulary(
    r"acc accs accura\w+ aucs? auroc auprc f1s? precisions? recalls? bleu rouge\w* r2 "
    r"mrr ndcg iou miou dice psnr ssim rewards? success correct similarit\w+ cosine cos"
)
LOWER_IS_BETTER = Vocabulary(
    r"loss(es)? errs? errors? mse rmse mae mape ppl perplexity bpb bpc nll wer cer fid "
    r"ece brier regret"
)
# A difference that is positive when the proposed arm is the better one.
GAIN = Vocabulary(r"gains? improvements? lift uplift advantage")
_OTHER_METRIC = Vocabulary(
    r"scores? metrics? diff differences? delta gap margin effect"
)

_OURS = Vocabulary("ours our proposed treatment treated candidate new")
_BASELINE = Vocabulary("base baselines? control vanilla old")


def is_metric(name: str) -> bool:
    """Whether a name or a phrase speaks of a measure of quality."""
    vocabularies = (HIGHER_IS_BETTER, LOWER_IS_BETTER, GAIN, _OTHER_METRIC)
    return any(vocabulary.is_in(name) for vocabulary in vocabularies)


def arm_of(name: str) -> Arm | None:
    """The arm that a name is about. None if it names neither, or both."""
    if _OURS.is_in(name) == _BASELINE.is_in(name):
        return None
    return "ours" if _OURS.is_in(name) else "baseline"


def without_arm(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_BASELINE.others_in(_OURS.others_in(words)))
