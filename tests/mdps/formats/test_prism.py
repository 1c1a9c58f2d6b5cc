"""The .tra and .drn files of PRISM and Storm."""

import itertools

import pytest

from gammaregret._base.errors import InputError
from gammaregret.mdps import read_mdp, solve

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

BODY = "0 0 0 0.25 wait\n0 0 1 3/4 wait\n0 1 1 1 go\n1 0 0 1\n"
PRISM = {
    ".tra": "# Transitions (MDP)\n2 3 4\n" + BODY,
    ".srew": '# Reward structure "r"\n# State rewards\n2 1\n1 5\n',
    ".trew": "2 3 2\n0 0 1 4\n0 1 1 -1\n",
    ".lab": '0="deadlock" 1="init"\n0: 0\n1: 0 1\n',
}
STORM = {
    ".tra": "mdp\n" + BODY,
    ".state.rew": "1 5\n",
    ".trans.rew": "0 0 1 4\n0 1 1 -1\n",
    ".lab": "#DECLARATION\ninit goal\n#END\n0 goal\n1 goal init\n",
}
DRN = """// A comment
@type: MDP
@parameters

@reward_models
gain
@nr_states
2
@nr_choices
3
@model
state 0 [0] "not init here"
\taction wait [3]
\t\t0 : 0.25
\t\t1 : 3/4
\taction go [-1]
\t\t1 : 1
state 1 [5] init
//[x=1]
\taction __NOLABEL__
\t\t0 : 1
"""
POMDP = "2 3 4 2\n- - 1 - 0\n0 0 0 0.25 1 wait\n0 0 1 0.75 0 wait\n0 1 1 1 0 go\n1 0 0 1 1\n"


@pytest.fixture
def read(tmp_path):
    def read(files):
        for rest, text in files.items():
            (tmp_path / f"model{rest}").write_bytes(text.encode())
        return read_mdp(tmp_path / f"model{next(iter(files))}", gamma=0.9)

    return read


def drn(old="", new=""):
    assert old in DRN
    return {".drn": DRN.replace(old, new)}


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (PRISM, ""),
        (STORM, ""),
        ({rest.upper(): "\ufeff" + text.replace("\n", " \r\n\r\n") for rest, text in PRISM.items()}, ""),
        (PRISM | {".tra": "2 3 4\n0 0.25:0 0.75:1 wait\n0 1:1 go\n1 1:0\n"}, ""),
        (PRISM | {".tra": POMDP, ".lab": ""}, "underlying MDP"),
        (PRISM | {"2.srew": "2 0"}, "'model.srew', 'model.trew': 'model2.srew' went unread"),
        (PRISM | {"2.srew": "2 0", "2.tra": ""}, ""),
        (
            {
                rest.replace(".state", ".a.state").replace(".trans", ".a.trans"): t
                for rest, t in STORM.items()
            },
            "those of 'model.a.state.rew', 'model.a.trans.rew'",
        ),
        (drn(), ""),
        (drn("\t", "  "), ""),
        ({".drn": DRN.replace("3/4", "$0").replace("@rew", "@placeholders\n$0 : (3)/(4)\n@rew")}, ""),
        ({".drn": DRN.replace("MDP", "POMDP").replace("1 [5]", "1 {7} [5]")}, "underlying MDP"),
        ({".drn": DRN.replace("gain", "gain time").replace("]", ", 9]")}, "'gain' was used, and not 'time'"),
        (
            {".drn": DRN.replace("gain", "time  ").replace("]", ", 9]")},
            "and not '(unnamed)'",
        ),
        ({".drn": DRN.replace("gain", "time").replace("]", ", 9]")}, "and not '(unnamed)'"),
        (
            {".drn": DRN.replace("gain", " time ").replace("]", ", 9]")},
            "'(unnamed)' was used",
        ),
        (drn("gain", " "), ""),
    ],
)
def test_each_dialect_gives_the_same_mdp(read, files, note):
    mdp = read(files)
    assert mdp.transitions.tolist() == [[[0.25, 0.75], [0, 1]], [[1, 0], [1, 0]]]
    assert mdp.rewards.tolist() == [[3, -1], [5, 5]]
    assert (mdp.start, mdp.extras["action_ids"]) == (1, [["wait", "go"], [0, None]])
    assert [note in line for line in mdp.notes] == [True] * bool(note)


