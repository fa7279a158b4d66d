"""Following values through an experiment's code, statement by statement.

Calls of the study's own functions are followed, also into other files. A loop's body
is read once. Each call, comparison and division is noted with the origins of its
operands, and the checks look at those notes.
"""

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from ....base.vocabulary import words_of
from . import library_calls, origins
from .code import SyntaxTrees, called_name, functions_in, mentioned_names, own_name
from .origins import UNKNOWN, ValueOrigin, either, mixed
from .program import Operation, Program, Trace
from .scaling import collected, scales_by_own_size, statistic_of

_DEEPEST_CALL = 5
_GROWING_METHODS = ("append", "extend", "add", "insert", "update")
_SIZES = ("shape", "size", "ndim", "dtype", "device")

_Variables = dict[str, ValueOrigin]


@dataclass
class _BodyReader:
    """One reading of a module's or a function's body."""

    program: Program
    path: str
    variables: _Variables
    callers: tuple[ast.FunctionDef, ...] = ()
    may_not_run: bool = False
    returned: ValueOrigin | None = None
    assigning: str = ""

    def _note(
        self,
        node: ast.expr | ast.stmt,
        operands: Iterable[ValueOrigin],
        called: str = "",
    ) -> Operation:
        function = self.callers[-1].name if self.callers else ""
        context = f"{self.assigning} {function}"
        return Operation(
            self.path, node, tuple(operands), self.may_not_run, context, called
        )

    # Statements

    def read(self, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self.assigning = ""
            self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                self.assigning = own_name(targets[0])
                origin = self.value(value)
                if isinstance(value, ast.BinOp):
                    origin = replace(origin, is_calculated=True)
                for target in targets:
                    self._bind(target, origin)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._bind(target, self.value(value))
            case ast.AugAssign(target=target, op=sign, value=value):
                self.assigning = own_name(target)
                self._bind(target, self._arithmetic(node, target, sign, value))
            case ast.Return(value=ast.expr() as value):
                origin = self.value(value)
                self.returned = either(self.returned or origin, origin)
            case ast.If():
                self._branches(node)
            case ast.For(target=target, iter=items):
                self._bind(target, self.value(items))
                self.read([*node.body, *node.orelse])
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                pass
            case _:
                self._children(node)

    def _children(self, node: ast.AST) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                self._statement(child)
            elif isinstance(child, ast.expr):
                self.value(child)
            else:
                self._children(child)

    def _branches(self, node: ast.If) -> None:
        self.value(node.test)
        before = dict(self.variables)
        self.read(node.body)
        after_body = dict(self.variables)
        self.variables.update(before)
        self.read(node.orelse)
        for name, origin in after_body.items():
            self.variables[name] = either(origin, self.variables[name])

    def _bind(self, target: ast.expr, origin: ValueOrigin) -> None:
        match target:
            case ast.Tuple(elts=items) | ast.List(elts=items):
                self._unpack(items, origin)
            case ast.Name(id=name):
                self.variables[name] = origins.named(origin, name)
            case ast.Attribute(value=record) | ast.Subscript(value=record):
                self._store(target, record, origin)
            case _:
                pass

    def _unpack(self, targets: Sequence[ast.expr], origin: ValueOrigin) -> None:
        if len(origin.parts) == len(targets):
            for target, part in zip(targets, origin.parts, strict=True):
                self._bind(target, part)
            return
        for target in targets:
            # Among values that are not known apart, the true labels may be.
            is_labels = origins.is_name_of_labels(own_name(target))
            self._bind(target, UNKNOWN if is_labels else replace(origin, parts=()))

    def _store(self, target: ast.expr, record: ast.expr, origin: ValueOrigin) -> None:
        """Follow `record[key] = …`, or with no key the like of `y[mask] = …`."""
        key = _key_of(target)
        if not key:
            self._grow(record, origin)
            return
        if origins.is_name_of_scores(key):
            self.program.trace.reported |= origin.scalings
        before = self.value(record)
        field = origins.named(origin, key)
        # A column of data, some of which is now replaced by predictions.
        if key not in before.fields and ast.unparse(target) in origin.names:
            field = replace(
                field, is_called_labels=not origins.is_name_of_predictions(key)
            )
        fields = {**before.fields, key: field}
        self.variables[ast.unparse(record)] = replace(before, fields=fields)

    def _grow(self, container: ast.expr, origin: ValueOrigin) -> None:
        grown = replace(mixed(self.value(container), origin), parts=origin.parts)
        grown = collected(grown)
        self.variables[ast.unparse(container)] = grown

    # Expressions

    def value(self, node: ast.expr) -> ValueOrigin:
        match node:
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self._variable(node)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left=left, op=sign, right=right):
                return self._arithmetic(node, left, sign, right)
            case ast.Compare():
                return self._comparison(node)
            case ast.Tuple(elts=items):
                parts = tuple(map(self.value, items))
                return replace(mixed(*parts), parts=parts)
            case ast.IfExp(body=body, orelse=other):
                return either(self.value(body), self.value(other))
            case ast.ListComp() | ast.GeneratorExp() | ast.SetComp() | ast.DictComp():
                return self._comprehension(node)
            case ast.List():
                return collected(self._operands(node))
            case ast.Dict():
                return self._dictionary(node)
            case _:
                return self._operands(node)

    def _variable(self, node: ast.Name | ast.Attribute | ast.Subscript) -> ValueOrigin:
        text = node.id if isinstance(node, ast.Name) else ast.unparse(node)
        known = self.variables.get(text) or self.program.globals[self.path].get(text)
        if known:
            return known
        if isinstance(node, ast.Name):
            return origins.named(UNKNOWN, node.id)
        whole = self.value(node.value)
        key = _key_of(node)
        if key:
            return UNKNOWN if key in _SIZES else origins.field_of(whole, key, text)
        match node:
            case ast.Subscript(slice=ast.Constant(value=int(index))) if whole.parts:
                return whole.parts[index % len(whole.parts)]
            case ast.Subscript(slice=index) if "classes" in words_of(own_name(node)):
                return self.value(index)  # a class by its number
            case _:
                return whole

    def _operands(self, node: ast.expr) -> ValueOrigin:
        children = ast.iter_child_nodes(node)
        parts = [each for each in children if isinstance(each, ast.expr)]
        return mixed(*map(self.value, parts))

    def _comprehension(
        self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp
    ) -> ValueOrigin:
        inner = replace(self, variables=dict(self.variables))
        for generator in node.generators:
            inner._bind(generator.target, inner.value(generator.iter))
            for condition in generator.ifs:
                inner.value(condition)
        item = node.value if isinstance(node, ast.DictComp) else node.elt
        return collected(inner.value(item))

    def _dictionary(self, node: ast.Dict) -> ValueOrigin:
        values = [self.value(each) for each in node.values]
        whole = mixed(*values)
        if any(value.is_score for value in values):
            self.program.trace.reported |= whole.scalings
        keys = [getattr(key, "value", None) for key in node.keys]
        fields = {
            key: origins.named(value, key)
            for key, value in zip(keys, values, strict=True)
            if isinstance(key, str)
        }
        return replace(whole, is_predicted=False, may_be_predicted=False, fields=fields)

    def _comparison(self, node: ast.Compare) -> ValueOrigin:
        sides = [self.value(each) for each in (node.left, *node.comparators)]
        if isinstance(node.ops[0], ast.Eq | ast.NotEq):
            self.program.trace.comparisons.append(self._note(node, sides))
            if any(side.is_predicted for side in sides) and _are_variables(node):
                # Which predictions are right is a measure, and no prediction.
                return ValueOrigin(is_score=True, scalings=mixed(*sides).scalings)
        return mixed(*sides)

    def _arithmetic(
        self,
        node: ast.expr | ast.stmt,
        left: ast.expr,
        sign: ast.operator,
        right: ast.expr,
    ) -> ValueOrigin:
        sides = (self.value(left), self.value(right))
        if (
            isinstance(sign, ast.Div)
            and _is_call_of(left, "sum")
            and _is_call_of(right, "len")
        ):
            return statistic_of("mean", sides[0])
        if isinstance(sign, ast.Div) and scales_by_own_size(*sides):
            return self._scaled(node, sides[0])
        has_labels = any(side.is_called_labels for side in sides)
        if isinstance(sign, ast.Sub) and has_labels and not mixed(*sides).statistics:
            self.program.trace.comparisons.append(self._note(node, sides))
            if any(side.is_predicted for side in sides):
                return ValueOrigin(is_score=True)  # an error, and no prediction
        is_labels = has_labels and not all(side.names for side in sides)
        return replace(mixed(*sides), is_called_labels=is_labels)

    def _scaled(self, node: ast.expr | ast.stmt, scores: ValueOrigin) -> ValueOrigin:
        scalings = self.program.trace.scalings
        scalings.append(self._note(node, [scores]))
        return replace(
            scores,
            scalings=scores.scalings | {len(scalings) - 1},
            statistics=frozenset(),
            summarised=frozenset(),
        )

    # Calls

    def _call(self, node: ast.Call) -> ValueOrigin:
        name = self.program.name_of(node)
        arguments = [self.value(each) for each in node.args]
        keywords = {each.arg or "": self.value(each.value) for each in node.keywords}
        receiver = UNKNOWN
        if isinstance(node.func, ast.Attribute):
            receiver = self.value(node.func.value)
            if name in _GROWING_METHODS and arguments:
                self._grow(node.func.value, arguments[-1])

        own = self.program.function(name, self.path)
        if own:
            result = self._follow(*own, arguments, keywords)
        else:
            result = self._library_call(node, receiver, arguments, keywords)
        if self.program.predicts(node) and not result.parts:
            return ValueOrigin(is_predicted=True, scalings=result.scalings)
        return result

    def _library_call(
        self,
        node: ast.Call,
        receiver: ValueOrigin,
        arguments: Sequence[ValueOrigin],
        keywords: _Variables,
    ) -> ValueOrigin:
        name = self.program.name_of(node)
        options = [origins.named(each, key) for key, each in keywords.items()]
        operands = [*arguments, *options]
        self.program.trace.library_calls.append(self._note(node, operands, name))
        given = mixed(*operands)
        if library_calls.is_scaler(name, receiver) and given.is_model_made:
            return self._scaled(node, given)
        library_calls.note_use(self.program.trace, name, given)
        return library_calls.value_of(name, receiver, arguments)

    def _follow(
        self,
        path: str,
        function: ast.FunctionDef,
        arguments: Sequence[ValueOrigin],
        keywords: _Variables,
    ) -> ValueOrigin:
        program = self.program
        is_too_far = len(self.callers) >= _DEEPEST_CALL or program.calls_left <= 0
        if is_too_far or function in self.callers:
            return UNKNOWN
        program.calls_left -= 1
        program.called.add(function)
        signature = function.args
        names = [each.arg for each in (*signature.posonlyargs, *signature.args)]
        names = [name for name in names if name not in ("self", "cls")]
        given = dict(zip(names, arguments, strict=False)) | keywords
        variables = {name: origins.named(each, name) for name, each in given.items()}
        reader = _BodyReader(
            program, path, variables, (*self.callers, function), self.may_not_run
        )
        reader.read(function.body)
        result = reader.returned or UNKNOWN
        if origins.is_name_of_scores(function.name) and not result.parts:
            return replace(result, is_score=True)
        return result


