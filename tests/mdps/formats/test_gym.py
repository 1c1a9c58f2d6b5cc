"""Gymnasium environments: their ids, their wrappers, and steps that do not follow the table."""

import inspect
import itertools
import random
import sys
import threading

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.spaces import Box, Discrete

from gammaregret.mdps import AverageReward, Episodic, read_mdp, solve
from gammaregret.mdps.formats.gym.ids import id_and_options

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

PLAIN = [0.9, 1, 0, 0]


def lake(**options):
    return gymnasium.make("FrozenLake-v1", **{"desc": ["SF", "HG"], "is_slippery": False} | options)


def outcome(env, gamma=0.9):
    mdp = read_mdp(env, gamma)
    return pytest.approx(solve(mdp).values.tolist(), abs=1e-9), " ".join(mdp.notes)


class Listed(gymnasium.Env):
    """Takes the first entry of its table."""

    def __init__(self, table, states, actions, first=None):
        self.P, self.observation_space, self.action_space = table, states, actions
        self.first = int(states.start) if first is None else first

    def reset(self, *, seed=None, options=None):
        self.state = self.first
        return self.state, {}

    def step(self, action):
        _, self.state, reward, ended = self.P[self.state][action][0]
        return self.state, reward, ended, False, {}


def one_state():
    return Listed({0: {0: [(1, 0, 1, False)]}}, Discrete(1), Discrete(1))


def rewarding(function):
    return lambda env: type("Mine", (gymnasium.RewardWrapper,), {"reward": function})(env)


def stepping(function):
    def step(self, action):
        return function(*self.env.step(action))

    return lambda env: type("Mine", (gymnasium.Wrapper,), {"step": step})(env)


def counting(self, reward):
    self.calls = getattr(self, "calls", 0) + 1
    return reward / self.calls


def affine(env):
    return wrappers.TransformReward(env, lambda reward: 10 * reward - 1)


APPLIED = {
    "affine": (affine, [7.1, 9, 0, 0]),
    "clipped after": (lambda env: wrappers.ClipReward(affine(env), 0, 2), [1.8, 2, 0, 0]),
    "clipped before": (lambda env: affine(wrappers.ClipReward(env, 0, 0.5)), [2.6, 4, 0, 0]),
    "a subclass": (rewarding(lambda self, reward: 2 * reward), [1.8, 2, 0, 0]),
    "by position": (rewarding(lambda self, reward: reward + 5 * (self.unwrapped.s == 2)), [5, 4.5, 0, 0]),
    "left and down": (lambda env: wrappers.TransformAction(env, lambda a: a, Discrete(2)), [0, 1, 0, 0]),
    "relabelled": (lambda env: wrappers.TransformObservation(env, lambda s: 3 - s, Discrete(4)), PLAIN),
    "one-hot": (wrappers.FlattenObservation, PLAIN),
    "statistics": (lambda env: wrappers.PassiveEnvChecker(wrappers.RecordEpisodeStatistics(env)), PLAIN),
    "idle": (gymnasium.Wrapper, PLAIN),
}


@pytest.mark.parametrize("name", APPLIED)
def test_a_wrapper_that_fits_the_table_is_applied_without_remark(name):
    wrap, values = APPLIED[name]
    assert outcome(wrap(lake())) == (values, "")


def test_a_reward_is_transformed_before_it_is_averaged():
    env = wrappers.TransformReward(lake(is_slippery=True), lambda reward: (3 * reward) ** 2)
    assert outcome(env) == ([9 * 5 / 8, 9 * 5 / 6, 0, 0], "")


def test_a_loop_that_is_no_end_pays_the_transformed_zero():
    table = {0: {0: [(1, 1, 0, False)], 1: [(1, 1, -2, True)]}, 1: dict.fromkeys((0, 1), ((1, 1, 0, False),))}
    assert outcome(affine(Listed(table, Discrete(2), Discrete(2)))) == ([-10, -10, 0], "")


def test_mapped_actions_have_the_wrappers_ids():
    mdp = read_mdp(wrappers.TransformAction(lake(), {7: 2, 8: 1}.get, Discrete(2, start=7)), 0.9)
    assert [mdp.action_id(state, solve(mdp).policy[state]) for state in (0, 1)] == [7, 8]


REFUSED = [
    ("NormalizeReward", wrappers.NormalizeReward),
    ("StickyAction", lambda env: wrappers.StickyAction(env, 0.25)),
    (
        "MaxAndSkipObservation",
        lambda _: wrappers.MaxAndSkipObservation(wrappers.FlattenObservation(lake(desc=["SFG"])), 2),
    ),
    ("Mine", rewarding(counting)),
    ("Mine", rewarding(lambda self, reward: reward + self.np_random.normal())),
    ("Mine", rewarding(lambda self, reward: 1 / reward)),
    ("Mine", rewarding(lambda self, reward: np.nan)),
    ("Mine", stepping(lambda seen, reward, *rest: (seen, reward - 1, *rest))),
    ("Mine", stepping(lambda seen, reward, ended, *rest: (seen, reward, False, *rest))),
    ("TransformAction", lambda env: wrappers.TransformAction(env, lambda a: a + 1, Discrete(4))),
    ("TransformAction", lambda env: wrappers.TransformAction(env, round, Box(0, 3))),
]


