"""An experiment's Python code as syntax trees, and the metrics that it never calls."""

import ast
import re
import warnings
from collections.abc import Iterator

from ...metric_words import HIGHER_IS_BETTER
from ..questions import AuditCheck

# The syntax tree of each Python file, by its path.
SyntaxTrees = dict[str, ast.Module]

_METRIC_FUNCTION = re.compile(
    r"eval|metric|score|accura|auc|f1|precision|recall|bleu|rouge|perplex",
    re.IGNORECASE,
)
_LONGEST_QUOTE = 120
# Walking a deeper tree could exhaust Python's stack.
_DEEPEST_TREE = 120


class UncheckableCode(Exception):
    """There is no Python among the sources, or some of it does not parse."""


def _is_too_deep(tree: ast.AST) -> bool:
    level = [tree]
    for _ in range(_DEEPEST_TREE):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return bool(level)


def parse_sources(sources: dict[str, str]) -> SyntaxTrees:
    """Parse the Python files among the sources, or raise UncheckableCode."""
    trees: SyntaxTrees = {}
    for path, text in sources.items():
        if not path.endswith(".py"):
            continue
        try:
            # The parser would warn of such things as a bad escape in the user's code.
            with warnings.catch_warnings(action="ignore"):
                trees[path] = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise UncheckableCode(f"{path} does not parse ({error})") from error
        if _is_too_deep(trees[path]):
            raise UncheckableCode(f"{path} is nested over {_DEEPEST_TREE} levels deep")
    if not trees:
        raise UncheckableCode("no Python source is listed in `inputs`")
    return trees


def quote(path: str, node: ast.stmt | ast.expr, verb: str) -> str:
    """Such as "a.py:3 divides by the maximum: x / x.max()"."""
    return f"{path}:{node.lineno} {verb}: {ast.unparse(node)[:_LONGEST_QUOTE]}"


def called_name(call: ast.Call) -> str:
    """The last part of the name of what is called: `max` for `np.max(x)`."""
    function = call.func
    if isinstance(function, ast.Attribute):
        return function.attr
    return function.id if isinstance(function, ast.Name) else ""


def own_name(node: ast.expr) -> str:
    """What a variable, attribute or keyed item is called. Empty for anything else."""
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
        case ast.Subscript(value=value, slice=ast.Constant(value=str() as key)):
            return f"{own_name(value)} {key}"
        case ast.Subscript(value=value):
            return own_name(value)
        case _:
            return ""


def functions_in(trees: SyntaxTrees) -> Iterator[tuple[str, ast.FunctionDef]]:
    """Yield every function and method, with the path of its file."""
    for path, tree in trees.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef):
                yield path, node


def mentioned_names(trees: SyntaxTrees) -> set[str]:
    """The name of every variable and attribute. A `def` or an import is no mention."""
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    names = {
        own_name(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute)
    }
    aliases = [node for node in nodes if isinstance(node, ast.alias)]
    return names | {alias.name for alias in aliases if alias.asname in names}


def _is_name_of_a_metric(name: str) -> bool:
    return HIGHER_IS_BETTER.is_in(name) or _METRIC_FUNCTION.search(name) is not None


def _metric_functions(tree: ast.Module) -> list[ast.FunctionDef]:
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    # A decorator may register a function, which is then called without its name.
    return [
        function
        for function in functions
        if _is_name_of_a_metric(function.name) and not function.decorator_list
    ]


def dead_code(trees: SyntaxTrees) -> AuditCheck:
    """Warn of metric functions that nothing calls."""
    mentioned = mentioned_names(trees)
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
