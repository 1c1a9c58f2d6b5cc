import math

import numpy as np
import pytest

from gammaregret import all_of, at_least, at_most, equal


@pytest.mark.parametrize(
    ("comparison", "broken"),
    [
        (at_most(1, 2), False),
        (at_most(2, 1), True),
        (at_least(2, 1), False),
        (at_least(1, 2), True),
        (equal(0.1 + 0.2, 0.3), False),
        (equal(1, 1 + 1e-8), True),
        (equal(1 + 1e-8, 1), True),
        (at_most(1e12 + 1, 1e12), False),
        (at_most(1e12 + 1, 1e12, scale=1), True),
        (at_most(2e-12, 1e-12), False),
        (at_most(2e-12, 1e-12, scale=1e-12), True),
        (at_most(1.05, 1, tolerance=0.1), False),
        (at_most(math.inf, 1), True),
        (at_least(-math.inf, 1), True),
        (at_most(1, -math.inf), True),
        (at_most(math.inf, math.inf), False),
        (at_most([0, 3, 0], 1), True),
    ],
)
def test_a_comparison_is_broken_by_more_than_rounding(comparison, broken):
    assert comparison.broken is broken
    assert not comparison.nan


@pytest.mark.parametrize("compare", [at_most, at_least, equal])
@pytest.mark.parametrize("sides", [(math.nan, 1), (1, math.nan), ([1, math.nan], 1), (1, 1, math.nan)])
def test_nan_never_passes(compare, sides):
    with pytest.raises(AssertionError):
        compare(*sides).require()


def test_a_comparison_has_no_truth_value():
    with pytest.raises(TypeError, match=r"\.require\(\)"):
        assert at_most(2, 1)


def test_require_asserts():
    at_most(1, 2).require()
    with pytest.raises(AssertionError, match="2 > 1"):
        at_most(2, 1).require()


def test_sides_that_are_all_rounding_have_no_tightness():
    assert at_least(1.1e-16, 1e-16, trivial=0).tightness is None
    assert at_most([1e-16, 1], [1e-16, 4]).tightness == 0.25
    assert at_most(1e-16, 2e-16, scale=1e-16).tightness == 0.5


def test_only_informative_entries_have_a_tightness():
    assert at_most([9, 1], [10, 4], trivial=5).tightness == 0.25
    assert at_least(4, 1).tightness == 0.25
    assert at_most(9, 10, trivial=10).tightness is None
    assert at_most(-2, -1).tightness is None
    assert equal(1, 1).tightness is None


@pytest.mark.parametrize(
    "comparison",
    [
        at_most(1, 5, trivial=5),
        at_least(1, 0, trivial=0),
        at_most(1, math.inf),
        at_most([], []),
        all_of(),
        at_most(2, 1).with_probability(0),
        at_most(0.5, 1).in_expectation(between=(0, 1)),
    ],
)
def test_what_holds_for_free_is_not_informative(comparison):
    assert not comparison.informative


def test_a_violation_names_its_first_step():
    values = np.zeros((4, 2))
    values[2:, 1] = 5, 9
    late = at_most(values[::-1][:2], 1, steps=[20, 21], label="late")
    assert str(all_of(late, at_most(values, 1, steps=[10, 11, 12, 13]))) == "step 12, entry [1]: 5 > 1"


def test_an_iterator_is_read_only_to_its_first_broken_part():
    parts = iter([at_most(0, 1), at_most(2, 1), at_most(3, 1)])
    assert all_of(parts).value == 2
    assert next(parts).value == 3


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: at_most([1, 2], [1, 2, 3]), r"value \[2\], bound \[3\]"),
        (lambda: at_most(None, 1), "real numbers"),
        (lambda: at_most(1j, 1), "real numbers"),
        (lambda: at_most(1, 2).with_probability(95), "at most 1"),
        (lambda: at_most(3, 2).in_expectation(between=(0, 1)), "outside"),
        (lambda: at_most([0, 1], 1).in_expectation(between=(0, 1)), "one number"),
        (lambda: all_of(at_most(1, 2).with_probability(0.9)), "once, on the whole"),
    ],
)
def test_misuse_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
