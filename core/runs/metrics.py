"""What a run's log says about its progress, and the numbers that it prints."""

import math
import re
from dataclasses import dataclass

# `loss=0.4`, `loss: 0.4`, `"loss": 0.4`, `loss 0.4` or `val loss 0.4`. The percentage
# of a progress bar, as in `Training: 45%|`, is none.
_NAMED_NUMBER = re.compile(
    r"(?<![\w/.-])((?:(?:train(?:ing)?|val(?:id|idation)?|eval|test)\ )?"
    r"""[A-Za-z][\w/.@-]{0,39})["']?(\s*[=:]\s*|\ +)"""
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|nan|-?inf(?:inity)?)"
    r"(?![\w/]|[.:,-]\d|%\|)",
    re.IGNORECASE,
)
_COUNTER = r"epoch|step|iter|iteration|batch|trial|cycle|round|seed|fold"
# `epoch 3/10`, `step 3 of 10`, `[3/10]`, or a progress bar's `| 3/10`.
_FRACTION = re.compile(
    rf"(?:\b({_COUNTER})s?\W{{0,3}}|\[ *|\| +)"
    r"(\d{1,9}) ?(?:/|of) ?(\d{1,9})(?![\d/])",
    re.IGNORECASE,
)
# `v_num` is Lightning's number for the run.
_COUNTER_NAME = re.compile(rf"(global_|\w+ )?({_COUNTER})s?|v_num", re.IGNORECASE)
_MOST_NAMES = 50


@dataclass(frozen=True)
class RunProgress:
    """How far a run says that it is."""

    done: int
    total: int
    # Such as "epoch". Empty if the log does not say.
    unit: str

    def seconds_left(self, seconds_so_far: float) -> float | None:
        """The time to its end, if the rest goes at the same pace."""
        if not self.done:
            return None
        return seconds_so_far * (self.total - self.done) / self.done


def read_progress(lines: list[str]) -> RunProgress | None:
    """The latest count such as `step 3/10`. Epochs outrank the steps within one."""
    latest: RunProgress | None = None
    for line in reversed(lines):
        for unit, done, total in _FRACTION.findall(line):
            if not int(total) or int(done) > int(total):
                continue
            progress = RunProgress(int(done), int(total), unit.lower())
            if progress.unit == "epoch":
                return progress
            latest = latest or progress
    return latest


def read_curves(lines: list[str]) -> dict[str, list[float | None]]:
    """The values of each number that a log names more than once. NaN is None."""
    curves: dict[str, list[float | None]] = {}
    for line in lines:
        for name, separator, digits in _NAMED_NUMBER.findall(line):
            # In "took 3 tries", a word and a whole number only happen to be neighbours.
            is_prose = not separator.strip() and digits.isdigit()
            is_one_too_many = name not in curves and len(curves) >= _MOST_NAMES
            if is_prose or is_one_too_many or _COUNTER_NAME.fullmatch(name):
                continue
            value = float(digits)
            curves.setdefault(name, []).append(value if math.isfinite(value) else None)
    return {name: values for name, values in curves.items() if len(values) > 1}
