"""Archives with a table of next states, or with rewards by next state."""

import numpy as np
import pytest
from scipy import sparse

from gammaregret.mdps import Episodic, TabularMDP, read_mdp, solve, write_mdp

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

SPLIT, PAID = [[[0.5, 0.5]], [[0, 1]]], [[[4, -2]], [[0, 0]]]
NEXT = np.array([[0, 1], [1, 0]])
CUBE, PAID_CUBE = np.eye(2)[NEXT], np.arange(8.0).reshape(2, 2, 2)
LOPSIDED = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]]


@pytest.fixture
def read(tmp_path):
    def read(transitions, rewards, setting=0.9, **others):
        arrays = {"transitions": transitions}
        if sparse.issparse(transitions):
            arrays = {"transitions": transitions.data, "indices": transitions.indices}
            arrays["indptr"] = transitions.indptr
        np.savez(path := tmp_path / "mdp.npz", rewards=rewards, **arrays, **others)
        return read_mdp(path, setting)

    return read


@pytest.mark.parametrize(
    ("transitions", "rewards", "values"),
    [
        (SPLIT, PAID, [20 / 11, 0]),
        (sparse.csr_array(np.reshape(SPLIT, (2, 2))), PAID, [20 / 11, 0]),
        (NEXT, [[0, 1], [2, 0]], [19, 20]),
        ([[1.0], [1.0]], [[[7, 1]], [[7, 2]]], [19, 20]),
        ([[0]], [[1]], [10]),
        ([[0, 0]], [[1, 2]], [20]),
        ([[[1], [1]]], [[[1], [2]]], [20]),
    ],
)
def test_other_layouts_have_their_values(read, transitions, rewards, values):
    mdp = read(transitions, rewards)
    assert (solve(mdp).values, mdp.notes) == (pytest.approx(values, abs=1e-9), ())


@pytest.mark.parametrize(
    ("rewards", "state_first", "action_first"),
    [([[0, 0], [1, 1]], [0, 10], [9, 10]), ([[[0, 0], [0, 0]], [[1, 1], [1, 1]]], [0, 10], [10, 10])],
)
def test_an_archive_with_as_many_states_as_actions_must_name_its_order(
    read, rewards, state_first, action_first
):
    with pytest.raises(ValueError, match='order="state-first" or order="pymdptoolbox"'):
        read(LOPSIDED, rewards)
    assert solve(read(LOPSIDED, rewards, order="state-first")).values == pytest.approx(state_first)
    assert solve(read(LOPSIDED, rewards, order="pymdptoolbox")).values == pytest.approx(action_first)


def test_the_order_is_needed_only_where_it_matters(read, tmp_path):
    assert solve(read(CUBE, [[0, 1], [2, 0]])).values == pytest.approx([19, 20])
    assert read(CUBE, PAID_CUBE, order=b"state-first").rewards.tolist() == [[0, 3], [5, 6]]
    assert read(np.eye(3), np.ones((3, 3)), order="state-first").transitions[2, :, 1].tolist() == [0, 0, 1]
    assert solve(read(np.eye(2)[None], [1, 2], order="pymdptoolbox")).values == pytest.approx([10, 20])
    write_mdp(TabularMDP(LOPSIDED, [[0, 0], [1, 1]], 0.9), path := tmp_path / "ours.npz")
    assert solve(read_mdp(path, 0.9)).values == pytest.approx([0, 10])


@pytest.mark.parametrize("order", ["action", 1, ["state-first"] * 2])
def test_an_unknown_order_is_refused(read, order):
    with pytest.raises(ValueError, match=r"its order is|order must be"):
        read(CUBE, NEXT, order=order)


def test_stages_are_told_from_next_states_by_the_shapes(read):
    assert read(SPLIT, PAID, Episodic(2)).rewards.tolist() == [[1], [0]]
    assert read(SPLIT, [[[1], [2]], [[3], [4]]], Episodic(2)).rewards.shape == (2, 2, 1)
    assert read([[[1], [1]]], [[[1], [2]]], Episodic(1)).rewards.tolist() == [[1, 2]]
    assert read([[[1]]], [[[3]]], Episodic(1)).rewards.item() == 3
    assert read([CUBE, CUBE], PAID_CUBE, Episodic(2)).rewards.tolist() == PAID_CUBE.tolist()
    staged = read([CUBE, CUBE], [PAID_CUBE, -PAID_CUBE], Episodic(2), order="state-first")
    assert staged.rewards.tolist() == [[[0, 3], [5, 6]], [[0, -3], [-5, -6]]]


def test_the_stages_that_we_wrote_are_never_taken_for_next_states(tmp_path):
    write_mdp(TabularMDP(CUBE, PAID_CUBE, Episodic(2)), path := tmp_path / "mdp.npz")
    assert read_mdp(path, Episodic(2)).rewards.tolist() == PAID_CUBE.tolist()
    with pytest.raises(ValueError, match="Only an episodic MDP"):
        read_mdp(path, 0.9)


@pytest.mark.parametrize(
    ("transitions", "rewards", "setting", "cause"),
    [
        (CUBE, PAID_CUBE, Episodic(2), "by next state.* or by stage"),
        (NEXT, PAID_CUBE, Episodic(2), "by next state.* or by stage"),
        (np.eye(2)[None], np.ones((1, 2, 2)), 0.9, r"which is \[A, S, S\]"),
        (CUBE, PAID_CUBE, 0.9, r"rewards may be \[S, A, S\] or \[A, S, S\]"),
        (NEXT, PAID_CUBE, 0.9, "rewards may be"),
        (sparse.csr_array(CUBE.reshape(4, 2)), PAID_CUBE, 0.9, "rewards may be"),
        ([LOPSIDED] * 3, NEXT, Episodic(3), "transitions may be"),
        (np.eye(3), np.ones((3, 3)), 0.9, "Markov chain"),
        (NEXT + 1, NEXT, 0.9, r"transitions\[0, 1\] is 2.*from 0 to 1"),
        (NEXT - 1, NEXT, 0.9, "is -1"),
        (NEXT / 2, NEXT, 0.9, "is 0.5"),
        (NEXT, [[1], [2]], 0.9, "S = 2 and A = 1"),
        (SPLIT, [[[4, np.nan]], [[0, 0]]], 0.9, r"rewards\[0, 0, 1\] is NaN"),
        (np.multiply(SPLIT, 2), PAID, 0.9, "sum to 2"),
    ],
)
def test_what_is_in_doubt_or_wrong_is_refused(read, transitions, rewards, setting, cause):
    with pytest.raises(ValueError, match=cause):
        read(transitions, rewards, setting)
