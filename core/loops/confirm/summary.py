"""A confirmation in words, for the command, `status`, the console and notifications."""

from ...base.text import count, first_few, number, short_id
from .models import MOST_SEEDS, GainConfirmation, GainInterval

_GAIN_DIGITS = 3
_PATHS_NAMED = 5


def gain_text(gain: float | None) -> str:
    """A gain with its sign."""
    sign = "+" if gain is not None and gain > 0 else ""
    return sign + number(gain, _GAIN_DIGITS)


def bounds_text(interval: GainInterval) -> str:
    return f"{gain_text(interval.ci_lo)} to {gain_text(interval.ci_hi)}"


def interval_text(interval: GainInterval) -> str:
    """Such as "+0.02 (95%: +0.01 to +0.03)"."""
    if interval.ci_lo == interval.ci_hi:
        return f"{gain_text(interval.gain)} (the same on every seed)"
    return f"{gain_text(interval.gain)} (95%: {bounds_text(interval)})"


def ends_text(confirmation: GainConfirmation) -> str:
    first = short_id(confirmation.from_commit)
    last = short_id(confirmation.to_commit)
    return f"from {first} to {last}"


def headline(confirmation: GainConfirmation) -> str:
    """The verdict, with the claimed gain against the one measured again."""
    parts = [f"measured again {interval_text(confirmation)}"]
    if confirmation.claimed_gain is not None:
        parts.insert(0, f"claimed {gain_text(confirmation.claimed_gain)}")
    if confirmation.holdout:
        parts.append(f"hold-out {gain_text(confirmation.holdout.gain)}")
    return f"{confirmation.verdict}: {', '.join(parts)}"


def _meaning(confirmation: GainConfirmation) -> str:
    match confirmation.verdict:
        case "confirmed" if confirmation.ignores_seed:
            return "The gain is reproducible."
        case "confirmed" if confirmation.holdout:
            return "The gain holds on fresh seeds, and on the hold-out."
        case "confirmed":
            return "The gain holds on fresh seeds."
        case "overfit":
            return (
                "The gain holds on fresh seeds, but under half of it reaches the "
                "hold-out. Look for an edit that uses the validation data."
            )
        case "worse":
            return "Measured again, the last commit is worse than the first."
        case "unconfirmed" if confirmation.ci_lo == confirmation.ci_hi == 0:
            return "Measured again, the two commits do exactly as well as each other."
        case "unconfirmed":
            return _what_would_settle(confirmation)


def _what_would_settle(confirmation: GainConfirmation) -> str:
    doubt = "The gain cannot be told from seed noise."
    if confirmation.ci_lo > 0:
        doubt = "The gain holds on fresh seeds, but the hold-out cannot tell."
    needed = confirmation.seeds_needed
    if needed is None:
        seeds = count(MOST_SEEDS, "seed")
        return f"{doubt} It is so small that even {seeds} would not settle it."
    return f"{doubt} About {needed:,} seeds would settle it: --seeds {needed}"


def _paths(paths: list[str]) -> str:
    return first_few(paths, _PATHS_NAMED)


def findings(confirmation: GainConfirmation) -> list[str]:
    """What the verdict means, and then each thing to know before trusting it."""
    lines = [_meaning(confirmation)]
    if confirmation.overclaimed:
        lines.append("The claimed gain is above the interval: the loop overclaimed.")
    if confirmation.evaluator_changed:
        lines.append(
            f"The evaluator was edited ({_paths(confirmation.evaluator_changed)}). "
            "The first commit's was used throughout."
        )
    if confirmation.unprotected_changed:
        lines.append(
            f"Changed, and not protected: {_paths(confirmation.unprotected_changed)}. "
            "If the score is computed there, add it to `protected`, or check the diff."
        )
    if confirmation.ignores_seed:
        lines.append(
            "The oracle ignores the seed: every seed gave the same value, so seeds "
            "were not tested. Have it use GATEDECK_SEED or {seed}."
        )
    if confirmation.holdout is None:
        lines.append("There is no hold-out, so overfitting was not tested.")
        return lines
    holdout = confirmation.holdout
    on_metric = (confirmation.from_values, confirmation.to_values)
    if (holdout.from_values, holdout.to_values) == on_metric:
        lines.append(
            "The hold-out gave exactly the oracle's values, so it may have tested "
            "nothing. `holdout_metric` names its number."
        )
    if holdout.uses > 1:
        uses = count(holdout.uses, "time")
        lines.append(f"The hold-out has been used {uses}. Each use wears it out.")
    return lines
