"""A claim is a value: a statement, strategies for its instances, and a function that returns both sides."""

import ast
import functools
import inspect
import math
import textwrap
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal, get_args

from hypothesis import strategies as st

from ..._base.checks import whole
from ..._base.errors import InputError
from .bounds import Bound
from .comparison import Comparison, all_of, at_least, at_most, equal
from .ladders import Growing, on_ladders, require_ladders
from .logic import chain, holds

if TYPE_CHECKING:
    from ..formulas.formula import Formula
    from .obligations import Obligation

Arguments = dict[str, Any]  # An instance: a value for each parameter of a claim.
Statement = Callable[..., Comparison | Iterable[Comparison]]
Strategy = st.SearchStrategy[Any]
Strategies = dict[str, Strategy | Callable[..., Strategy]]
Over = Mapping[str, Strategy | Callable[..., Strategy]] | st.SearchStrategy[Arguments]
Regimes = Mapping[str, Callable[..., object]]
Arithmetic = Literal["real", "float"]
Seen = Literal["", "read", "read at second hand", "recalled"]

EFFORTS = {"quick": 0.1, "standard": 1, "deep": 10}


class Verdict(StrEnum):
    PROVED = "proved"
    REFUTED = "refuted"
    SURVIVED = "survived"
    VACUOUS = "vacuous"
    INCONCLUSIVE = "inconclusive"
    DOUBTED = "doubted"


@dataclass(frozen=True)
class Budget:
    """The most that a claim may spend at standard effort. They are counts, so no machine changes a result."""

    instances: int = 2000
    trials: int = 30_000  # of instances that use `rng`
    steps: int = 20_000_000  # simulated by `rollout` and `watch`

    def __post_init__(self) -> None:
        for name, count in vars(self).items():
            whole(name, count)

    def at(self, effort: str) -> "Budget":
        if effort not in EFFORTS:
            raise InputError(f"effort must be one of {', '.join(EFFORTS)}, not {effort!r}")
        return Budget(*(math.ceil(count * EFFORTS[effort]) for count in astuple(self)))


