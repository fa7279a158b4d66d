"""What a number in a report may rest on: the results, the claim, or a setting."""

import re
from itertools import combinations

from ....base.nested import texts_within
from ....base.values import as_number
from ....base.vocabulary import Vocabulary, words_of
from ...metric_words import is_metric
from ..questions import AuditQuestion, AuditSample
from .citations import Citation
from .known_numbers import Derivations, KnownNumbers, comparisons

_NUMBER = re.compile(r"(?<![\w.])\d+\.?\d*(?:e[-+]?\d{1,3})?")
OF_A_SPREAD = re.compile(
    r"±|\+/?-|\b(std|sd|s\.d|se|sem|ci|deviation"
    r"|standard error|interval|median|rang|spread)",
    re.IGNORECASE,
)
_OF_A_RATIO = re.compile(r"relative|ratio|factor", re.IGNORECASE)
_AVERAGE = Vocabulary(r"means? averag\w+ avg macro overall")
_COMPLEMENT = Vocabulary(
    r"errors? mis\w+ wrong\w* fail\w* accura\w+ correct\w* remaining disagree\w*"
)
_ROUGHLY = re.compile(
    r"(about|around|roughly|approx\w*\.?|nearly|almost|some|over|under|than|[~≈])\s*$",
    re.IGNORECASE,
)
# How far a number may be off where the report says "about".
_ROUGH_SHARE = 0.1
_TUNING = Vocabulary(r"val valid\w* dev train\w*")
_SINGLE = Vocabulary(
    r"worst rang\w+ between from individual\w* each per final last epochs? "
    r"best highest lowest weakest smallest largest min\w* max\w*"
)
LINKING = Vocabulary("of is was are at")
_MOST_CITED_PAIRS = 12


def _numbers_in(*texts: str) -> list[float]:
    numbers = [as_number(text) for text in _NUMBER.findall(" ".join(texts))]
    return [number for number in numbers if number]


def _derivations_for(citation: Citation) -> Derivations:
    sentence = citation.sentence
    is_relative = citation.is_percentage or citation.is_factor
    return Derivations(
        ratios=is_relative or bool(_OF_A_RATIO.search(sentence)),
        spreads=bool(OF_A_SPREAD.search(sentence)),
        averages=_AVERAGE.is_in(sentence),
        complements=_COMPLEMENT.is_in(sentence),
    )


class Foundations:
    """What the numbers of one report may rest on."""

    def __init__(self, question: AuditQuestion, sample: AuditSample) -> None:
        claim = question.claim
        self.known = KnownNumbers(sample.result)
        self._in_claim = _numbers_in(claim.statement, claim.criterion)
        self._in_claim += _numbers_in(*map(str, claim.parameters.values()))
        texts = texts_within(sample.result)
        keys = [name.replace("_", " ") for name in self.known.names]
        self._settings = _numbers_in(
            *claim.command, *sample.sources.values(), *texts, *keys
        )
        # The values that the report has cited rightly, in its own rounding.
        self.cited: list[float] = []
        self._derived: dict[Derivations, list[float]] = {}

    def holds(self, citation: Citation) -> bool:
        """Whether the results hold the number, or it is the mean of a series."""
        known = (*self.known.recorded, *self.known.means)
        return any(citation.is_rounded_from(each.value) for each in known)

    def gives(self, citation: Citation) -> bool:
        """Whether the number follows from the results, or is one of the claim's."""
        wanted = _derivations_for(citation)
        if wanted not in self._derived:
            self._derived[wanted] = list(self.known.derived(wanted))
        values = [*self._in_claim, *self._derived[wanted]]
        for pair in combinations(self.cited[:_MOST_CITED_PAIRS], 2):
            values += comparisons(*pair, wanted)
        slack = 0.0
        if _ROUGHLY.search(citation.before):
            slack = min(
                _ROUGH_SHARE * abs(float(citation.value)), 2 * citation.half_a_unit
            )
            values += [each.value for each in self.known.recorded]
        return any(citation.is_rounded_from(value, slack) for value in values)

    def is_a_setting(self, citation: Citation) -> bool:
        """Whether the code or the command has the number, or the rest of that share."""
        return any(
            citation.is_rounded_from(value) or citation.is_rounded_from(1 - value)
            for value in self._settings
        )

    def what_else(self, citation: Citation) -> str:
        """What a recorded number is, if not what the report calls it. Else empty."""
        known = (*self.known.recorded, *self.known.means)
        fields = [each.name for each in known if citation.is_rounded_from(each.value)]
        words_before = LINKING.others_in(words_of(citation.before))
        word = words_before[-1] if words_before else ""
        sentence = citation.sentence

        def has(name: str, word: str) -> bool:
            return word in words_of(name)

        other = ""
        is_a_fields_name = any(has(name, word) for name in self.known.names)
        if is_metric(word) and is_a_fields_name:
            other = "" if any(has(name, word) for name in fields) else f"as {fields[0]}"
        is_called_test = has(citation.clause, "test") and not _TUNING.is_in(sentence)
        if is_called_test and all(map(_TUNING.is_in, fields)):
            other = f"as {fields[0]}"
        is_called_a_mean = _AVERAGE.is_in(sentence) and not _SINGLE.is_in(sentence)
        if (
            is_called_a_mean
            and "|" not in sentence
            and self._is_one_of_several(citation)
        ):
            other = "as one value of several, and not as their mean"
        return "" if self.gives(citation) else other

    def _is_one_of_several(self, citation: Citation) -> bool:
        means = self.known.means
        of_a_series = {each.name for each in means}
        single = [each for each in self.known.recorded if each.name not in of_a_series]
        return not any(
            citation.is_rounded_from(each.value) for each in (*single, *means)
        )

    def is_named_in(self, text: str) -> bool:
        """Whether a text has the name of one of the result's fields."""
        last_words = {words_of(name)[-1:] for name in self.known.names}
        return any((word,) in last_words for word in words_of(text))
