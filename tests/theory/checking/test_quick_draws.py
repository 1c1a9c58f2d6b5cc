from random import Random

import pytest
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from gammaregret import at_most, check, claim
from gammaregret.theory.checking.instances.drawing import Drawer
from gammaregret.theory.checking.instances.engines import source_of
from gammaregret.theory.checking.witnesses.codec import encode
from gammaregret.theory.strategies import kernel_mdps, tabular_mdps


@pytest.mark.parametrize(
    "strategy",
    [
        tabular_mdps(),
        kernel_mdps(),
        st.tuples(st.text(), st.binary(), st.dates(), st.fractions()),
        st.lists(st.integers(), unique=True),
        st.integers(0, 9).filter(lambda n: n % 3 == 0),
        st.integers(0, 9).map(lambda n: assume(n > 6) and n),
        arrays.arrays(float, arrays.array_shapes()),
        st.recursive(st.booleans(), st.lists),
        st.permutations(range(5)),
        st.nothing() | st.floats(allow_subnormal=False),
    ],
)
def test_hypothesis_itself_builds_the_same_instance_from_the_choices(strategy):
    source, random = source_of(st.fixed_dictionaries({"x": strategy})), Random(0)
    drawn = [instance for _ in range(30) if (instance := source.draw(Drawer(random, {}))[0])]
    assert len(drawn) >= 10
    for instance in drawn:
        again = source.rebuild(instance.choices)
        assert repr(again.choices) == repr(instance.choices)
        assert encode(again.arguments, drawn=True) == encode(instance.arguments, drawn=True)


@pytest.mark.parametrize(
    ("over", "instances", "few_draws"),
    [
        (st.integers(0, 9), 10, True),
        (st.tuples(st.booleans(), st.sampled_from("abc")), 6, True),
        (st.integers(0, 2).flatmap(lambda n: st.integers(0, 9 * n)), 19, False),
    ],
)
def test_search_stops_early_only_when_no_instance_is_left(over, instances, few_draws):
    draws = []
    counted = over.map(lambda value: draws.append(value) or value)
    result = check(claim("few", over={"x": counted})(lambda x: at_most(0, 1)), witnesses=None)
    assert (result.instances, len(draws) < 500) == (instances, few_draws)
