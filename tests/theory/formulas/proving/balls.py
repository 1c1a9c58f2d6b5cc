"""The value of a term in fractions and balls, straight from the definitions in `functions.py`."""

import math
import random
from functools import reduce
from itertools import product

from flint import arb, fmpq, fmpq_mat

from gammaregret.theory.formulas.evaluating import reals
from gammaregret.theory.formulas.proving.logic import Sign
from gammaregret.theory.formulas.proving.terms import BINDERS, index_at

SIGNS = {"≥": (0, 1), ">": (1,), "=": (0,), "≠": (-1, 1)}
RANGES = [(0, 1), (0, 1), (0, 1), (0, 4), (1, 6), (-3, 3)]


class Unknown(Exception):
    """A ball cannot tell, or the term has no one value."""


def sign_of(x):
    if (found := reals.sign(x)) is None:
        raise Unknown
    return found


def whole(x):
    if not isinstance(x, fmpq) or abs(x) > 40:
        raise Unknown
    assert x.q == 1
    return int(x.p)


def power(base, exponent):
    if sign_of(base) == 0:
        return fmpq(int(sign_of(exponent) == 0))
    if abs(exponent) > 100:
        raise Unknown
    return reals.power(base if isinstance(exponent, fmpq) and exponent.q == 1 else abs(base), exponent)


FUNCTIONS = {
    **{name: reals.FUNCTIONS[name][0] for name in ("abs", "max", "min", "floor", "exp", "sin", "cos")},
    **{op: lambda x, op=op: fmpq(int(sign_of(x) in SIGNS[op])) for op in SIGNS},
    "inv": lambda x: 1 / x if sign_of(x) else x,
    "log": lambda x: reals.log(abs(x)) if sign_of(x) else x,
    "root": lambda x, degree: power(abs(x), 1 / degree),
    "pow": power,
    "pi": arb.pi,
    "binom": lambda n, k: math.prod(((n - j) / (j + 1) for j in range(whole(k))), start=fmpq(int(k >= 0))),
}


class Point:
    """Every variable and member has a value, drawn from its name. Ends of ranges and zeros are common."""

    def __init__(self, seed):
        self.seed, self.known = seed, {}

    def drawn(self, name, at, is_whole):
        if (name, at) not in self.known:
            low, high = random.Random(f"{self.seed}{name}").choice(RANGES)
            rng = random.Random(f"{self.seed}{name}{at}")
            steps = rng.choice([2, 7, 16, 16])
            real = fmpq(rng.randint(low * steps, high * steps), steps)
            self.known[name, at] = fmpq(rng.choice([0, 1, 1, 1, 2, 2, 2, 3, 3, 4])) if is_whole else real
        return self.known[name, at]

    def value(self, term, bound):
        parts = (
            math.prod(
                (self.atom(atom, bound) for atom, k in monomial for _ in range(k)), start=reals.exact(c)
            )
            for monomial, c in term.parts.items()
        )
        return sum(parts, fmpq(0))

    def atom(self, atom, bound):
        if atom in bound:
            return bound[atom]
        key = atom, *((index, at) for index, at in bound.items() if index in atom.inside)
        if key not in self.known:
            self.known[key] = self.computed(atom, bound)
        return self.known[key]

    def computed(self, atom, bound):
        if atom.op in BINDERS:
            return self.binder(atom, bound)
        args = [self.value(each, bound) for each in atom.args]
        if atom.op == "var":
            return self.drawn(atom.name.rpartition("§")[2], tuple(map(whole, args)), atom.whole)
        if atom.op == "mass":
            size, *row, at = map(whole, args)
            sizes = [abs(self.drawn(atom.name, (*row, k), False)) for k in range(1, size + 1)]
            return (
                fmpq(0)
                if not 1 <= at <= size
                else sizes[at - 1] / sum(sizes)
                if any(sizes)
                else fmpq(1, size)
            )
        if atom.op == "value":
            return values(*args[:4], tuple(whole(each) - 1 for each in args[4:]))
        if atom.op not in FUNCTIONS:
            raise Unknown
        return FUNCTIONS[atom.op](*args)

    def binder(self, atom, bound):
        low, high = (whole(self.value(each, bound)) for each in atom.args[:2])
        last = high if atom.op in ("sum", "prod") else max(low, high)
        index = index_at(atom.height)
        if atom.op == "table":
            inner = atom.args[2].atom
            read = self.atom if inner and inner.op == "table" else self.value
            body = inner if inner and inner.op == "table" else atom.args[2]
            return Table(read(body, {**bound, index: fmpq(k)}) for k in range(low, last + 1))
        terms = [self.value(atom.args[2], {**bound, index: fmpq(k)}) for k in range(low, last + 1)]
        if atom.op in ("sum", "prod"):
            return sum(terms, fmpq(0)) if atom.op == "sum" else math.prod(terms, start=fmpq(1))
        best = reduce(lambda i, j: j if sign_of(terms[j] - terms[i]) > 0 else i, range(len(terms)))
        return terms[best] if atom.op == "sup" else fmpq(low + best)

    def truth(self, claim, bound={}):  # noqa: B006
        """None if balls cannot tell."""
        if isinstance(claim, Sign):
            try:
                return sign_of(self.value(claim.term, bound)) in SIGNS[claim.op]
            except Unknown:
                return None
        decisive, unknown = claim.op == "or", False
        for part in claim.parts:
            if (found := self.truth(part, bound)) is decisive:
                return decisive
            unknown |= found is None
        return None if unknown else not decisive

    def everywhere(self, fact):
        """The truth of the claim at each of the small indices that meet the guard."""
        for indices in product(map(fmpq, range(-1, 7)), repeat=len(fact.indices)):
            bound = dict(zip(fact.indices, indices, strict=True))
            if self.truth(fact.guard, bound) is not False:
                yield self.truth(fact.claim, bound)

    def meets(self, facts):
        return all(map(self.truth, facts.ground)) and all(all(self.everywhere(x)) for x in facts.general)


class Table(list):
    """It passes through the sum and the product that make the value of a term."""

    def __rmul__(self, _):
        return self

    __radd__ = __rmul__


def values(rewards, transitions, gamma, policy, at):
    """By backward induction if there are stages, and otherwise by solving for each policy."""
    if len(at) == 2:
        later = [fmpq(0)] * len(rewards[0])
        if not (0 <= at[0] <= len(rewards) and 0 <= at[1] < len(later)):
            raise Unknown
        for h in reversed(range(at[0], len(rewards))):
            q = [
                [r + dot(p, later) for r, p in zip(*each, strict=True)]
                for each in zip(rewards[h], transitions[h], strict=True)
            ]
            later = [dot(policy[h][s], row) if policy else max(row) for s, row in enumerate(q)]
        return later[at[1]]
    states, actions = range(len(rewards)), range(len(rewards[0]))
    if at[0] not in states or len(actions) ** len(states) > 30:
        raise Unknown

    def solved(pi):
        chain = [
            [int(s == t) - gamma * dot(pi[s], [row[t] for row in transitions[s]]) for t in states]
            for s in states
        ]
        return fmpq_mat(chain).solve(fmpq_mat([[dot(pi[s], rewards[s])] for s in states]))[at[0], 0]

    pure = (
        [[int(a == own) for a in actions] for own in each] for each in product(actions, repeat=len(states))
    )
    return max(map(solved, [policy] if policy else pure))


def dot(one, other):
    return sum((a * b for a, b in zip(one, other, strict=True)), fmpq(0))
