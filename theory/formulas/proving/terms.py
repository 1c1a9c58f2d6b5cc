"""A term is a polynomial in atoms, with rational coefficients. An atom is a variable or a function of terms.

Every term has a value everywhere, so rules need not ask whether it is defined. `functions.py` gives the
values. That a formula never relies on one that mathematics leaves undefined is proved separately.
"""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from itertools import count
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mpoly_ctx

MOST_PRODUCTS = 4000  # Of monomials, in one multiplication.
MOST_FACTORED = 60  # Monomials.
HIGHEST_POWER = 64
LONGEST_ATOM = 40_000  # Characters.

BINDERS = ("sum", "prod", "sup", "argmax", "table")  # Their arguments are two limits and a body.
_UNIT = Fraction(1)
INDICATORS = ("≥", ">", "=")  # 1 if the argument compares so with 0, and otherwise 0.


class Unsupported(Exception):
    """The prover has no way to say this, or it is too large."""


class Atom(str):
    """As a string it is its own canonical text, so that atoms compare, sort and hash quickly.

    A binder's index is named after its height, which exceeds that of every binder within it. So sums that
    differ only in the letter of their index are equal.
    """

    op: str
    args: tuple["Term", ...]
    name: str
    whole: bool
    height: int
    inside: frozenset["Atom"]  # The atoms at any depth below it.
    term: "Term"
    loose: frozenset["Atom"]  # The indices in it that a binder further out binds.

    def __new__(cls, op: str, args: tuple["Term", ...] = (), name: str = "", whole: bool = False) -> "Atom":
        text = f"{op}{name!r}{'ℤ' * whole}({','.join(each.key for each in args)})"
        if len(text) > LONGEST_ATOM:
            raise Unsupported
        self = super().__new__(cls, text)
        self.op, self.args, self.name, self.whole = op, args, name, whole
        self.height = max((each.height for each in args), default=0) + (op in BINDERS)
        self.inside = frozenset().union(*(each.inside for each in args))
        self.loose = frozenset([self] if op == "index" else ()).union(*(each.loose for each in args))
        if op in BINDERS:
            self.loose -= {index_at(self.height)}
        self.term = Term({((self, 1),): _UNIT})
        return self

    def has(self, other: "Atom") -> bool:
        return self == other or other in self.inside


Monomial = tuple[tuple[Atom, int], ...]  # Sorted, with positive powers.


class Term:
    """What is derived from its parts is computed when it is first read."""

    key: str  # Its canonical text.
    atoms: list[Atom]
    atom: Atom | None  # If it is one.
    inside: frozenset[Atom]  # The atoms at any depth.
    loose: frozenset[Atom]

    def __init__(self, parts: Mapping[Monomial, Fraction]):
        self.parts = parts  # No coefficient is 0.

    def _derived(self, name: str) -> object:
        value: object
        match name:
            case "key":
                value = "+".join(
                    f"{c.numerator:x}/{c.denominator:x}" + "".join([f"*{a}^{k}" for a, k in monomial])
                    for monomial, c in self
                )
            case "atoms":
                value = sorted({atom for monomial in self.parts for atom, _ in monomial})
            case "atom":
                alone = len(self.parts) == len(self.atoms) == 1 and self.parts == self.atoms[0].term.parts
                value = self.atoms[0] if alone else None
            case "inside":
                value = frozenset(self.atoms).union(*[atom.inside for atom in self.atoms])
            case "loose":
                value = frozenset().union(*[atom.loose for atom in self.atoms])
            case _:
                raise AttributeError(name)
        setattr(self, name, value)
        return value

    if not TYPE_CHECKING:  # `cached_property` takes a lock in Python 3.11, which costs a tenth of a proof.
        __getattr__ = _derived

    @property
    def height(self) -> int:
        return max((atom.height for atom in self.atoms), default=0)

    @property
    def whole(self) -> bool:
        return all(each.denominator == 1 for each in self.parts.values()) and all(a.whole for a in self.atoms)

    @property
    def constant(self) -> Fraction:
        return self.parts.get((), Fraction(0))

    @property
    def value(self) -> Fraction | None:
        """If it is a number."""
        return None if any(self.parts) else self.constant

    def powers_of(self, atom: Atom) -> dict[int, "Term"]:
        """The coefficient of each power. The atom may still stand inside other atoms."""
        found: dict[int, dict[Monomial, Fraction]] = {}
        for monomial, factor in self.parts.items():
            rest = dict(monomial)
            found.setdefault(rest.pop(atom, 0), {})[tuple(rest.items())] = factor
        return {power: Term(parts) for power, parts in sorted(found.items())}

    def linear_in(self, atom: Atom) -> tuple["Term", "Term"] | None:
        """The a and b of a·atom + b, if neither has the atom."""
        powers = self.powers_of(atom)
        if max(powers, default=0) != 1 or any(atom in each.inside for each in powers.values()):
            return None
        return powers[1], powers.get(0, ZERO)

    def __iter__(self) -> Iterator[tuple[Monomial, Fraction]]:
        return iter(sorted(self.parts.items()))

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Term) and self.key == other.key)

    def __hash__(self) -> int:
        return hash(self.key)

    def __add__(self, other: "Operand") -> "Term":
        return add((self, as_term(other)))

    def __neg__(self) -> "Term":
        return Term({monomial: -factor for monomial, factor in self.parts.items()})

    def __sub__(self, other: "Operand") -> "Term":
        return self + -other

    def __rsub__(self, other: "Operand") -> "Term":
        return -self + other

    def __mul__(self, other: "Operand") -> "Term":
        if not isinstance(other, Term):
            return (
                self
                if other == 1
                else Term({monomial: factor * other for monomial, factor in self.parts.items() if other})
            )
        if len(self.parts) * len(other.parts) > MOST_PRODUCTS:
            raise Unsupported
        return _collected(
            (_times(one, two), a * b) for one, a in self.parts.items() for two, b in other.parts.items()
        )

    def __pow__(self, power: int) -> "Term":
        if not 0 <= power <= HIGHEST_POWER:
            raise Unsupported
        return self if power == 1 else multiply([self] * power)

    __radd__, __rmul__ = __add__, __mul__