@pytest.mark.parametrize(("name", "wrap"), REFUSED)
def test_a_wrapper_that_does_not_fit_is_refused_by_name(name, wrap):
    with pytest.raises(ValueError, match=rf"\A.*the wrapper {name} .*env\.unwrapped\Z"):
        read_mdp(wrappers.RecordEpisodeStatistics(wrap(lake())), 0.9)


NOTED = [
    ("Mine has its own step", stepping(lambda *result: result)),
    ("Mine has a memory", rewarding(lambda self, reward: reward + (counting(self, 1) < 1e-9))),
    ("Mine has a memory", rewarding(lambda self, reward: reward + (random.random() < 1e-9))),
    ("may hide the state", lambda env: wrappers.TransformObservation(env, lambda s: s // 2, Discrete(2))),
    ("DelayObservation", lambda env: wrappers.DelayObservation(env, 1)),
    ("Autoreset", wrappers.Autoreset),
]


@pytest.mark.parametrize(("words", "wrap"), NOTED)
def test_a_wrapper_that_may_matter_is_named(words, wrap):
    values, notes = outcome(wrap(lake()))
    assert values == PLAIN
    assert words in notes


def test_reading_leaves_the_environment_and_the_generators_alone():
    calls, rng = [], np.random.default_rng(0)

    def pay(reward):
        calls.append((rng.random(), random.random(), np.random.random()))  # noqa: NPY002
        return reward

    def snapshot():
        generators = random.getstate(), np.random.get_state()[1:3], rng.bit_generator.state  # noqa: NPY002
        own = env.unwrapped.s, env.np_random.bit_generator.state, env.episode_lengths, len(calls)
        return repr((generators, own, sorted(vars(env.unwrapped))))

    env = wrappers.RecordEpisodeStatistics(wrappers.TransformReward(lake(), pay))
    env.reset(seed=1)
    env.step(2)
    before = snapshot()
    read_mdp(env, 0.9)
    assert snapshot() == before


def test_what_cannot_be_copied_is_not_run():
    class Locked(gymnasium.Wrapper):
        def step(self, action):
            with self.lock:
                return self.env.step(action)

    (env := Locked(lake())).lock = threading.Lock()
    assert "Locked could not be compared" in outcome(env)[1]


def test_a_time_limit_is_no_end():
    env = wrappers.TimeLimit(one_state(), 5)
    assert outcome(env)[0] == [10]
    assert read_mdp(env, Episodic(5)).notes == ()


@pytest.mark.parametrize("setting", [0.9, AverageReward(), Episodic(2), Episodic(200)], ids=str)
def test_a_time_limit_that_was_asked_for_is_said_to_play_no_part(setting):
    typed = "gym:FrozenLake-v1:desc=SF/HG,is_slippery=false,max_episode_steps="
    for source, limit in (typed + "1", 1), (typed + "100", 100), (lake(max_episode_steps=3), 3):
        (note,) = read_mdp(source, setting).notes
        assert f"max_episode_steps={limit}, plays no part" in note
    assert bool(read_mdp(lake(), setting).notes) == (setting == Episodic(200))


def test_a_random_start_matters_only_to_episodes():
    env = lake(desc=["FS", "SG"])
    assert read_mdp(env, 0.9).notes == ()
    assert "always starts in state 1" in read_mdp(env, Episodic(3)).notes[0]


class Generous(FrozenLakeEnv):
    def step(self, action):
        seen, reward, *rest = super().step(action)
        return seen, 2 * reward, *rest


class Surefooted(FrozenLakeEnv):
    def step(self, action):
        _, self.s, reward, ended = self.P[self.s][action][len(self.P[self.s][action]) // 2]
        return self.s, reward, ended, False, {}


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Generous(map_name="8x8", is_slippery=False), "state 63, paid 2"),
        (lambda: Surefooted(desc=["SF", "HG"]), "though its probability is"),
    ],
)
def test_a_step_that_leaves_its_table_is_refused(make, words):
    with pytest.raises(ValueError, match=rf"the step of \w+ does not follow its table P .*{words}"):
        read_mdp(make(), 0.9)