@pytest.mark.parametrize(
    "files",
    [
        {".tra": "2 2\n0 0 .5 tick\n0 1 5e-1\n", ".srew": "2 1\n1 2", ".trew": "2 1\n0 1 6"},
        {".tra": "2 2\n0 .5:0 .5:1\n1\n", ".srew": "2 1\n1 2", ".trew": "2 1\n0 6:1"},
        {".tra": "DTMC\n0 1 0.5\n0 0 0.5\n", ".srew": "1 2", ".tra.rew": "0 1 6"},
        {".drn": "@type: DTMC\n@nr_states\n2\n@model\nstate 0 [3]\n0 : 0.5\n1 : 0.5\nstate 1 [2]"},
    ],
)
def test_a_chain_has_one_action_and_a_deadlock_keeps_its_reward(read, files):
    mdp = read(files)
    assert (mdp.transitions.tolist(), mdp.rewards.tolist()) == ([[[0.5, 0.5]], [[0, 1]]], [[3], [2]])
    assert mdp.notes == ("states with no transitions were given a loop: 1",)


@pytest.mark.parametrize("own", ["", "1", "2", ".time"])
@pytest.mark.parametrize("theirs", ["", "1", "12", ".cost"])
@pytest.mark.parametrize("other", [".large", "7", "0", "_b"])
def test_a_model_takes_no_rewards_of_another_in_its_folder(tmp_path, own, theirs, other):
    for stem, name, reward in ("queue", own, 1), ("queue" + other, theirs, 7):
        (tmp_path / f"{stem}.tra").write_text("1 1 1\n0 0 0 1")
        (tmp_path / f"{stem}{name}.srew").write_text(f"1 1\n0 {reward}")
    for stem, value in ("queue", 2), ("queue" + other, 14):
        mdp = read_mdp(tmp_path / f"{stem}.tra", gamma=0.5)
        assert solve(mdp).values == pytest.approx([value])
        assert "unread" not in "".join(mdp.notes)


def test_a_numbered_reward_model_goes_before_a_named_one(read):
    assert read({".tra": "mdp\n0 0 0 1", "1.srew": "0 1", ".large1.srew": "0 7"}).rewards.item() == 1


def test_two_spellings_of_an_accent_are_one_label_and_one_stem(tmp_path):
    (tmp_path / "é.tra").write_text("mdp\n0 0 0 0.9 é\n0 0 0 0.1 e\u0301", encoding="utf-8")
    (tmp_path / "e\u0301.srew").write_text("0 3")
    mdp = read_mdp(tmp_path / "é.tra", gamma=0.9)
    assert (mdp.action_id(0, 0), mdp.rewards.item()) == ("é", 3)


