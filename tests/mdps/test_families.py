import pytest

from gammaregret.mdps import two_state
from gammaregret.mdps.families import deterministic


def test_two_state_is_figure_3_1():
    mdp = two_state(gamma=0.75, epsilon=0.125, actions=3, best=1)
    assert mdp.transitions.tolist() == [[[0.75, 0.25], [0.625, 0.375], [0.75, 0.25]], [[0.25, 0.75]] * 3]
    assert mdp.rewards.tolist() == [[0, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"gamma": 1}, "gamma"),
        ({"epsilon": 0.6}, "epsilon"),
        ({"actions": 0}, "actions"),
        ({"best": 2}, "best"),
    ],
)
def test_two_state_names_a_bad_parameter(change, name):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        two_state(**{"gamma": 0.5, "epsilon": 0.1} | change)


def test_deterministic_follows_its_successors():
    mdp = deterministic([[1, 0], [1, 1]], [[0, 0], [0, 1]], 0.5)
    assert mdp.transitions.tolist() == [[[0, 1], [1, 0]], [[0, 1], [0, 1]]]


@pytest.mark.parametrize("successor", [-1, 2, 0.5])
def test_a_successor_that_is_no_state_is_named(successor):
    with pytest.raises(ValueError, match=rf"successors\[1, 0\] is {successor}: the states are 0 to 1"):
        deterministic([[0], [successor]], [[0], [0]], 0.5)
