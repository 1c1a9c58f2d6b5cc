"""The members of a family that is defined by itself, each computed once, however long the recursion is."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ..tree import Symbol
from .arithmetic import MISSING, Array, TooLarge
from .arrays import take
from .scopes import Scope

if TYPE_CHECKING:
    from .evaluator import Evaluator

DEEPEST = 6  # Members that are open at once. Python's stack could not hold a long recursion.
LONGEST = 200_000
MARGIN = 3  # A recursion that strays so far past its cases and what was asked for has no end.

Member = tuple[Symbol, tuple[int, ...]]


class _TooDeep(Exception):
    def __init__(self, member: Member):
        self.member = member


class Recursions:
    def __init__(self, evaluator: "Evaluator"):
        self.evaluator = evaluator
        self.known: dict[tuple[str, tuple[int, ...]], Array] = {}
        self.open: list[tuple[str, tuple[int, ...]]] = []
        self.reach = range(0)

    def members(self, symbol: Symbol, indices: Sequence[Array], scope: Scope) -> Array:
        if all(each.size == 1 for each in indices):
            return self.member(symbol, tuple(each.item() for each in indices))
        *columns, active = np.broadcast_arrays(*indices, True if scope.active is None else scope.active)
        rows = np.stack(columns, axis=-1)
        wanted, positions = np.unique(rows[active], axis=0, return_inverse=True)
        found = [self.member(symbol, tuple(each)) for each in wanted.tolist()] or [
            self.evaluator.undefined(symbol)
        ]
        chosen = np.full(active.shape, -1)
        chosen[active] = positions.ravel()
        return take(
            self.evaluator.numbers,
            np.stack(np.broadcast_arrays(*found), axis=1),
            chosen,
            len(symbol.shape),
            0,
        )

    def member(self, symbol: Symbol, indices: tuple[int, ...]) -> Array:
        if (key := (symbol.name, indices)) in self.known:
            return self.known[key]
        if min(indices) < MISSING // 2:
            return self.evaluator.undefined(symbol)
        if not self.open:
            return self._from_the_top((replace(symbol, indices=()), indices))
        if key in self.open or not all(each in self.reach for each in indices):
            return self.evaluator.undefined(symbol)
        if len(self.open) >= DEEPEST:
            raise _TooDeep((replace(symbol, indices=()), indices))
        return self._computed(symbol, indices)

    def _from_the_top(self, member: Member) -> Array:
        formula = self.evaluator.formula
        cases = [
            self.evaluator.whole(index, Scope()).item()
            for name in formula.recursive
            for indices, _ in formula.definitions[name].cases
            for index in indices
            if not set(formula.names_in(index)) & set(formula.definitions[name].parameters)
        ]
        ends = [each for each in (*cases, *member[1]) if each > MISSING // 2]
        self.reach = range(min(ends) - MARGIN, max(ends) + MARGIN + 1)
        if len(self.reach) > LONGEST:
            raise TooLarge
        pending = {member: None}
        while pending:
            try:
                self._computed(*next(reversed(pending)))
                pending.popitem()
            except _TooDeep as deep:
                if deep.member in pending:  # It rests on itself.
                    self.known[deep.member[0].name, deep.member[1]] = self.evaluator.undefined(deep.member[0])
                pending[deep.member] = None
        return self.known[member[0].name, member[1]]

    def _computed(self, symbol: Symbol, indices: tuple[int, ...]) -> Array:
        if (key := (symbol.name, indices)) in self.known:
            return self.known[key]
        evaluator, definition = self.evaluator, self.evaluator.formula.definitions[symbol.name]
        given = zip(definition.parameters, indices, definition.shifts, strict=True)
        scope = Scope({name: np.array([index - shift]) for name, index, shift in given})
        cases = (
            value
            for own, value in definition.cases
            if indices == tuple(evaluator.whole(index, scope).item() for index in own)
        )
        self.open.append(key)
        try:
            value = evaluator.widened(next(cases, definition.body), scope, len(symbol.shape))
        finally:
            self.open.pop()
        shape = (len(value), *map(evaluator.size, symbol.shape))
        self.known[key] = evaluator.numbers.shortened(np.broadcast_to(value, shape))
        return self.known[key]
