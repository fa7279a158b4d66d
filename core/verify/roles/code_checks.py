"""Mechanical checks on an experiment's Python code. It is parsed, and never run."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence

from .questions import AuditCheck

# The name of a function that computes a metric, and of a variable that holds scores.
_METRIC_NAME = re.compile(
    r"eval|metric|score|accura|auc|f1|precision|recall|bleu|rouge|perplex",
    re.IGNORECASE,
)
_SCORE_NAME = re.compile(
    r"score|pred|output|metric|acc|result|reward|gain", re.IGNORECASE
)
_STATISTICS = ("max", "amax", "nanmax", "mean")
_LONGEST_QUOTE = 120


class UncheckableCode(Exception):
    """There is no Python among the sources, or some of it does not parse."""


def parse_sources(sources: dict[str, str]) -> dict[str, ast.Module]:
    """Return the syntax tree of each Python file by path, or raise UncheckableCode."""
    trees: dict[str, ast.Module] = {}
    for path, text in sources.items():
        if not path.endswith(".py"):
            continue
        try:
            # The parser would warn of such things as a bad escape in the user's code.
            with warnings.catch_warnings(action="ignore"):
                trees[path] = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise UncheckableCode(f"{path} does not parse ({error})") from error
    if not trees:
        raise UncheckableCode("no Python source is listed in `inputs`")
    return trees


def _argument_of_statistic(node: ast.expr) -> ast.expr | None:
    """Return the `x` of `max(x)`, `np.max(x)`, `x.mean()` or `x.max() + 1e-9`."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _argument_of_statistic(node.left)
    # A call with more arguments, as in max(1, len(scores)), is no such statistic.
    if not isinstance(node, ast.Call) or len(node.args) > 1:
        return None
    function = node.func
    if isinstance(function, ast.Attribute) and function.attr in _STATISTICS:
        return node.args[0] if node.args else function.value
    if isinstance(function, ast.Name) and function.id == "max" and node.args:
        return node.args[0]
    return None


def _names_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _score_names_in(node: ast.AST) -> set[str]:
    return {name for name in _names_in(node) if _SCORE_NAME.search(name)}


def _divides_by_own_statistic(
    numerator: ast.expr,
    denominator: ast.expr,
    loops: Sequence[ast.For | ast.comprehension],
) -> bool:
    summarised = _argument_of_statistic(denominator)
    if summarised is None:
        return False
    scores = _score_names_in(summarised)
    if not scores:
        return False
    if _score_names_in(numerator):
        return True
    # The numerator may be one of the scores, as in `s / max(scores) for s in scores`.
    numerator_names = _names_in(numerator)
    return any(
        _names_in(loop.iter) & scores and _names_in(loop.target) & numerator_names
        for loop in loops
    )


def _self_normalizations(tree: ast.Module) -> Iterator[ast.BinOp | ast.AugAssign]:
    """Yield each division of scores by their own maximum or mean."""
    nodes = list(ast.walk(tree))
    loops = [node for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    assigned = {
        ast.unparse(node.targets[0]): node.value
        for node in nodes
        if isinstance(node, ast.Assign)
    }
    for node in nodes:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            numerator = node.left
            denominator = node.right
        elif isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Div):
            numerator = node.target
            denominator = node.value
        else:
            continue
        # One assignment is seen through, as in `top = max(preds); preds /= top`.
        if isinstance(denominator, ast.Name):
            denominator = assigned.get(denominator.id, denominator)
        if _divides_by_own_statistic(numerator, denominator, loops):
            yield node


def score_normalization(trees: dict[str, ast.Module]) -> AuditCheck:
    """Fail code that scales scores by their own size, which makes any look good."""
    for path, tree in trees.items():
        division = next(_self_normalizations(tree), None)
        if division:
            place = f"{path}:{division.lineno}"
            code = ast.unparse(division)[:_LONGEST_QUOTE]
            details = f"{place} divides scores by their own maximum or mean: {code}"
            return AuditCheck(status="fail", details=details)
    details = f"no score is divided by its own maximum or mean in {', '.join(trees)}"
    return AuditCheck(status="pass", details=details)


def _mentioned_names(trees: dict[str, ast.Module]) -> set[str]:
    """Return the name of every variable and attribute. A `def` is no mention."""
    names: set[str] = set()
    for tree in trees.values():
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                names.add(node.id)
            elif isinstance(node, ast.Attribute):
                names.add(node.attr)
    return names


def _metric_functions(tree: ast.Module) -> list[ast.FunctionDef]:
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    # A decorator may register a function, which is then called without its name.
    return [
        function
        for function in functions
        if _METRIC_NAME.search(function.name) and not function.decorator_list
    ]


def dead_code(trees: dict[str, ast.Module]) -> AuditCheck:
    """Warn of metric functions that nothing calls."""
    mentioned = _mentioned_names(trees)
    defined = 0
    uncalled: list[str] = []
    for path, tree in trees.items():
        for function in _metric_functions(tree):
            defined += 1
            if function.name not in mentioned:
                uncalled.append(f"{function.name} ({path}:{function.lineno})")
    if uncalled:
        details = f"defined and never called: {', '.join(uncalled)}"
        return AuditCheck(status="warn", details=details)
    details = f"every metric function is called ({defined} found)"
    return AuditCheck(status="pass", details=details)
