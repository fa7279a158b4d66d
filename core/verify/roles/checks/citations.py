"""The numbers that a report gives, each with what the words around it say of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

# A decimal or a percentage that is no part of a name, path or version. Other whole
# numbers are left alone, being mostly counts.
_CITED_NUMBER = re.compile(
    r"(?<![\w.,/-])"
    r"(?P<number>[-−+]?(?:\d{1,15}\.\d{1,20}(?:e[-+]?\d{1,3})?|\d{1,15}(?=\s?%)))"
    r"(?P<times>[x×]|\s?(?:times|-?fold)\b)?"
    r"(?![\w/]|\.\d)"
    r"(?P<percent>\s?(?:%|pp\b|pts?\b|(?:\w+ )?points?\b|percent\b))?"
)
# What stands before or after a number that is no measurement.
_BEFORE_NO_RESULT = re.compile(
    r"([<>≤≥]=?|threshold|at least|at most|target|criterion|bar|margin|required"
    r"|cut-?off|§"
    r"|\b(sections?|secs?|tables?|tabs?|figures?|figs?|eqs?|eqn|equations?|appendix|app"
    r"|chapter|theorem|lemma|algorithm|steps?|milestone|version|release|v|arxiv|doi)\.?"
    r"( [\d.]+,?( and| to)?)?"
    r"|\b(python|\w*torch|tensorflow|jax|cuda|numpy|scipy|pandas|scikit-learn|sklearn"
    r"|transformers|xgboost|lightgbm|ubuntu|gpt|llama|qwen|gemma|gemini|claude|phi)"
    r")( of| is| was|:)?[ (~]*$",
    re.IGNORECASE,
)
_AFTER_NO_RESULT = re.compile(
    r"\s*(CI|confidence|credible|bootstrap|intervals?|level|significance"
    r"|threshold|target|criterion|bar|margin|cut-?off|requirement|required)\b",
    re.IGNORECASE,
)
# The report comes with a sentence on each line, and these only seem to end one.
_ABBREVIATION = re.compile(
    r"(\b(?:figs?|eqs?|eqn|secs?|tabs?|app|al|vs|cf|approx|e\.g|i\.e)\.)\n",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[;()|\n]|[.,:](?=\s)|\b(?:and|but|while|whereas|with|using)\b"
)
_CHARACTERS_LOOKED_AT = 80
_COARSEST_ROUNDING = 0.001
_SMALLEST_SHARE = 0.1


@dataclass(frozen=True)
class Citation:
    """One number of a report."""

    text: str
    value: Decimal
    is_percentage: bool
    # As in "1.4×".
    is_factor: bool
    # The sentence or table row on either side of it, less any other clause.
    before: str
    after: str
    sentence: str

    @property
    def clause(self) -> str:
        return f"{self.before} {self.after}"

    @cached_property
    def size(self) -> float:
        """Its value without the sign, since a report may call -0.05 a drop of 0.05."""
        return abs(float(self.value))

    @cached_property
    def half_a_unit(self) -> float:
        """How far a value may be from it, and still round to it."""
        return float(Decimal(5).scaleb(int(self.value.as_tuple().exponent) - 1))

    @cached_property
    def _scales(self) -> list[float]:
        """The factors by which the report may differ from the results."""
        # "An accuracy of 94.8" is a percentage too.
        if self.is_percentage or self.size > 1:
            return [1, 100]
        # The results may be in percent. With fewer digits, chance would match them.
        if self.size >= _SMALLEST_SHARE and self.half_a_unit < _COARSEST_ROUNDING:
            return [1, 0.01]
        return [1]

    def is_rounded_from(self, value: float, slack: float = 0) -> bool:
        """Whether it is `value` in its own digits, as a share or as a percentage."""
        reach = self.half_a_unit * (1 + 1e-9) + slack
        # `any` would take twice as long, for every number of a large result.
        for scale in self._scales:
            if abs(abs(value) * scale - self.size) <= reach:
                return True
        return False


def citations_in(report: str) -> Iterator[Citation]:
    """Yield the numbers that a report may be giving as measurements."""
    for sentence in _ABBREVIATION.sub(r"\1 ", report).split("\n"):
        for match in _CITED_NUMBER.finditer(sentence):
            before = sentence[: match.start()][-_CHARACTERS_LOOKED_AT:]
            after = sentence[match.end() :][:_CHARACTERS_LOOKED_AT]
            is_heading_number = not before.strip() and re.match(r"\.? [A-Z]", after)
            if _BEFORE_NO_RESULT.search(before) or _AFTER_NO_RESULT.match(after):
                continue
            if is_heading_number and not match["percent"]:
                continue
            yield Citation(
                text=match[0].strip(),
                value=Decimal(match["number"].replace("−", "-")),
                is_percentage=bool(match["percent"]),
                is_factor=bool(match["times"]),
                before=_CLAUSE_END.split(before.rstrip(" :(|"))[-1],
                after=_CLAUSE_END.split(after)[0],
                sentence=sentence,
            )
