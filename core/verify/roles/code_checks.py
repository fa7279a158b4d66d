"""Mechanical checks on an experiment's Python sources. The code is parsed, never run."""

import ast
import re
import warnings

from .questions import AuditCheck

_METRIC_NAME = re.compile(
    r"eval|metric|score|accura|auc|f1|precision|recall|bleu|rouge|perplex",
    re.IGNORECASE,
)
_SCORE_NAME = re.compile(
    r"score|pred|output|metric|acc|result|reward|gain", re.IGNORECASE
)
_STATISTICS = ("max", "amax", "nanmax", "mean")
_NO_PYTHON = "no Python source is listed in `inputs`"


def parse_sources(sources: dict[str, str]) -> dict[str, ast.Module] | str:
    """The trees, or else why the code cannot be checked."""
    trees: dict[str, ast.Module] = {}
    for path, text in sources.items():
        try:
            if path.endswith(".py"):
                with warnings.catch_warnings(action="ignore"):
                    trees[path] = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return f"{path} does not parse ({error})"
    return trees or _NO_PYTHON


def _summarised(node: ast.expr) -> ast.expr | None:
    """The `x` in `max(x)`, `np.max(x)` or `x.max()`, also with a small number added."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _summarised(node.left)
    if not isinstance(node, ast.Call) or len(node.args) > 1:
        return None
    if isinstance(node.func, ast.Attribute) and node.func.attr in _STATISTICS:
        return node.args[0] if node.args else node.func.value
    return (
        node.args[0]
        if isinstance(node.func, ast.Name) and node.func.id == "max" and node.args
        else None
    )


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _self_divisions(tree: ast.Module) -> list[ast.BinOp | ast.AugAssign]:
    nodes = list(ast.walk(tree))
    assigned = {
        ast.unparse(n.targets[0]): n.value for n in nodes if isinstance(n, ast.Assign)
    }
    loops = [n for n in nodes if isinstance(n, ast.For | ast.comprehension)]
    found: list[ast.BinOp | ast.AugAssign] = []
    for node in nodes:
        if not isinstance(node, ast.BinOp | ast.AugAssign) or not isinstance(
            node.op, ast.Div
        ):
            continue
        above, below = (
            (node.left, node.right)
            if isinstance(node, ast.BinOp)
            else (node.target, node.value)
        )
        whole = _summarised(
            assigned.get(below.id, below) if isinstance(below, ast.Name) else below
        )
        scores = (
            {name for name in _names(whole) if _SCORE_NAME.search(name)}
            if whole
            else set[str]()
        )
        members = {
            name
            for loop in loops
            if _names(loop.iter) & scores
            for name in _names(loop.target)
        }
        if scores and any(
            name in scores | members or _SCORE_NAME.search(name)
            for name in _names(above)
        ):
            found.append(node)
    return found


def score_normalization(trees: dict[str, ast.Module]) -> AuditCheck:
    for path, tree in trees.items():
        for node in _self_divisions(tree):
            details = f"{path}:{node.lineno} divides scores by their own maximum or mean: {ast.unparse(node)[:120]}"
            return AuditCheck(status="fail", details=details)
    return AuditCheck(
        status="pass",
        details=f"no score is divided by its own maximum or mean in {', '.join(trees)}",
    )


def dead_code(trees: dict[str, ast.Module]) -> AuditCheck:
    nodes = [node for tree in trees.values() for node in ast.walk(tree)]
    used = {n.id for n in nodes if isinstance(n, ast.Name)} | {
        n.attr for n in nodes if isinstance(n, ast.Attribute)
    }
    metrics = [
        (path, node)
        for path, tree in trees.items()
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and _METRIC_NAME.search(node.name)
        and not node.decorator_list
    ]
    if dead := [
        f"{node.name} ({path}:{node.lineno})"
        for path, node in metrics
        if node.name not in used
    ]:
        return AuditCheck(
            status="warn", details=f"defined and never called: {', '.join(dead)}"
        )
    return AuditCheck(
        status="pass", details=f"every metric function is called ({len(metrics)} found)"
    )
