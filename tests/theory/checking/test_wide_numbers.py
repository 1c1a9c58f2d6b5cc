"""In each arithmetic, ordinary numpy gives what it gives in floats, or else gives up."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import assume
from hypothesis.errors import UnsatisfiedAssumption
from scipy import special

from gammaregret import claim, equal
from gammaregret.theory.checking.confirming.arithmetic.integers import Integers
from gammaregret.theory.checking.confirming.arithmetic.reals import NotWide
from gammaregret.theory.checking.confirming.arithmetic.user_code import UserCode
from gammaregret.theory.checking.confirming.arithmetic.wide import Wide
from gammaregret.theory.checking.confirming.evaluators import WideCaller
from gammaregret.theory.checking.heartbeat import Heartbeat
from gammaregret.theory.checking.instances.instance import Instance
from gammaregret.theory.checking.instances.values import copied

ARGUMENTS = {
    "n": 4,
    "x": 0.3,
    "v": np.array([0.5, -1.25, 2.0, 0.1]),
    "p": np.array([0.25, 0.0, 0.65, 0.1]),
    "k": np.array([3, 0, 2, 2]),
    "a": np.array([[2.0, 0.5, -1.0], [0.5, 3.0, 0.1], [-1.0, 0.1, 1.5]]),
}


def filled(n, x):
    table = np.zeros((2, n))
    for t in range(n):
        table[0, t] = x**t
        table[1, t] += 0.5
    table[1, 1:] *= table[0, :-1]
    return table


def counted(k, n, weights):
    counts = np.zeros(n, dtype=type(weights))
    np.add.at(counts, k, weights)
    counts[0] += 1
    return counts


def aliased(v):
    view = v[1:]
    view /= 2
    np.asarray(v)[0] += 1
    np.ravel(v)[1] = 7
    return v


def shuffled(v, rng):
    rng.shuffle(v)
    return v


WIDE = [
    lambda k, n, **_: np.zeros([2, n]) + np.ones_like(k, float) + np.mean([1, 2]) + k.astype(float),
    lambda n, x, **_: [
        isinstance(n, int),
        isinstance(x, (int, str)),
        np.isscalar(x),
        *np.r_[1:n],
        *np.r_[x, n],
    ],
    lambda n, v, **_: [
        *(1 / k + v[k] for k in range(1, n)),
        *reversed(range(n)),
        *np.array(range(n))[range(2)],
    ],
    lambda n, **_: np.arange(1, n + 1) ** -0.5 + np.sqrt(np.arange(n)) + np.arange(n) / 3,
    lambda n, x, **_: filled(n, x),
    lambda n, x, k, **_: counted(k, n, x) + counted(k, n, 1),
    lambda v, **_: aliased(v),
    lambda v, rng, **_: shuffled(v, rng),
    lambda n, x, rng, **_: rng.normal(x, 1, size=n) + rng.binomial(n, x) + rng.random(),
    lambda n, p, v, rng, **_: rng.choice(v, size=n, p=p) + rng.multinomial(n, p),
    lambda v, k, **_: v[k] + v[np.argsort(v)] + np.sort(v) + v[v.argmax()] + np.take(v, k),
    lambda v, **_: [v.mean(), v.var(), v.std(), np.median(v), np.ptp(v), v.prod(), np.average(v)],
    lambda k, **_: [
        k.mean(),
        k.var(),
        np.median(k),
        k.sum() / 3,
        k.max().item(),
        len(set(k)),
        np.unique(k).size,
    ],
    lambda v, **_: np.where(v > 0, v, 0) + np.clip(v, 0, 1) + np.maximum(v, 0) + np.abs(v) * np.sign(v),
    lambda v, **_: np.floor(v) + np.ceil(v) + np.rint(v) + v // 0.3 + v % 0.3 + v.astype(int),
    lambda v, **_: np.cumsum(v) + np.cumprod(v) + np.maximum.accumulate(v) + np.diff(v, prepend=0),
    lambda p, **_: np.where(p > 0, p * np.log(p), 0) + special.entr(p) + special.rel_entr(p, p + 0.1),
    lambda v, **_: np.logaddexp(v, 1) + np.tanh(v) + np.log2(v**2) + special.expit(v) + np.log1p(abs(v)),
    lambda v, **_: np.isfinite(v) * 2 + np.isnan(v) + np.zeros(4, v.dtype),
    lambda v, k, **_: np.outer(v, k) + np.diag(v) + np.eye(4) + np.zeros_like(v) + np.full(4, v[0]),
    lambda v, n, **_: np.full(n, np.ceil(v[0])) / 4 + np.ones(n) + np.linspace(0, 1, n),
    lambda v, x, **_: np.array([x, 1, v[0]], dtype=float) + np.concatenate([v[:2], [x]]),
    lambda a, **_: (
        a @ a.T + np.linalg.inv(a) + np.linalg.pinv(a) + np.linalg.matrix_power(a, 3) + np.trace(a)
    ),
    lambda a, v, **_: np.linalg.solve(a, v[:3]) + np.linalg.eigvalsh(a) + np.einsum("ij,j->i", a, v[:3]),
    lambda a, **_: np.linalg.pinv(np.outer(a[0], a[1, :2])),
    lambda a, **_: [np.linalg.det(a[::-1]), *np.linalg.slogdet(-a), np.linalg.matrix_rank(a[[0, 0, 1]])],
    lambda a, **_: [np.linalg.norm(a[:2], order) for order in (None, 1, 2, -2, np.inf, "fro", "nuc")],
    lambda v, a, **_: [*(np.linalg.norm(v, o) for o in (None, 1, 3, np.inf)), *np.linalg.norm(a, axis=0)],
    lambda k, **_: np.linalg.inv(np.diag(k + 1)) + np.linalg.norm(k),
    lambda n, x, **_: [
        math.log(n, 2),
        math.sqrt(x),
        math.comb(n, 2),
        math.lgamma(n),
        math.fsum([x, n]),
        math.e,
    ],
    lambda n, x, **_: [
        round(x, 1),
        round(2.5),
        round(n / 8),
        int(-x - 1),
        n // 3,
        n % 3,
        1 << n,
        2**-n,
        *divmod(n, x),
    ],
    lambda n, x, **_: [
        min(x, math.inf),
        x / math.inf,
        float(x),
        float(n > 1),
        isinstance(x, float),
        n.bit_length(),
    ],
    lambda n, k, **_: [{4: 1}[n], n in (3, 4), len([0] * n), "abcde".index("abcde"[n]), list(k).count(2)],
    lambda k, **_: np.bincount(k) / k.sum() + np.sqrt(1 / np.maximum(k, 1)),
]
NARROW = [
    lambda n, **_: special.factorial(n),
    lambda k, **_: np.linalg.eigvals(np.diag(k)),
    lambda v, **_: special.logsumexp(v),
    lambda v, **_: np.isclose(v, 0.1),
    lambda a, **_: np.linalg.cholesky(a),
    lambda a, **_: np.linalg.solve(np.stack([a, a]), a),
    lambda v, k, **_: np.bincount(k, weights=v),
    lambda v, **_: np.interp(0.2, np.sort(v), v),
]


def difference(idiom, arithmetic):
    expected = idiom(
        **{name: np.copy(x) if np.ndim(x) else x for name, x in ARGUMENTS.items()},
        rng=np.random.default_rng(0),
    )
    lemma = claim()(lambda rng, **given: equal(idiom(**given, rng=rng), expected))
    call = WideCaller(lemma, Heartbeat(), UserCode(lemma))
    with np.errstate(all="ignore"):
        return call._within(arithmetic, np.random.default_rng(0), copied(ARGUMENTS))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("arithmetic", [Integers, lambda: Wide(()), lambda: Wide((), False, 1)])
@pytest.mark.parametrize("idiom", WIDE)
def test_an_idiom_gives_the_same(idiom, arithmetic):
    outcome = difference(idiom, arithmetic())
    assert (outcome.broken, outcome.nan, outcome.entries > 0) == (False, False, True), outcome


@pytest.mark.parametrize("idiom", NARROW)
def test_what_needs_doubles_is_given_up(idiom):
    assert not difference(idiom, Integers()).broken
    with pytest.raises((NotWide, TypeError, ValueError)):
        difference(idiom, Wide(()))


def test_wide_numbers_decide_a_hypothesis_in_one_call():
    calls = itertools.count()

    @claim()
    def lemma(x):
        next(calls)
        assume(x + 1 == 1)  # It holds only in floats.
        return equal(x, 0)

    with pytest.raises(UnsatisfiedAssumption):
        WideCaller(lemma, Heartbeat(), UserCode(lemma))(Instance({"x": 1e-20}), None)
    assert next(calls) == 1
