import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from gammaregret.algorithms import PSRL, Task, rollout, watch
from gammaregret.algorithms.running.protocol import task_for
from gammaregret.algorithms.running.splitmix import standard_gamma
from gammaregret.mdps import Episodic, TabularMDP, solve
from tests.reference.following import episodic_mdps, random_mdp
from tests.reference.psrl import LiteralPSRL

LEVEL = 1e-4  # Of each test of a distribution.


def is_uniform(sample):
    return stats.kstest(np.ravel(sample), "uniform").pvalue > LEVEL


@pytest.mark.parametrize("shape", [0.05, 0.5, 0.999, 1, 1.001, 2, 7.5, 1e6])
def test_the_gamma_sampler_has_scipys_distribution(shape):
    stream = np.array([1], np.uint64)
    sample = [standard_gamma(float(shape), stream) for _ in range(50_000)]
    assert is_uniform(stats.gamma(shape).cdf(sample))


@pytest.mark.parametrize("name", [name for name in episodic_mdps(1) if name != "staged"])
def test_it_is_the_literal_form_with_the_same_draws(name):
    mdp = episodic_mdps(3)[name]
    [run] = watch(PSRL(), mdp, 300)
    draws = iter([run.before[0], *run.after[2::3]])

    class SameDraws(LiteralPSRL):
        def draw(self):
            tables = next(draws)
            return tables["transitions"], tables["rewards"]

    literal = SameDraws(task_for(mdp, 300, np.random.default_rng(0)))
    for *step, after in zip(run.states, run.actions, run.rewards, run.next_states, run.after, strict=True):
        assert literal.act(step[0]) == step[1]
        literal.observe(*step)
        for table in ("q", "values", "transitions", "rewards"):
            assert_allclose(after[table], getattr(literal, table), rtol=1e-9)
        assert_array_equal(after["visits"], (literal.moves - 1).sum(axis=2))


def test_its_values_are_those_of_the_mdp_that_it_drew():
    [run] = watch(PSRL(), random_mdp(Episodic(4)), 40)
    for tables in run.before[::4]:
        drawn = TabularMDP(tables["transitions"], tables["rewards"], Episodic(4))
        assert_allclose(tables["values"], solve(drawn).values, rtol=1e-9)


@pytest.mark.parametrize("prior", [1, 0.3, 4])
@pytest.mark.parametrize(("horizon", "runs", "steps"), [(2, 150, 6), (3, 1, 1500)], ids=["early", "late"])
def test_its_draws_follow_the_literal_posterior(horizon, runs, steps, prior):
    """A draw's rank in its posterior is uniform, and independent of all that came before it.

    A row is Dirichlet if each entry's share of what the earlier ones left is an independent beta variable.
    """
    mdp, seen = random_mdp(Episodic(horizon), bernoulli=True), []
    for seed in range(runs):
        literal = LiteralPSRL(task_for(mdp, steps, np.random.default_rng(0)), prior)
        [run] = watch(PSRL(prior), mdp, steps, seed)
        for t, step in enumerate(zip(run.states, run.actions, run.rewards, run.next_states, strict=True)):
            if t % horizon == 0:
                posterior = literal.moves.copy(), literal.successes.copy(), literal.failures.copy()
                seen.append((run.before[t]["transitions"], run.before[t]["rewards"], *posterior))
            literal.observe(*step)
    rows, rewards, moves, successes, failures = map(np.array, zip(*seen, strict=True))
    ranks = [stats.beta.cdf(rewards, successes, failures)] + [
        stats.beta.cdf(rows[..., s] / rows[..., s:].sum(-1), moves[..., s], moves[..., s + 1 :].sum(-1))
        for s in range(2)
    ]
    assert_allclose(rows.sum(axis=-1), 1)
    assert all(is_uniform(rank) for rank in ranks)
    columns = np.stack(ranks, axis=1).reshape(len(seen), -1)
    correlations = np.corrcoef(np.hstack([columns[1:], columns[:-1]]).T)
    assert np.abs(np.triu(correlations, 1)).max() < 5 / np.sqrt(len(seen))


def test_a_small_prior_puts_an_untried_row_near_a_corner():
    with pytest.raises(ValueError, match="prior must be in"):
        PSRL(0.001)
    prior = 0.01
    [run] = watch(PSRL(prior), TabularMDP(np.eye(2)[:, None], [[0], [0]], Episodic(1)), 5000)
    inside = int((abs(run.before["transitions"][:, 1, 0, 0] - 0.5) < 0.4).sum())
    assert stats.binomtest(inside, 5000, 1 - 2 * stats.beta.cdf(0.1, prior, prior)).pvalue > LEVEL


@pytest.mark.parametrize("agent", [PSRL(), LiteralPSRL], ids=["compiled", "literal"])
def test_a_fractional_reward_counts_as_a_coin(agent):
    """After n rewards of 0.3, a draw is Beta(1 + k, 1 + n − k), where k is binomial."""
    rng, plays, draws = np.random.default_rng(0), 6, []
    for _ in range(1500):
        learner = agent(Task(n_states=1, n_actions=1, setting=Episodic(1), steps=plays, rng=rng))
        for _ in range(plays):
            learner.observe(0, 0, 0.3, 0)
        draws.append(learner.q_values(0))
    k = np.arange(plays + 1)
    assert is_uniform(stats.beta.cdf(draws, 1 + k, 1 + plays - k) @ stats.binom.pmf(k, plays, 0.3))


def test_a_seed_settles_the_run():
    mdp = random_mdp(Episodic(3))
    first, again, other = (rollout(PSRL(), mdp, 300, seed, record=True).actions for seed in (0, 0, 1))
    assert first.tolist() == again.tolist() != other.tolist()


def test_it_needs_a_generator():
    with pytest.raises(ValueError, match="PSRL is random"):
        PSRL()(Task(n_states=1, n_actions=1, setting=Episodic(1), steps=1))