def _key_of(node: ast.expr) -> str:
    """The name of a field: `label` in `row["label"]` or `row.label`. Else empty."""
    match node:
        case (
            ast.Attribute(attr=key) | ast.Subscript(slice=ast.Constant(value=str(key)))
        ):
            return key
        case _:
            return ""


def _is_call_of(node: ast.expr, name: str) -> bool:
    return isinstance(node, ast.Call) and called_name(node) == name


def _are_variables(node: ast.Compare) -> bool:
    return not any(
        isinstance(each, ast.Constant) for each in (node.left, *node.comparators)
    )


def trace(trees: SyntaxTrees) -> Trace:
    """Read each module from its top, and then each function that this did not reach."""
    program = Program(trees)
    # Imported modules come last among the sources, and run first.
    for path, tree in reversed(trees.items()):
        _BodyReader(program, path, program.globals[path]).read(tree.body)
    mentioned = mentioned_names(trees)
    for path, function in functions_in(trees):
        if function in program.called:
            continue
        # One that is registered or passed on, such as a `main`, is sure to run.
        is_used = function.name in mentioned or bool(function.decorator_list)
        may_not_run = not is_used or function not in trees[path].body
        reader = _BodyReader(program, path, {}, (function,), may_not_run)
        reader.read(function.body)
        if reader.returned:
            program.trace.reported |= reader.returned.scalings
    return program.trace
