import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.stats import chisquare

from gammaregret.mdps import FAMILIES, bandit, chain, crossing, garnet, riverswim, two_state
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


@pytest.mark.parametrize("name", ["garnet", "chain", "riverswim", "bandit", "crossing", "two_state"])
def test_a_family_needs_only_gamma_and_pays_unit_rewards(name):
    mdp = FAMILIES[name](gamma=0.9)
    assert mdp.gamma == 0.9
    assert 0 <= mdp.rewards.min() < mdp.rewards.max() <= 1


@pytest.mark.parametrize(
    ("family", "size"), [(garnet, "states"), (chain, "states"), (riverswim, "states"), (crossing, "middle")]
)
def test_a_big_family_is_sparse(family, size):
    mdp = family(0.9, **{size: 100_000})
    assert sparse.issparse(mdp.matrix)
    assert 100_000 <= mdp.matrix.nnz <= 3 * mdp.rewards.size


@pytest.mark.parametrize("branching", [1, 3, 5])
def test_a_garnet_branches_as_asked(branching):
    assert (np.count_nonzero(garnet(0.5, 5, 40, branching).transitions, axis=2) == branching).all()


def test_every_set_of_successors_is_as_likely_in_a_garnet():
    reached = garnet(0.5, states=5, actions=1000, branching=3).transitions.reshape(-1, 5) > 0
    _, counts = np.unique(reached, axis=0, return_counts=True)
    assert len(counts) == 10
    assert chisquare(counts).pvalue > 1e-6


def test_the_seed_settles_a_garnet():
    one, same, other = (garnet(0.5, seed=seed) for seed in (1, 1, 2))
    assert one.transitions.tolist() == same.transitions.tolist() != other.transitions.tolist()
    assert one.rewards.tolist() == same.rewards.tolist() != other.rewards.tolist()


def test_chain():
    mdp = chain(0.5, states=3)
    assert mdp.transitions.argmax(axis=2).tolist() == [[0, 1], [0, 2], [1, 2]]
    assert mdp.rewards.tolist() == [[0.25, 0], [0, 0], [0, 1]]
    assert mdp.deterministic


def test_riverswim():
    mdp = riverswim(0.5, states=3)
    assert mdp.transitions[:, 0].tolist() == [[1, 0, 0], [1, 0, 0], [0, 1, 0]]
    assert_allclose(mdp.transitions[:, 1], [[0.4, 0.6, 0], [0.05, 0.6, 0.35], [0, 0.4, 0.6]])
    assert mdp.rewards.tolist() == [[0.005, 0], [0, 0], [0, 1]]


def test_bandit():
    mdp = bandit(0.5, actions=3, mean=0.25, gap=0.5)
    assert mdp.rewards.tolist() == [[0.25, 0.25, 0.75]]
    assert mdp.bernoulli


def test_crossing_is_figure_1_1_rescaled():
    mdp = crossing(0.5, middle=2, stay=0.5, leave=0.25, rich=4)
    assert mdp.transitions.argmax(axis=2).tolist() == [[0, 1], [0, 2], [1, 3], [2, 3]]
    assert_allclose(5 * mdp.rewards - 1, [[0.5, 0.25], [-1, -1], [-1, -1], [4, 4]])


@pytest.mark.parametrize(
    ("family", "name", "value"),
    [
        *[(family, "gamma", 1) for family in FAMILIES.values()],
        (garnet, "states", 2.5),
        (garnet, "branching", 11),
        (garnet, "seed", -1),
        (chain, "states", 1),
        (riverswim, "states", "6"),
        (bandit, "actions", 0),
        (bandit, "mean", np.nan),
        (bandit, "gap", -0.1),
        (bandit, "gap", 0.6),
        (crossing, "middle", 0),
        (crossing, "leave", 2),
        (crossing, "rich", 1),
        (two_state, "epsilon", None),
    ],
)
def test_a_family_names_a_bad_parameter(family, name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        family(**{"gamma": 0.5, name: value})