@dataclass(eq=False, repr=False)  # Not frozen, so that a pytest mark can be put on it.
class Claim:
    function: Statement
    id: str
    over: Over = field(default_factory=dict)
    source: str = ""
    expected: Verdict = Verdict.SURVIVED
    uses: Sequence[str] = ()
    examples: Sequence[Arguments] = ()
    budget: Budget = Budget()
    bound: Bound | None = None
    proof: "Callable[[], Iterable[Obligation]] | None" = None
    regimes: Regimes = field(default_factory=dict)
    note: str = ""
    arithmetic: Arithmetic = "real"
    fixtures: Arguments = field(default_factory=dict)  # What pytest supplies, the same for every instance.
    in_ledger: bool = False  # It is found by its id, and not by its file.
    growing: Growing = field(default_factory=dict)
    seen: Seen = ""
    label: str | Sequence[str] = ()
    partial: str = ""
    subject: dict[str, Any] | None = None  # What its witnesses keep: the LaTeX, or `check_agent`'s agent.
    formula: "Formula | None" = None
    if_unseeded: str = ""  # The error for two answers to one instance, if not the usual one.

    def __call__(self, *args: object, **kwargs: object) -> Comparison | Iterable[Comparison]:
        return self.function(*args, **kwargs)

    def __repr__(self) -> str:
        return f"<Claim {self.id}>"

    @property
    def __name__(self) -> str:
        return self.id

    @property
    def statement(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def citation(self) -> str:
        return ", ".join(filter(None, [self.source, self.seen]))

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.label,) if isinstance(self.label, str) else tuple(self.label)

    @cached_property
    def takes_rng(self) -> bool:
        return "rng" in inspect.signature(self.function).parameters

    @cached_property
    def required(self) -> list[str]:
        """The parameters that an instance must have."""
        return [name for name in required(self.function) if name != "rng" and name not in self.fixtures]

    @cached_property
    def used_fixtures(self) -> Arguments:
        """The others are for the strategies."""
        parameters = inspect.signature(self.function).parameters
        return {name: value for name, value in self.fixtures.items() if name in parameters}

    def require_arguments(self, names: Iterable[str]) -> None:
        if missing := [name for name in self.required if name not in names]:
            raise TypeError(
                f"the parameter {missing[0]!r} has no strategy: add over={{{missing[0]!r}: …}} to @claim or, "
                "if it is a fixture or comes from parametrize, run the claim under pytest"
            )

    @property
    def file(self) -> Path | None:
        """Where a user's claim is written. The ledger's claims are found by id."""
        if self.in_ledger or self.globals.get("__name__", "").startswith("gammaregret."):
            return None
        path = Path(self.globals.get("__file__") or "")
        return path.resolve() if path.is_file() else None

    @property
    def globals(self) -> dict[str, Any]:
        """Of the module in which its function is written."""
        function = inspect.unwrap(self.function)
        while isinstance(function, functools.partial):
            function = inspect.unwrap(function.func)
        return getattr(function, "__globals__", {})

    def strategy(self) -> st.SearchStrategy[Arguments]:
        """The strategy of the arguments. It raises here, not at import, so that other claims still run."""
        _require_no_lost_comparison(self.function, self.globals)
        rungs = on_ladders(self.growing)
        if isinstance(self.over, st.SearchStrategy):
            both = st.tuples(*rungs.values(), self.over)
            merged = both.map(lambda drawn: drawn[-1] | dict(zip(rungs, drawn, strict=False)))
            return merged if rungs else self.over
        if twice := [name for name in rungs if name in self.over]:
            raise TypeError(f"take {twice[0]!r} out of `over`: the checker supplies a growing parameter")
        over = {**rungs, **self.over}
        if "rng" in self.over:
            raise TypeError("take 'rng' out of `over`: the checker supplies it, so that no seed is hunted")
        self.require_arguments(over)
        parameters = inspect.signature(self.function).parameters
        for name in over:
            if name not in parameters and all(p.kind != p.VAR_KEYWORD for p in parameters.values()):
                where = "growing" if name in rungs else "over"
                raise TypeError(
                    f"`{where}` names {name!r}, which is no parameter of the claim: add or drop it"
                )
        return _in_order(over, self.needs(), self.fixtures)

    def needs(self) -> dict[str, list[str]]:
        """For each strategy that is made from earlier parameters, their names."""
        over = {} if isinstance(self.over, st.SearchStrategy) else self.over
        names = [*self.fixtures, *self.growing, *over]
        return {
            name: _needs(name, maker, names[: len(names) - len(over) + place])
            for place, (name, maker) in enumerate(over.items())
            if callable(maker)
        }


def _require_no_lost_comparison(function: Statement, names: Mapping[str, Any]) -> None:
    """`at_most(a, b)` on a line of its own checks nothing."""
    try:
        lines, first = inspect.getsourcelines(function)
        tree = ast.parse(textwrap.dedent("".join(lines)))
    except (OSError, TypeError, SyntaxError):  # Its source is not at hand.
        return
    for node in ast.walk(tree) if isinstance(tree.body[0], ast.FunctionDef) else ():
        if (
            isinstance(node, ast.Expr)
            and (name := _first_call(node.value))
            and any(names.get(name) is maker for maker in (at_most, at_least, equal, all_of, holds, chain))
        ):
            line = first + node.lineno - 1
            raise TypeError(f"the {name}(…) on line {line} is never checked: yield it or return it")


def _first_call(node: ast.expr) -> str | None:
    """The f of `f(…)`, even if it goes on to say how often it holds or up to what."""
    match node:
        case ast.Call(ast.Name(name)):
            return name
        case ast.Call(
            ast.Attribute(inner, "with_probability" | "in_expectation" | "up_to_constant" | "plus_constant")
        ):
            return _first_call(inner)
    return None


def _needs(name: str, maker: Callable[..., Any], earlier: list[str]) -> list[str]:
    """The earlier parameters that the maker of a strategy takes."""
    if later := [need for need in required(maker) if need not in earlier]:
        raise TypeError(
            f"over[{name!r}] takes {later[0]!r}, which must be an earlier key of `over`. "
            "If it is a fixture, run the claim under pytest"
        )
    return [need for need in inspect.signature(maker).parameters if need in earlier]


