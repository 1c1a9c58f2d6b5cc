import pytest
from packaging.requirements import Requirement

from tests.versions import at_its_floor, declared


def test_each_requirement_of_a_user_is_pinned_at_a_version_that_it_allows():
    pins = {text: Requirement(at_its_floor(text)) for text in declared()}
    assert {"numpy", "dask", "gymnasium", "stable-baselines3"} <= {pin.name for pin in pins.values()}
    for text, pin in pins.items():
        (version,) = (clause.version for clause in pin.specifier if clause.operator == "==")
        assert version in Requirement(text).specifier


def test_a_requirement_with_no_floor_is_refused():
    with pytest.raises(ValueError, match="needs one floor"):
        at_its_floor("numpy")


def test_a_user_may_keep_an_old_hypothesis_or_take_any_later_one():
    (allowed,) = (need.specifier for need in map(Requirement, declared()) if need.name == "hypothesis")
    assert all(version in allowed for version in ("6.135.0", "6.178.0", "99"))
