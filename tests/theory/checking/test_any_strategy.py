"""Every strategy in Hypothesis's documentation, numpy's included, on a true and on a false claim."""

import dataclasses
import datetime
import enum
import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import assume, event, example, note, target
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from gammaregret import Budget, at_least, at_most, check, claim, equal, load_witness
from gammaregret.theory.checking import replay
from gammaregret.theory.checking.instances import internals
from gammaregret.theory.strategies import tabular_mdps

FEW = Budget(instances=60)
DIGITS, UNIT = st.integers(0, 9), st.floats(0, 1)


class Colour(enum.Flag):
    RED, BLUE = 1, 2


class Pair(NamedTuple):
    count: int
    share: float


@dataclasses.dataclass
class Box:
    count: int


@st.composite
def ordered(draw):
    low = draw(DIGITS)
    high = draw(DIGITS)
    assume(low < high)
    return low, high


def size(value):
    return len(value)


def itself(value):
    return value


def depth(tree):
    return 1 + max(map(depth, tree), default=0) if isinstance(tree, list) else 0


# A strategy, a measure of its values, a bound on that measure, and a number that some values exceed.
CASES = {
    "binary": (st.binary(max_size=9), size, 9, 2),
    "booleans": (st.booleans(), int, 1, 0),
    "builds": (st.builds(Box, DIGITS), lambda box: box.count, 9, 4),
    "builds a named tuple": (st.builds(Pair, DIGITS, UNIT), lambda pair: pair.share, 1, 0.5),
    "characters": (st.characters(codec="ascii"), ord, 127, 60),
    "complex_numbers": (st.complex_numbers(max_magnitude=2), abs, 2.001, 1),
    "composite": (ordered(), lambda pair: pair[1] - pair[0], 9, 3),
    "data": (st.data(), lambda data: data.draw(st.integers(0, data.draw(DIGITS))), 9, 3),
    "data of arrays": (st.data(), lambda data: data.draw(hnp.arrays(float, 3, elements=UNIT)).sum(), 3, 1),
    "dates": (st.dates(), lambda date: date.month, 12, 6),
    "datetimes": (st.datetimes(), lambda moment: moment.hour, 23, 6),
    "decimals": (st.decimals(0, 1, places=3), itself, 1, Decimal("0.5")),
    "deferred": (st.deferred(lambda: DIGITS), itself, 9, 4),
    "dictionaries": (st.dictionaries(DIGITS, UNIT), size, 10, 1),
    "emails": (st.emails(), lambda address: address.count("@"), 1, 0),
    "filter": (st.floats(-1, 1).filter(lambda x: x != 0), abs, 1, 0.5),
    "filter of odd numbers": (st.integers(0, 99).filter(lambda n: n % 2), lambda n: 99 - n, 98, 50),
    "fixed_dictionaries": (st.fixed_dictionaries({"a": DIGITS}, optional={"b": DIGITS}), size, 2, 1),
    "flags": (st.sampled_from(Colour), lambda colour: colour.value, 3, 1),
    "flatmap": (DIGITS.flatmap(lambda n: st.lists(UNIT, min_size=n, max_size=n)), size, 9, 4),
    "floats": (st.floats(allow_nan=False), np.tanh, 1, 0.5),
    "floats of 16 bits": (st.floats(0, 1, width=16), itself, 1, 0.5),
    "fractions": (st.fractions(0, 1), itself, 1, 0.5),
    "from_regex": (st.from_regex(r"[ab]{1,5}c", fullmatch=True), size, 6, 3),
    "from_type": (st.from_type(tuple[bool, bool]), sum, 2, 1),
    "frozensets": (st.frozensets(DIGITS), size, 10, 2),
    "functions": (st.functions(like=lambda x: x, returns=DIGITS), lambda f: f(0) - f(0), 9, 0),
    "pure functions": (
        st.functions(like=lambda x: x, returns=DIGITS, pure=True),
        lambda f: f(0) - f(0) + f(1),
        9,
        4,
    ),
    "integers": (st.integers(), lambda n: n % 7, 6, 3),
    "ip_addresses": (st.ip_addresses(), lambda address: address.version, 6, 4),
    "iterables": (st.iterables(DIGITS, max_size=3), sum, 27, 5),
    "just": (st.just(3), itself, 3, 2),
    "lists": (st.lists(DIGITS, unique=True), size, 10, 2),
    "map": (DIGITS.map(str), int, 9, 4),
    "none": (st.none() | DIGITS, lambda n: n or 0, 9, 4),
    "one_of": (st.one_of(st.nothing(), DIGITS, UNIT), itself, 9, 4),
    "permutations": (st.permutations(range(5)), lambda order: order[0], 4, 2),
    "randoms": (st.randoms(use_true_random=False), lambda random: random.random(), 1, 0.5),
    "randoms that shuffle": (st.randoms(), lambda random: random.sample(range(9), 3)[0], 8, 3),
    "true randoms": (st.randoms(use_true_random=True), lambda random: random.random(), 1, 0.5),
    "random_module": (st.random_module(), lambda _: np.random.random(), 1, 0.5),  # noqa: NPY002
    "recursive": (st.recursive(DIGITS, st.lists, max_leaves=5), depth, 200, 1),
    "runner": (st.runner(default=3), itself, 3, 2),
    "sampled_from": (st.sampled_from([1, 2, 3]), itself, 3, 2),
    "sets": (st.sets(DIGITS), size, 10, 2),
    "shared": (st.tuples(*[st.shared(DIGITS, key="n")] * 2), lambda pair: 2 * pair[0] - pair[1], 9, 4),
    "slices": (st.slices(5), lambda part: len(range(5)[part]), 5, 2),
    "text": (st.text(max_size=9), size, 9, 2),
    "timedeltas": (st.timedeltas(), lambda span: span.seconds, 86399, 100),
    "times": (st.times(), lambda time: time.minute, 59, 20),
    "timezones": (
        st.timezones(),
        lambda zone: abs(datetime.datetime(2000, 1, 1, tzinfo=zone).utcoffset().days),
        1,
        0,
    ),
    "timezone_keys": (st.timezone_keys(), size, 99, 3),
    "tuples": (st.tuples(DIGITS, DIGITS), sum, 18, 9),
    "uuids": (st.uuids(), lambda uuid: uuid.int % 4, 3, 1),
    "arrays": (hnp.arrays(float, hnp.array_shapes(), elements=UNIT), np.max, 1, 0.5),
    "unique arrays": (hnp.arrays(np.int8, 5, elements=DIGITS, unique=True), np.sum, 35, 20),
    "arrays of any dtype": (hnp.arrays(hnp.scalar_dtypes(), st.integers(0, 3)), size, 3, 1),
    "arrays of records": (hnp.arrays(hnp.array_dtypes(), st.integers(0, 3)), size, 3, 1),
    "arrays of text": (hnp.arrays(hnp.unicode_string_dtypes(), st.integers(0, 3)), size, 3, 1),
    "arrays of bytes": (hnp.arrays(hnp.byte_string_dtypes(), st.integers(0, 3)), size, 3, 1),
    "from_dtype": (hnp.from_dtype(np.dtype("uint8")), itself, 255, 100),
    "nested_dtypes": (hnp.nested_dtypes(), lambda dtype: len(dtype.names or ()), 5, 0),
    "basic_indices": (hnp.basic_indices((3, 3)), lambda index: np.ones((3, 3))[index].sum(), 9, 1),
    "integer_array_indices": (hnp.integer_array_indices((4,)), lambda at: np.arange(4)[at].max(), 3, 1),
    "broadcastable_shapes": (hnp.broadcastable_shapes((2, 3), max_dims=3), size, 3, 1),
    "mutually_broadcastable_shapes": (
        hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=3),
        lambda shapes: len(shapes.result_shape),
        3,
        1,
    ),
    "valid_tuple_axes": (hnp.valid_tuple_axes(3), size, 3, 1),
}