Operand = Term | Fraction | int


def as_term(value: Operand) -> Term:
    return value if isinstance(value, Term) else Term({(): Fraction(value)} if value else {})


ZERO, ONE, HALF = as_term(0), as_term(1), Fraction(1, 2)


def _times(one: Monomial, other: Monomial) -> Monomial:
    if not (one and other):
        return one or other
    powers = dict(one)
    for atom, power in other:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(powers.items()))


def _collected(parts: Iterable[tuple[Monomial, Fraction]]) -> Term:
    found: dict[Monomial, Fraction] = {}
    for monomial, factor in parts:
        found[monomial] = found[monomial] + factor if monomial in found else factor
    return Term({monomial: factor for monomial, factor in found.items() if factor})


def add(terms: Iterable[Term]) -> Term:
    listed = [term for term in terms if term.parts]
    return (
        listed[0] if len(listed) == 1 else _collected(part for term in listed for part in term.parts.items())
    )


def multiply(terms: Iterable[Term]) -> Term:
    result = ONE
    for term in terms:
        result = term if result is ONE else result * term
    return result


def product_of(powers: Iterable[tuple[Atom, int]], factor: Fraction = Fraction(1)) -> Term:
    """Of distinct atoms."""
    return Term({tuple(sorted(each for each in powers if each[1])): factor})


def variable(name: str, indices: tuple[Term, ...] = (), whole: bool = False) -> Atom:
    return Atom("var", indices, name, whole)


_SERIALS = count()


def fresh(letter: str, whole: bool = True) -> Atom:
    """A variable that stands nowhere yet. They sort by age, so no proof depends on what was proved before."""
    return variable(f"§{next(_SERIALS):012}§{letter}", whole=whole)


@cache
def index_at(height: int) -> Atom:
    return Atom("index", (), str(height), whole=True)


@lru_cache(maxsize=4096)
def factors(term: Term) -> tuple[Fraction, tuple[tuple[Term, int], ...]]:
    """A number, and polynomials with their powers. The first coefficient of each is positive."""
    if len(term.parts) <= 1:
        monomial, factor = next(iter(term), ((), Fraction(0)))
        return factor, tuple((atom.term, power) for atom, power in monomial)
    linear = all(sum(power for _, power in monomial) <= 1 for monomial in term.parts)
    found = [(term, 1)]
    content = Fraction(1)
    if not linear and len(term.parts) <= MOST_FACTORED:
        atoms = term.atoms
        polynomial = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex").from_dict(
            {
                tuple(dict(monomial).get(atom, 0) for atom in atoms): fmpq(*factor.as_integer_ratio())
                for monomial, factor in term
            }
        )
        number, parts = polynomial.factor()
        content, found = _fraction(number), []
        for part, power in parts:
            monomials = (
                product_of(zip(atoms, map(int, powers), strict=True), _fraction(factor))
                for powers, factor in part.terms()
            )
            found.append((add(monomials), int(power)))
    scaled = []
    for part, power in found:
        scale = _content(part)
        content *= scale**power
        scaled.append((part * (1 / scale), power))
    return content, tuple(sorted(scaled, key=lambda each: each[0].key))


def _fraction(number: fmpq) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _content(term: Term) -> Fraction:
    """What leaves whole coefficients with no common divisor, of which the first is positive."""
    common = fmpq(0)
    for factor in term.parts.values():
        common = common.gcd(fmpq(*factor.as_integer_ratio()))
    return _fraction(common) * (1 if next(iter(term))[1] > 0 else -1)