def test_a_wrapper_may_have_its_own_table():
    env = stepping(lambda seen, reward, *rest: (seen, 3 * reward, *rest))(one_state())
    env.P = {0: {0: [(1, 0, 3, False)]}}
    assert outcome(env) == ([30], "the table P is that of the wrapper Mine, not of what it wraps")
    passing = affine(lake())
    passing.P = passing.unwrapped.P
    assert outcome(passing) == ([7.1, 9, 0, 0], "")


def test_a_vector_of_environments_is_refused():
    with pytest.raises(ValueError, match="vector of environments"):
        read_mdp(gymnasium.vector.SyncVectorEnv([lake, lake]), 0.9)


def test_actions_need_not_start_at_zero():
    table = {0: {action: [(1, 0, action == -1, False)] for action in (1, 0, -1)}}
    mdp = read_mdp(env := Listed(table, Discrete(1), Discrete(3, start=-1)), 0.9)
    assert outcome(env) == ([10], "")
    assert mdp.action_id(0, solve(mdp).policy[0]) == -1


def test_states_keep_their_ids_and_the_start_is_where_reset_leads():
    table = {5: {0: [(1, 5, 1, False)]}, 6: {0: [(1, 5, 0, False)]}}
    mdp = read_mdp(env := Listed(table, Discrete(2, start=5), Discrete(1), first=6), 0.9)
    assert outcome(env) == ([10, 9], "")
    assert (mdp.state_ids, mdp.start) == ((5, 6), 1)


def test_a_table_may_count_from_zero_though_its_spaces_do_not():
    env = gymnasium.Env()
    env.observation_space, env.action_space = Discrete(2, start=1), Discrete(1, start=4)
    env.P = [[[(1, 1, 0, False)]], [[(1, 1, 1, False)]]]
    mdp = read_mdp(env, 0.9)
    assert outcome(env) == ([9, 10], "")
    assert (mdp.state_ids, mdp.action_id(0, 0)) == ((1, 2), 4)


@pytest.mark.parametrize("entries", [[], [(1, 7, 0, False)], [(1, 0, "x", False)], [(1, 0, 0)], None])
def test_a_damaged_table_is_refused(entries):
    with pytest.raises(ValueError, match=r"P\[s\]\[a\] must list|every next state"):
        read_mdp(Listed({0: {0: entries}}, Discrete(1), Discrete(1)), 0.9)


def test_an_id_may_name_a_module_which_may_add_wrappers(tmp_path, monkeypatch):
    (tmp_path / "my_lakes.py").write_text(
        "import gymnasium\n"
        "gymnasium.register('mine/Lake-v0', 'gymnasium.envs.toy_text:FrozenLakeEnv', additional_wrappers=("
        "gymnasium.wrappers.ClipReward.wrapper_spec(min_reward=0, max_reward=0.5),))\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    try:
        assert outcome("gym:my_lakes:mine/Lake-v0:desc=SF/HG,is_slippery=false") == ([0.45, 0.5, 0, 0], "")
    finally:
        del sys.modules["my_lakes"], gymnasium.registry["mine/Lake-v0"]
    assert read_mdp("gym:gymnasium.envs:FrozenLake-v1", 0.9).n_states == 16


@pytest.mark.skipif(
    "reward_schedule" not in inspect.signature(FrozenLakeEnv).parameters,
    reason="this Gymnasium has no reward schedule",
)
def test_a_tuple_is_an_option():
    source = "gym:FrozenLake-v1:desc=SF/HG,is_slippery=false,reward_schedule=(10,-5,-1)"
    assert outcome(source) == ([8, 10, 0, 0], "")


OPTIONS = {"-3": -3, "-.5": -0.5, "None": None, "TRUE": True, "8x8": "8x8", "o'clock": "o'clock", "'1'": "1"}
OPTIONS |= {'"a,b=c:d"': "a,b=c:d", "(1, -2,)": (1, -2), "[[1,2],[false,up]]": [[1, 2], [False, "up"]]}


def test_options_keep_their_types_in_any_company():
    for (one, first), (other, second) in itertools.product(OPTIONS.items(), repeat=2):
        found = id_and_options(f"a.b:ns/E-v0:x={one}, y = {other},")
        assert repr(found) == repr(("a.b:ns/E-v0", {"x": first, "y": second}))


@pytest.mark.parametrize("desc", ["SF/HG", "'SF/HG'", '["SF","HG"]', "[SF,HG]"])
def test_a_map_is_its_rows(desc):
    assert id_and_options(f"E-v0:desc={desc}") == ("E-v0", {"desc": ["SF", "HG"]})


@pytest.mark.parametrize(
    "options",
    ["x=(1,2", "x=[print(1)]", "x=(1+1)", "x=1,2", "x", "x=1,x=2", "is_on='false'", "x=" + "[" * 999],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(ValueError, match=r"\A(x|is_on) .*\Z"):
        id_and_options(f"E-v0:{options}")
