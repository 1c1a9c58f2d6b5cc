"""What each name stands for: what the facts declare or define, or else a variable of its own."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ..errors import FormulaError, Place
from ..formula import Definition, Setting, Variable
from ..tree import ONE, Call, Reduce, Shape, Symbol, Tree, free_names, offset, walk
from .shapes import ANY, A, H, S, describe, sized
from .survey import Survey, root
from .syntax import Syntax


class Equation(NamedTuple):
    """One fact with `:=`."""

    indices: tuple[Syntax, ...]
    axes: tuple[str, ...]  # The states and actions at which it gives a table.
    body: Syntax
    place: Place


@dataclass
class Names:
    survey: Survey
    read: Callable[[Syntax], Tree]
    variables: dict[str, Variable] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    declared: dict[str, Callable[[], Variable]] = field(default_factory=dict)  # A size may need a definition.
    equations: dict[str, list[Equation]] = field(default_factory=dict)
    equated: set[str] = field(default_factory=set)  # Defined by a fact with a plain =.
    claimed: set[str] = field(default_factory=set)  # Letters such as e or a, that a fact makes plain numbers.
    unbounded: set[str] = field(default_factory=set)  # Said to be in ℝ, as rewards may be.
    temperatures: list[str] = field(default_factory=list)  # The τ of soft values.
    scope: dict[str, Shape] = field(default_factory=dict)  # Indices and parameters.
    _guesses: dict[str, Shape] = field(default_factory=dict)  # Of the definitions that are being read.

    @property
    def setting(self) -> Setting:
        return self.survey.setting

    def is_given(self, key: str) -> bool:
        return key in self.declared or key in self.equations

    def size_of_letter(self, letter: str) -> Tree | None:
        """In an MDP, s is a state, a an action and h a stage."""
        sizes = {"s": S, "a": A} | ({"h": H} if self.setting == "episodic" else {})
        own = self.is_given(letter) or letter in self.claimed
        return sizes.get(root(letter)) if self.setting and not own and "#" not in letter else None

    def symbol(self, key: str, indices: Sequence[Tree], default: Variable | None = None) -> Symbol:
        if key in self.equations:
            return Symbol(key, tuple(indices), self._defined_shape(key))
        if key not in self.variables:
            self.variables[key] = replace(default or Variable(key), name=key)
            if key in self.declared:
                with self.binding({}, alone=True):
                    self.variables[key] = self.declared[key]()
        return Symbol(key, tuple(indices), self.variables[key].shape)

    @contextmanager
    def binding(self, shapes: dict[str, Shape], alone: bool = False) -> Iterator[None]:
        before = self.scope
        self.scope = shapes if alone else before | shapes
        try:
            yield
        finally:
            self.scope = before

    @property
    def dimensions(self) -> list[Tree]:
        for key in self.declared:
            self.symbol(key, ())
        sizes = [size for variable in self.variables.values() for size in variable.shape]
        return [S] if self.setting else list(dict.fromkeys(sizes))

    def as_table(self, key: str) -> Tree | None:
        """The whole of a family whose index is a stage, or numbers the entries of a vector."""
        index, size = "h", self.size_of_letter("h")
        member = self.symbol(key, [Symbol(index)])
        if size is None and (definition := self.definitions.get(key)):
            index = definition.parameters[0]
            size = size_of_index(index, definition.body)
        if size is None:
            return None
        body = replace(member, indices=(Symbol(index),))
        return Reduce("table", index, ONE, size, body, shape=(size, *member.shape))

    def _defined_shape(self, key: str) -> Shape:
        """That of a recursion is the first of the likely ones that its step keeps."""
        if key in self.definitions:
            return self.definitions[key].body.shape
        if key in self._guesses:
            if "#" not in key:
                raise FormulaError("this is defined by itself", self.equations[key][0].place)
            return self._guesses[key]
        likely: list[Shape] = [{"V": (S,), "Q": (S, A)}.get(root(key), ()) if self.setting else ()]
        likely += [shape for size in self.dimensions for shape in ((size,), (size, size))] + [(S, A)]
        known, errors = dict(self.definitions), []
        for guess in likely:
            self._guesses[key], self.definitions = guess, dict(known)
            try:
                definition = self._definition(key)
            except FormulaError as error:
                errors.append(error)
                continue
            finally:
                del self._guesses[key]
            fresh = [definition, *(each for name, each in self.definitions.items() if name not in known)]
            if definition.body.shape == guess or all(key not in each.names for each in fresh):
                self.definitions[key] = definition
                return definition.body.shape
        raise (
            errors[0] if errors else FormulaError("each step changes its shape", self.equations[key][0].place)
        )

    def _definition(self, key: str) -> Definition:
        equations = self.equations[key]
        general = [each for each in equations if all(map(self.parameter, each.indices))] or equations
        general = [each for each in general if "H" not in map(self._letter, each.indices)] or general
        if len(general) > 1:
            general = [each for each in general if any(self._letter(at).islower() for at in each.indices)]
        if len(general) != 1 or not all(map(self.parameter, general[0].indices)):
            twice = len({tuple(at.place.words for at in each.indices) for each in equations}) < len(equations)
            cause = (
                "this is defined twice"
                if twice or len(general) > 1
                else "expected a rule for the other indices"
            )
            raise FormulaError(cause, equations[-1].place)
        pairs = [pair for index in general[0].indices if (pair := self.parameter(index))]
        parameters, shifts = tuple(name for name, _ in pairs), tuple(shift for _, shift in pairs)
        if len(set(parameters)) < len(parameters):
            raise FormulaError("expected a different letter for each parameter", general[0].place)
        with self.binding({name: self.parameter_shape(name) for name in parameters}, alone=True):
            body = self._value(general[0])
            cases = [
                (tuple(map(self.read, each.indices)), self._value(each), each.place)
                for each in equations
                if each is not general[0]
            ]
        body = (
            sized(body, cases[0][1].shape[0]) if ANY in body.shape and cases and cases[0][1].shape else body
        )
        for at, (indices, value, place) in enumerate(cases):
            value = sized(value, body.shape[0]) if body.shape else value
            if value.shape not in ((), body.shape):
                raise FormulaError(f"expected {describe(body)}, not {describe(value)}", place)
            cases[at] = indices, value, place
        return Definition(
            key, parameters, body, shifts, tuple((indices, value) for indices, value, _ in cases)
        )

    def _value(self, equation: Equation) -> Tree:
        with self.binding(dict.fromkeys(equation.axes, ())):
            body = self.read(equation.body)
        for letter in reversed(equation.axes):
            size = self.size_of_letter(letter)
            assert size is not None
            body = Reduce("table", letter, ONE, size, body, shape=(size, *body.shape))
        return body

    def parameter_shape(self, name: str) -> Shape:
        if name in self.declared:
            return self.symbol(name, ()).shape
        return {"V": (S,), "Q": (S, A), r"\pi": (S, A)}.get(root(name), ()) if self.setting else ()

    def _letter(self, index: Syntax) -> str:
        return (self.parameter(index) or ("",))[0]

    @staticmethod
    def parameter(index: Syntax) -> tuple[str, int] | None:
        if index.letter:
            return index.text, 0
        if index.kind in ("+", "-") and index.parts[0].letter and index.parts[1].text.isdigit():
            return index.parts[0].text, int(index.kind + index.parts[1].text)
        return None


def size_of_index(index: str, *trees: Tree) -> Tree | None:
    """The length of the first axis that it numbers."""
    for node in (node for tree in trees for node in walk(tree)):
        if isinstance(node, Call) and node.op == "entry" and index in free_names(*node.args[1:]):
            for each, size in zip(node.args[1:], node.args[0].shape, strict=True):
                if offset(each) == (index, 0):
                    return size
    return None
