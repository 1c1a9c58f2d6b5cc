import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from gammaregret.algorithms import KernelPlanner, Task, evaluate, train
from gammaregret.algorithms.kernel.world_model import Step, WorldModel
from gammaregret.algorithms.regression.batch import BatchRegression
from gammaregret.mdps import Environment, Gaussian


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


def line():
    task = Task(n_actions=2, gamma=0.9, steps=500, state_dim=1, rng=np.random.default_rng(0))
    return KernelPlanner()(task)


def test_the_regression_is_near_its_closed_form():
    rng, ridge, kernel = np.random.default_rng(0), 0.01, Gaussian(eta=4)
    points, queries = rng.uniform(-1, 1, (200, 2)), rng.uniform(-1, 1, (30, 2))
    targets = np.sin(3 * points).sum(axis=1)
    solved = np.linalg.solve(kernel(points, points) + ridge * np.eye(200), kernel(points, queries))
    variances = 1 - (solved * kernel(points, queries)).sum(axis=0)

    fit = BatchRegression(points, np.full(2, 2.0), ridge)
    columns = fit.columns(queries)
    assert columns.shape[1] < 120
    assert columns @ fit.weights(targets) == pytest.approx(targets @ solved, abs=0.01)
    assert fit.deviations(columns) ** 2 == pytest.approx(variances, abs=ridge / 2)
    assert fit.deviations(fit.columns(np.full((1, 2), 9.0))) == pytest.approx(1)


def test_plans_follow_the_moves_and_stop_at_an_end():
    def step(x, action):
        after = x + (0.1 if action else -0.1)
        state = np.array([x])
        return (
            Step(state, action, 1.0, state, True, 4.0)
            if after > 0.7
            else Step(state, action, 0.5, np.array([after]))
        )

    steps = [step(x, action) for x in np.linspace(-1, 0.8, 150) for action in (0, 1)]
    model = WorldModel(steps, n_actions=2, gamma=0.5, eta=20, ridge=0.01)
    earned, discounts, stops = model.play(np.array([[0.0], [0.72]]), hold=2)
    assert stops[:4, 0] == pytest.approx([-0.4, 0, 0, 0.4], abs=0.01)
    assert (earned[0], discounts[0]) == pytest.approx((0.5 * (1 + 0.5 + 0.25 + 0.125), 0.0625))
    assert (earned[7], discounts[7]) == pytest.approx((1 + 0.5 * 4, 0), abs=0.01)


def test_it_drives_the_car_up_the_mountain():
    car = Environment("MountainCar-v0", rewards=(-1, 0))
    learner = train(KernelPlanner(eta=2, ridge=0.05, hold=6), car, gamma=0.95, steps=1000, seed=1)
    assert evaluate(learner, car, episodes=10).mean() > -132.5


def test_evaluating_changes_nothing_that_follows():
    def actions(peek):
        learner, state, taken = line(), 0.0, []
        for _ in range(60):
            if peek:
                learner.greedy([state])
            taken.append(learner.act([state]))
            after = np.clip(state + 0.2 * taken[-1] - 0.1, -1, 1)
            learner.observe([state], taken[-1], (1 + after) / 2, [after])
            state = after
        return taken, learner.greedy([0.0])

    plain = actions(peek=False)
    assert actions(peek=True) == plain
    assert plain[1] == 1


def test_a_state_that_never_varies_does_no_harm():
    learner = line()
    for _ in range(30):
        action = learner.act([3.0])
        learner.observe([3.0], action, action, [3.0])
    assert learner.greedy([3.0]) == 1


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: KernelPlanner(ridge=0), "ridge must be positive"),
        (lambda: KernelPlanner(gamma=1), "gamma must be"),
        (lambda: line().act([np.nan]), "NaN"),
        (lambda: line().observe([0], 2, 0, [0]), "action must be"),
        (lambda: line().observe_end([0], 0, 2, 0), "rewards in"),
    ],
)
def test_bad_input_is_refused(attempt, words):
    with pytest.raises(ValueError, match=words):
        attempt()