def test_what_was_assumed_is_noted(read):
    mdp = read({".tra": "mdp\n0 0 1 0.999999 a\n0 1 1 1 a\n1 0 0 1\n", ".lab": "0 init\n1 init"})
    assert [mdp.action_id(0, choice) for choice in (0, 1)] == ["a#0", "a#1"]
    for note, words in zip(mdp.notes, ["every reward is 0", "any of 2 states", "rescaled"], strict=True):
        assert words in note


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({".tra": ""}, "line 1: a .tra file must open with"),
        ({".tra": BODY}, "line 1: a .tra file must open with"),
        ({".tra": "mdp"}, "line 1: no transitions"),
        ({".tra": "2 3 5\n" + BODY}, "line 1: the header promises 5 transitions, and 4 follow"),
        ({".tra": "2 4 4\n" + BODY}, "line 1: the header promises 4 choices, and 3 follow"),
        ({".tra": "1 3 4\n" + BODY}, "line 3: '1' is no state"),
        ({".tra": "2 3 4\n" + BODY[:-3]}, "line 5: '1 0 0' is not of the form"),
        ({".tra": "dtmc\n0 0 0 1"}, "line 2: '1' is one number too many"),
        ({".tra": "mdp\n0 0 0 0.5 a\n0 0 1 0.5 b"}, "line 3: 'b' is a second label"),
        ({".tra": "mdp\n" + BODY + "0 1 1 1"}, "line 4: the probabilities of state 0, choice 1 sum to 2"),
        ({".tra": "# Transitions (CTMC)\n1 1\n0 0 1"}, "line 1: .*CTMC"),
        ({".tra": "ctmc\n0 0 1"}, "line 1: .*CTMC"),
        ({".tra": "1 1\n0 0 200"}, "line 2: .*CTMC"),
        ({".tra": "ma\n0 !\n* 0 1"}, "line 1: .*Markov automaton"),
        ({".tra": "1:2 1 1\n0:0 0 0 1"}, "line 1: .*game"),
        ({".tra": "1 1 1\n0 0 0 [0.9,1]"}, "line 2: .*interval"),
        ({".tra": "1 1 1\n0 0 0 1-p"}, "line 2: .*parametric"),
        ({".tra": "1 1 1\n0 0 0 1/0"}, "line 2: .*not a finite number"),
        ({".tra": f"{10**12} 1 1"}, "line 1: .*states are past the limit"),
        ({".tra": f"mdp\n0 0 {10**12} 1"}, "line 2: .*states are past the limit"),
        ({".tra": f"mdp\n0 {10**12} 0 1"}, "pairs are past the limit"),
        ({".tra": "mdp\n0 0 999999 1"}, "states with no transitions are past the limit"),
        (PRISM | {".srew": "3 1\n1 5"}, "model.srew, line 1: to fit the .tra file"),
        (PRISM | {".srew": "2 2\n1 5"}, "model.srew, line 1: the header promises 2 rewards"),
        (PRISM | {".trew": "2 3 1"}, "model.trew, line 1: the header promises 1 rewards"),
        (STORM | {".state.rew": "1 5\n1 6"}, "state.rew, line 2: state 1 already has"),
        (STORM | {".trans.rew": "0 1 0 1"}, "trans.rew, line 1: .*from 0 to 0 by choice 1, .*does not have"),
        (STORM | {".trans.rew": "0 7 1 1"}, "trans.rew, line 1: .*does not have"),
        (STORM | {".trans.rew": "0 1 1 1\n0 1 1 2"}, "trans.rew, line 1: .*another one"),
        (STORM | {".lab": "2 init"}, "model.lab, line 1: '2' is no state"),
        (drn("MDP", "CTMC"), "line 2: .*CTMC"),
        (drn("MDP", "Markov Automaton"), "line 2: .*Markov automaton"),
        (drn("@parameters\n", "@parameters\np q"), "line 4: .*parametric"),
        (drn("@parameters", "@value_type: double-interval"), "line 3: .*interval"),
        (drn("0.25", "[0.2, 0.3]"), "line 14: .*interval"),
        (drn("\n2\n", f"\n{10**12}\n"), "line 8: .*states are past the limit"),
        (drn("\n2\n", "\n3\n"), "line 8: the header promises 3 states, and 2 follow"),
        (drn("\n3\n", "\n4\n"), "line 10: the header promises 4 choices"),
        (drn("\t\t0 : 1\n"), "line 20: no transition"),
        (drn("state 1", "state 0"), "line 18: state 1 must come next"),
        (drn("[5]", "[5"), "line 18: .*neither rewards"),
        (drn("[5]", "[5,5]"), "line 18: it has 2 rewards, for 1"),
        (drn("3/4", "0.5"), "line 14: .*sum to 0.75"),
        ({".drn": DRN[:40]}, "line 5: .*no section"),
    ],
    ids=itertools.count(),
)
def test_a_mistake_is_named_with_its_file_and_line(read, files, cause):
    with pytest.raises(InputError, match=rf"\A\S*model\.(tra|drn)[,:] .*{cause}.*\Z"):
        read(files)