@pytest.mark.parametrize("name", CASES)
def test_a_true_claim_survives_and_a_false_one_is_refuted(name, tmp_path):
    strategy, measure, true, false = CASES[name]

    def bounded_by(bound):
        return claim(name, over={"x": strategy}, budget=FEW)(lambda x: at_most(measure(x), bound))

    survivor, refuted = (check(bounded_by(bound), witnesses=tmp_path) for bound in (true, false))
    assert (survivor.verdict, refuted.verdict) == ("survived", "refuted"), f"{survivor}\n{refuted}"
    assert replay(bounded_by(false), load_witness(refuted.witness.path)).verdict == "refuted"


def test_a_strategy_with_no_values_is_no_success():
    for strategy in (st.nothing(), DIGITS.filter(lambda n: n > 9)):
        result = check(claim(over={"x": strategy}, budget=FEW)(lambda x: at_most(x, 1)), witnesses=None)
        assert (result.verdict, result.instances) == ("inconclusive", 0)


@pytest.mark.parametrize(
    ("strategy", "measure"),
    [
        (tabular_mdps(18, 4, min_states=18, min_actions=4), lambda mdp: mdp.rewards.max()),
        (hnp.arrays(float, (32, 32), elements=UNIT, fill=st.nothing()), np.max),
    ],
)
@pytest.mark.slow
def test_a_large_instance_is_drawn_whole(strategy, measure):
    def bounded_by(bound):
        return claim(over={"x": strategy}, budget=Budget(instances=5))(lambda x: at_most(measure(x), bound))

    survivor = check(bounded_by(1), witnesses=None)
    assert (survivor.verdict, survivor.instances >= 3) == ("survived", True)
    assert check(bounded_by(0.5), witnesses=None).verdict == "refuted"


def test_an_instance_past_the_limit_is_refused_and_not_skipped(monkeypatch):
    monkeypatch.setattr(internals, "ROOM", 200)

    @claim(over={"xs": st.integers(1, 99).flatmap(lambda n: st.tuples(*[UNIT] * n))})
    def short(xs):
        return at_most(len(xs), 90)

    result = check(short, witnesses=None)
    assert result.verdict == "inconclusive"
    assert re.search(r"an instance takes more than \d+ draws", result.error)


def test_example_and_note_work_above_and_below_the_claim():
    def statement(n):
        note(f"twice is {2 * n}")
        event("called")
        target(float(n))
        return equal(n == 123456, False)

    def copy(n):
        return statement(n)

    over = {"n": st.integers(0, 10**9)}
    for lemma in (example(123456)(claim(over=over)(statement)), claim(over=over)(example(n=123456)(copy))):
        result = check(lemma, witnesses=None)
        assert (result.verdict, result.informative_stored) == ("refuted", 1)
        assert "n = 123456\n  twice is 246912\n" in str(result)


def test_what_data_drew_is_in_the_witness():
    @claim(over={"data": st.data()})
    def late(data):
        return at_least(3, data.draw(DIGITS, label="digit"))

    assert "(digit): 4" in str(check(late, witnesses=None))
