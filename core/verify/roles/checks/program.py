"""An experiment's code as a whole, and the notes that tracing it leaves."""

import ast
from dataclasses import dataclass, field

from ....base.values import grouped
from ....base.vocabulary import Vocabulary
from .code import SyntaxTrees, called_name, functions_in, own_name
from .origins import ValueOrigin

# After this many calls of the study's functions, no more are followed.
_MOST_CALLS = 2000
_PREDICTING = Vocabulary(r"predict\w* decision")
_PREDICTING_METHODS = ("generate", "forward", "infer", "inference", "score_samples")
# What a model is called, where it is itself called on its input.
_MODELS = Vocabulary(
    r"\w*model \w*net network teacher student classifier clf judge llm"
)
_MAKING = Vocabulary("make build create get load init new train fit save")
# Only a model has these methods.
_MODEL_METHODS = ("parameters", "eval", "load_state_dict")


@dataclass(frozen=True)
class Operation:
    """A call, a comparison or a scaling, with what went into it."""

    path: str
    node: ast.expr | ast.stmt
    operands: tuple[ValueOrigin, ...]
    # Whether it is in a function that nothing calls, or a method not seen called.
    may_not_run: bool
    # The variable that its statement assigns to, and the function that it is in.
    context: str
    # For a call, the name of the function.
    called: str = ""


@dataclass
class Trace:
    """All that was noted. A place has one note for each way that it was reached."""

    library_calls: list[Operation] = field(default_factory=list[Operation])
    comparisons: list[Operation] = field(default_factory=list[Operation])
    # `ValueOrigin.scalings` holds positions in this list.
    scalings: list[Operation] = field(default_factory=list[Operation])
    # The scalings whose values went into a metric, a result or a print.
    reported: set[int] = field(default_factory=set[int])
    # Those that went where the scale changes no result: into a plot, or a ranking.
    harmless: set[int] = field(default_factory=set[int])


class Program:
    """What all the readers of one trace share."""

    def __init__(self, trees: SyntaxTrees) -> None:
        self.trace = Trace()
        # The variables at the top of each file, by its path.
        self.globals: dict[str, dict[str, ValueOrigin]] = {path: {} for path in trees}
        self.called: set[ast.FunctionDef] = set()
        self.calls_left = _MOST_CALLS
        self._functions = grouped(functions_in(trees), lambda each: each[1].name)
        nodes = [node for tree in trees.values() for node in ast.walk(tree)]
        self._renamed = {
            node.asname: node.name
            for node in nodes
            if isinstance(node, ast.alias) and node.asname
        }
        self._models = {
            own_name(node.value)
            for node in nodes
            if isinstance(node, ast.Attribute) and node.attr in _MODEL_METHODS
        }

    def name_of(self, call: ast.Call) -> str:
        """The name of what is called, as it was before any `import … as`."""
        name = called_name(call)
        return self._renamed.get(name, name)

    def function(self, name: str, path: str) -> tuple[str, ast.FunctionDef] | None:
        """The study's function of this name: the file's own, or else the only one."""
        namesakes = self._functions.get(name, [])
        candidates = [each for each in namesakes if each[0] == path] or namesakes
        return candidates[0] if len(candidates) == 1 else None

    def predicts(self, call: ast.Call) -> bool:
        """Whether it is `m.predict(x)` or `model(x)`, as opposed to `make_model(x)`."""
        name = called_name(call)
        if _PREDICTING.is_in(name) or name in _PREDICTING_METHODS:
            return True
        is_a_model = _MODELS.is_in(name) and name.islower() and not _MAKING.is_in(name)
        return is_a_model or (bool(name) and name in self._models)