def required(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [
        p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]


@st.composite
def _in_order(
    draw: st.DrawFn, over: Mapping[str, Any], needs: Mapping[str, list[str]], fixtures: Arguments
) -> Arguments:
    arguments: Arguments = {}
    for name, strategy in over.items():
        if name in needs:
            strategy = strategy(**{need: (fixtures | arguments)[need] for need in needs[name]})
        if not isinstance(strategy, st.SearchStrategy):
            raise TypeError(
                f"over[{name!r}] must be a Hypothesis strategy, not {type(strategy).__name__}: "
                "wrap a constant in st.just(), or a list in st.sampled_from()"
            )
        arguments[name] = draw(strategy)
    return arguments


def claim(
    id: str | None = None,
    *,
    over: Over | None = None,
    source: str = "",
    expected: str | None = None,
    uses: Sequence[str] = (),
    examples: Sequence[Arguments] = (),
    budget: Budget | None = None,
    bound: Bound | None = None,
    proof: "Callable[[], Iterable[Obligation]] | None" = None,
    regimes: Regimes | None = None,
    note: str = "",
    arithmetic: Arithmetic = "real",
    growing: Growing | None = None,
    seen: Seen = "",
    label: str | Sequence[str] = (),
    partial: str = "",
) -> Callable[[Statement], Claim]:
    """Make a claim of a function that returns a comparison, or yields several. Its docstring states it.

    `over` maps each parameter to a strategy, or to a function that makes one from earlier parameters. It
    may also be one strategy of dicts. `uses` lists the ids of the claims in the proof, and `examples` are
    always tried. `regimes` names the kinds of instance that the claim must meet, each by a predicate over
    some of its parameters. `note` says what the check leaves out, and goes with every result that holds.
    A claim speaks of real numbers, so rounding never refutes it, unless `arithmetic` is "float".
    `growing` gives the range of each parameter in which an `up_to_constant` bound must hold uniformly.
    `seen` says how you know a statement of someone else's: "read", "read at second hand" or "recalled".
    `label` is the LaTeX label of what it checks in your paper, or a list of them, for `gammaregret paper`.
    `partial` says which part of its statement the claim covers, if not the whole.
    """
    if not isinstance(id, str | None):
        raise TypeError(
            "@claim needs parentheses, as in @claim(over={'x': strategy}), and its id is a string"
        )
    if arithmetic not in get_args(Arithmetic):
        raise InputError(f'arithmetic must be "real" or "float", not {arithmetic!r}')
    if seen not in get_args(Seen):
        raise InputError(f'seen must be "read", "read at second hand" or "recalled", not {seen!r}')
    if not (isinstance(label, Sequence) and all(isinstance(each, str) for each in label)):
        raise InputError(f'label= takes a LaTeX label such as "lem:gap", or a list of them, not {label!r}')
    if not isinstance(partial, str):
        raise InputError(f'partial= says in words what is covered, as in "only two arms", not {partial!r}')
    require_ladders(growing or {})
    if not isinstance(bound, Bound | None):
        raise InputError("bound= takes a Bound, as in Bound(expression, trivial=T, horizon=T)")
    lemmas = (uses,) if isinstance(uses, str) else uses
    if not all(isinstance(lemma, str) for lemma in lemmas):
        raise TypeError("`uses` lists claims by their ids, which are strings")
    verdict = Verdict(expected or ("proved" if proof else "survived"))

    def decorate(function: Statement) -> Claim:
        _warn_if_replacing(function)
        name, strategies = id or function.__name__, {} if over is None else over
        limits, kinds = budget or Budget(), {} if regimes is None else regimes
        return Claim(
            function,
            name,
            strategies,
            source,
            verdict,
            lemmas,
            examples,
            limits,
            bound,
            proof,
            kinds,
            note,
            arithmetic,
            growing=growing or {},
            seen=seen,
            label=label,
            partial=partial,
        )

    return decorate


def _warn_if_replacing(function: Statement) -> None:
    """A lemma that is copied and not renamed would hide the first from the run."""
    earlier = getattr(function, "__globals__", {}).get(getattr(function, "__qualname__", None))
    if isinstance(earlier, Claim) and earlier.file and earlier.function is not function:
        warnings.warn(
            f"this replaces an earlier claim named {function.__name__}, which goes unchecked: rename one",
            stacklevel=3,
        )


def claims_in(module: ModuleType) -> list[Claim]:
    return list(dict.fromkeys(value for value in vars(module).values() if isinstance(value, Claim)))
