"""The `scope` check: does the wording outrun the seeds that were run?"""

import ast
import re
from collections.abc import Iterator
from itertools import chain, islice

from ....base.text import count
from ....base.values import as_list, as_number, as_object, as_text
from ....base.vocabulary import Vocabulary, words_of
from ....runs.results.rows import is_repeat
from ..questions import AuditCheck, AuditQuestion, AuditSample
from .code import SyntaxTrees, called_name, own_name

_SWEEPING_WORD = re.compile(
    r"\b(comprehensive|extensive|universal|always|across all|consistently|robustly"
    r"|reliably|[io]n every|across (?:random |many |multiple |several )?seeds)\w*",
    re.IGNORECASE,
)
# As in "we do not claim that it always holds".
_DISCLAIMER = re.compile(r"(\b(not|no|cannot|whether)\b|n't)[^,;.\n]*", re.IGNORECASE)
_SEEDS_FOR_A_SWEEPING_WORD = 3
# A longer list is raw output, whose further items say nothing new about seeds.
_MOST_ITEMS_SEARCHED = 1000
_NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"), 2
    )
}
_STATED_SEEDS = re.compile(
    rf"(?<![\w.])(\d{{1,4}}|{'|'.join(_NUMBER_WORDS)})[ -]"
    r"(?:(?:random\w*|different|independent\w*|training|seeded) ){0,2}"
    r"(?:seeds?|runs)\b",
    re.IGNORECASE,
)
_REPEATS = Vocabulary("seeds runs repeats repetitions replicates folds trials restarts")
_AMOUNT = Vocabulary("n num number count total nr")
_SEED = Vocabulary(r"seed\d*")
_ONE_OF_SEVERAL = re.compile(r"(seed|run|fold)[ _=-]?\d+", re.IGNORECASE)


def _is_about_repeats(name: str) -> bool:
    is_generator = words_of(name)[-2:] in (("random", "state"), ("random", "states"))
    return _REPEATS.is_in(name) or _SEED.is_in(name) or is_generator


def _amount_in(name: str, value: object) -> int | None:
    """How many repeats one field records, if it is about them."""
    if not _is_about_repeats(name):
        return None
    if type(value) in (list, dict):
        items = as_list(value) or list(as_object(value))
        is_by_number = all(re.search(r"\d", as_text(item)) for item in items)
        return len(items) if is_by_number else None
    number = as_number(value)
    if number is None:
        span = re.fullmatch(r"(\d{1,9}) ?(?:-|–|\.\.) ?(\d{1,9})", as_text(value))
        if span:
            return int(span[2]) - int(span[1]) + 1
        return len(re.findall(r"\d+", as_text(value))) or None
    is_an_amount = _AMOUNT.is_in(name) or not _REPEATS.others_in(words_of(name))
    if is_an_amount and number.is_integer():
        return int(number)
    return 1 if is_repeat(name) else None


def _amounts_in_data(data: object) -> Iterator[int]:
    """Yield each count of repeats that a result or the parameters show."""
    fields = as_object(data)
    items = as_list(data)
    yield len({match[0] for key in fields if (match := _ONE_OF_SEVERAL.search(key))})
    for column in filter(is_repeat, as_object(items[0])) if items else ():
        yield len({str(as_object(item).get(column)) for item in items})
    for name, value in islice(fields.items(), _MOST_ITEMS_SEARCHED):
        yield _amount_in(name, value) or 0
    for child in islice(chain(fields.values(), items), _MOST_ITEMS_SEARCHED):
        if type(child) in (dict, list):
            yield from _amounts_in_data(child)


def _amounts_in_command(command: list[str]) -> Iterator[int]:
    """Yield what options such as `--seeds 0 1 2` or `--n-seeds=5` give."""
    for name, values in re.findall(
        r"--([\w-]+)[ =](\d[\d ,.-]*)(?![^ ])", " ".join(command)
    ):
        yield _amount_in(name, values.strip()) or 0


def _length_of(node: ast.expr) -> int:
    """How many items a literal list or a `range` has. 0 for anything else."""
    if isinstance(node, ast.List | ast.Tuple):
        return len(node.elts)
    if isinstance(node, ast.Call) and called_name(node) == "range":
        ends = [getattr(each, "value", None) for each in node.args[:2]]
        whole = [end for end in ends if isinstance(end, int)]
        if whole and whole == ends:
            return whole[-1] - (whole[0] if len(whole) > 1 else 0)
    return 0


def _amounts_in_code(trees: SyntaxTrees) -> Iterator[int]:
    """Yield what `SEEDS = [0, 1, 2]` or `for seed in range(5)` give."""
    for node in (node for tree in trees.values() for node in ast.walk(tree)):
        match node:
            case (
                ast.Assign(targets=[target], value=value)
                | ast.For(target=target, iter=value)
                | ast.comprehension(target=target, iter=value)
            ) if _is_about_repeats(own_name(target)):
                written = value.value if isinstance(value, ast.Constant) else None
                yield _length_of(value) or _amount_in(own_name(target), written) or 0
            case _:
                pass


def _recorded_seeds(
    question: AuditQuestion, sample: AuditSample, trees: SyntaxTrees
) -> int:
    """How many seeds or repeats lie behind a result. 0 if nothing tells.

    What the result records comes first, since the script's defaults may not have run.
    """
    sources = (
        _amounts_in_data(sample.result),
        [
            *_amounts_in_data(sample.parameters),
            *_amounts_in_command(question.claim.command),
        ],
        _amounts_in_code(trees),
    )
    amounts = [max(each, default=0) for each in sources]
    if amounts[0] > 1 or not any(amounts[1:]):
        return amounts[0]
    # A result's single `seed` may be the first of several, or that of its split.
    return amounts[1] if amounts[1] > 1 else max(amounts)


def scope(
    question: AuditQuestion, sample: AuditSample, trees: SyntaxTrees
) -> AuditCheck:
    """Check "always" and "over five seeds" against the seeds that are recorded."""
    wording = f"{question.claim.statement} {question.report}"
    seeds = max(1, _recorded_seeds(question, sample, trees))
    recorded = count(seeds, "recorded seed")

    for stated in _STATED_SEEDS.finditer(question.report):
        if (_NUMBER_WORDS.get(stated[1].lower()) or int(stated[1])) > seeds:
            return AuditCheck(
                status="warn", details=f'"{stated[0]}" rests on {recorded}'
            )
    word = _SWEEPING_WORD.search(_DISCLAIMER.sub("", wording))
    if word is None:
        return AuditCheck(status="pass", details="the wording claims no breadth")
    # Stage 2 runs the main experiment again on the configured ones.
    if len(question.claim.seeds) > seeds:
        seeds = len(question.claim.seeds)
        recorded = count(seeds, "configured seed")
    status = "warn" if seeds < _SEEDS_FOR_A_SWEEPING_WORD else "pass"
    return AuditCheck(status=status, details=f'"{word[0]}" rests on {recorded}')
