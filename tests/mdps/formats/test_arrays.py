"""The layouts of pymdptoolbox and QuantEcon. S = A here, so a wrong axis is not caught by a shape."""

import numpy as np
import pytest
from scipy import sparse

from gammaregret.mdps import from_pymdptoolbox, from_quantecon, solve

RNG = np.random.default_rng(0)
P, R, PAID = RNG.dirichlet(np.ones(3), (3, 3)), RNG.normal(size=(3, 3)), RNG.normal(size=(3, 3, 3))
FORMS = {
    "array": lambda array: array,
    "lists": lambda array: array.tolist(),
    "sparse": lambda array: [sparse.csr_matrix(matrix) for matrix in array],
    "objects": lambda array: np.array([sparse.coo_matrix(matrix) for matrix in array], dtype=object),
}


@pytest.mark.parametrize("form", FORMS)
def test_pymdptoolbox_puts_the_action_first(form):
    transitions = FORMS[form](P.swapaxes(0, 1))
    per_edge = [(each(PAID.swapaxes(0, 1)), (P * PAID).sum(axis=2)) for each in FORMS.values()]
    for rewards, means in [(R, R), (sparse.csr_array(R), R), (R[:, 0], R[:, [0, 0, 0]]), *per_edge]:
        mdp = from_pymdptoolbox(transitions, rewards, 0.9)
        assert mdp.transitions == pytest.approx(P)
        assert mdp.rewards == pytest.approx(means)
        assert sparse.issparse(mdp.matrix) == (form in ("sparse", "objects"))


def test_quantecon_puts_the_state_first():
    mdp = from_quantecon(R, P, 0.9)
    assert (mdp.transitions.tolist(), mdp.rewards.tolist()) == (P.tolist(), R.tolist())


def test_quantecons_forms_of_a_missing_action_agree():

    rewards, rows = [-1, 10, 5], [[0, 1], [0, 1], [0.5, 0.5]]
    for mdp in (
        from_quantecon([[5, 10], [-np.inf, -1]], [[[0.5, 0.5], [0, 1]], [[np.nan, 7], [0, 1]]], 0.95),
        from_quantecon(rewards, rows, 0.95, [1, 0, 0], [1, 1, 0]),
        from_quantecon(rewards, sparse.lil_matrix(rows), 0.95, [1, 0, 0], [1, 1, 0]),
        from_quantecon([*rewards, -np.inf], [*rows, [9, 9]], 0.95, [1, 0, 0, 1], [1, 1, 0, 0]),
    ):
        solution = solve(mdp)
        assert solution.values == pytest.approx([-60 / 7, -20])
        assert [mdp.action_id(*pair) for pair in enumerate(solution.policy)] == [0, 1]
        assert mdp.available.tolist() == [[True, True], [False, True]]


@pytest.mark.parametrize(
    ("make", "arguments", "cause"),
    [
        (from_pymdptoolbox, (P[:, :2], R[:, :2], 0.9), r"\[A, S, S\]"),
        (from_pymdptoolbox, (P[0], R, 0.9), r"\[A, S, S\]"),
        (from_pymdptoolbox, (P[:2], R[:2], 0.9), r"S = 3 and A = 2, not \[2, 3\]"),
        (from_pymdptoolbox, (P[:2], PAID, 0.9), "shape of transitions"),
        (from_quantecon, (R[:, :2], P[:2], 0.9), r"\[S, A, S\]"),
        (from_quantecon, (P, R, 0.9), r"\[S, A\]"),
        (from_quantecon, (R * np.inf, P, 0.9), "finite"),
        (from_quantecon, (R - np.inf, P, 0.9), "state 0 has no action"),
        (from_quantecon, (R[0], P[0], 0.9), "without s_indices"),
        (from_quantecon, (R[0], P[0], 0.9, [0, 1, 2]), "a_indices must list"),
        (from_quantecon, (R[0], P[0], 0.9, [0, 1, -1], [0, 0, 0]), "s_indices must list"),
        (from_quantecon, (R[0], P[0], 0.9, [0, 1, 3], [0, 0, 0]), "have 3 states"),
        (from_quantecon, (R[0], P[0], 0.9, [0, 1, 1], [0, 0, 0]), "state 1, action 0 is listed twice"),
        (from_quantecon, (R[0], P[0], 0.9, [0, 1, 2], [0, 0, 10**12]), "past the limit"),
    ],
)
def test_another_layout_is_refused_and_not_guessed(make, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        make(*arguments)
