"""Sources other than edge lists, and files that we write."""

import inspect
import io
import json
import subprocess
import sys
import zipfile

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import TaxiEnv
from scipy import sparse

from gammaregret.mdps import ReadingWarning, TabularMDP, bandit, chain, garnet, read_mdp, solve, write_mdp
from gammaregret.theory.checking.witnesses.codec import decode, encode

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

LOOPS = np.eye(2)[:, None]
NAMES = ["=1+1", "+a", "-a", "@a", "#a", "'=a", "'a", "'5", '"a"', 'a, "b"', "a;=1", "01", "1.0", "1E+12"]
NAMES += ["1,000", "1/2", "NA", "TRUE", "MAR1", "été", 1, 1000, -1, 10**30]


def newest(name):
    return f"gym:{name}-v{gymnasium.envs.registration.find_highest_version(None, name)}"


def named(ids):
    return TabularMDP(np.eye(len(ids))[:, None], np.arange(len(ids))[:, None], 0.9, state_ids=ids)


def whole(mdp):
    return mdp.transitions.tolist(), mdp.rewards.tolist(), mdp.extras


@pytest.mark.parametrize(
    ("source", "states", "state", "value"),
    [
        ("gym:FrozenLake-v1", 16, 0, 0.5420259320),
        ("gym:FrozenLake8x8-v1", 64, 0, 0.4146403618),
        ("gym:FrozenLake-v1:map_name=8x8", 64, 0, 0.4146403618),
        ("gym:FrozenLake-v1:is_slippery=false", 16, 0, 0.99**5),
        (newest("CliffWalking"), 49, 36, -12.2478977001),
        (newest("Taxi"), 501, 314, 4.2494975323),
    ],
)
def test_toy_text_values(source, states, state, value):
    mdp = read_mdp(source, gamma=0.99)
    assert solve(mdp).values[state] == pytest.approx(value, abs=1e-9)
    assert (mdp.n_states, mdp.state_ids[state], mdp.notes) == (states, state, ())


def test_the_end_state_comes_last_and_the_start_is_the_environments():
    mdp = read_mdp(newest("CliffWalking"), gamma=0.9)
    assert (mdp.state_ids[-1], mdp.action_id(48, 0), mdp.start) == ("end", None, 36)


def test_every_entry_of_a_slippery_action_counts():
    for source in gymnasium.make("FrozenLake-v1", desc=["SF", "HG"]), "gym:FrozenLake-v1:desc=SF/HG":
        assert solve(read_mdp(source, gamma=0.9)).values == pytest.approx([5 / 8, 5 / 6, 0, 0], abs=1e-9)


def test_a_family_is_named_with_its_options_unless_a_file_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert whole(read_mdp("chain:states=4", gamma=0.9)) == whole(chain(0.9, states=4))
    (tmp_path / "chain").write_text("idstatefrom,idaction,idstateto,probability,reward\n0,0,0,1,1\n")
    assert read_mdp("chain", gamma=0.9).n_states == 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("absent.csv", "absent.csv: there is no such file"),
        ("C:\\mdps\\absent", "there is no such file"),
        (".", "not an ordinary file"),
        ("", "no file or family"),
        (None, "must be a path"),
        ("chian", "did you mean 'chain'"),
        ("chain:states=2.5", "states must be an integer"),
        ("chain:states=1e12", "states are past the limit"),
        ("crossing:middle=1e12", "states are past the limit"),
        ("bandit:actions=1e12", "pairs are past the limit"),
        ("garnet:states=1e6,branching=1000", "edges are past the limit"),
        ("FrozenLake-v1", "did you mean gym:FrozenLake-v1"),
        ("gym:FrozenLak-v1", "cannot make"),
        ("gym:FrozenLake-v1:map_name=9x9", "9x9"),
        ("gym:FrozenLake-v1:is_slippery=no", "true or false"),
        ("gym:Blackjack-v1", "no table P"),
        pytest.param(
            newest("Taxi") + ":fickle_passenger=true",
            "no table P",
            marks=pytest.mark.skipif(
                "fickle_passenger" not in inspect.signature(TaxiEnv).parameters,
                reason="this Gymnasium has no fickle passenger",
            ),
        ),
    ],
)
def test_a_bad_source_gets_one_line(source, cause):
    with pytest.raises(ValueError, match=rf"\A.*{cause}.*\Z"):
        read_mdp(source, gamma=0.9)


def test_only_an_edge_list_has_outcomes():
    with pytest.raises(ValueError, match="no outcome 0"):
        read_mdp("chain", gamma=0.9, outcome=0)


MDPS = {
    "sparse": lambda: garnet(0.9, states=12, branching=5),
    "coins": lambda: bandit(0.9),
    "cliff": lambda: read_mdp(newest("CliffWalking"), gamma=0.9),
    "ragged": lambda: TabularMDP(
        np.tile([1, 0, 0], (3, 2, 1)),
        [[1e300, -1e-300], [0.1, 0], [0, 0]],
        0.9,
        available=[[True, True], [True, False], [False, False]],
        state_ids=[10**30, "b", "unreached"],
        action_ids=[["=x", "y"], ["z", None], [None, None]],
        start=1,
    ),
}


@pytest.mark.parametrize("suffix", [".csv", ".npz", ".NPZ"])
@pytest.mark.parametrize("name", MDPS)
def test_a_round_trip_loses_nothing(tmp_path, name, suffix):
    mdp, path = MDPS[name](), tmp_path / f"mdp{suffix}"
    write_mdp(mdp, path)
    assert whole(read_mdp(path, gamma=0.9)) == whole(mdp)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", MDPS)
def test_a_witness_keeps_ids_actions_and_start(name):
    mdp = MDPS[name]()
    assert whole(decode(json.loads(json.dumps(encode(mdp))))) == whole(mdp)


def test_names_come_back_and_stay_text_in_a_spreadsheet(tmp_path):
    write_mdp(named(NAMES), path := tmp_path / "mdp.csv")
    mdp = read_mdp(path, gamma=0.9)
    assert dict(zip(mdp.state_ids, mdp.rewards.ravel(), strict=True)) == {n: i for i, n in enumerate(NAMES)}
    text = path.read_text(encoding="utf-8")
    assert text.startswith("\ufeff")
    assert all(f'\n"\'{name}",' in text for name in ["=1+1", "+a", "-a", "@a", "01", "1/2", "MAR1", 10**30])


def test_an_edge_list_keeps_a_start_that_is_not_first_in_order_of_id(tmp_path):
    write_mdp(named(["worn", "sound"]), path := tmp_path / "mdp.csv")
    mdp = read_mdp(path, gamma=0.9)
    assert mdp.state_ids[mdp.start] == "worn"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "mdp.csv").write_text("old")
    with pytest.raises(ValueError, match="cannot hold the id ' a'"):
        write_mdp(named([" a"]), path)
    with pytest.raises(ValueError, match="two spellings"):
        write_mdp(named(["é", "e\u0301"]), path)
    with pytest.raises(ValueError, match=r"must end in \.csv or \.npz"):
        write_mdp(chain(0.9), tmp_path / "mdp.json")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_archive_of_ones_own_says_what_was_rescaled_or_ignored(tmp_path):
    np.savez(tmp_path / "mdp.npz", transitions=LOOPS * (1 - 1e-7), rewards=[[1], [-2]], discount=0.5)
    with pytest.warns(ReadingWarning, match="ignored: 'discount'|2 rows .* rescaled") as caught:
        mdp = read_mdp(tmp_path / "mdp.npz", gamma=0.9)
    assert len(caught) == 2
    assert solve(mdp).values == pytest.approx([10, -20])


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"transitions": np.eye(2)[None]}, r"\[S, A, S\], not \[1, 2, 2\].*pymdptoolbox"),
        ({"transitions": np.array([sparse.eye(2)])}, "real numbers, not object"),
        ({"transitions": 1.0}, "shape"),
        ({"transitions": LOOPS * np.nan}, "NaN"),
        ({"rewards": [1, 2]}, r"\[S, A\]"),
        ({"transitions": [1, 1], "indices": [0, 7], "indptr": [0, 1, 2]}, "< 2"),
        ({"transitions": [1, 1], "indices": [0, 0.5], "indptr": [0, 1, 2]}, "integers"),
        ({"extras": np.frombuffer(b"{", np.uint8)}, "damaged"),
        ({"extras": np.frombuffer(b'{"format": 2}', np.uint8)}, "format 2"),
    ],
)
def test_a_wrong_archive_is_refused(tmp_path, arrays, cause):
    np.savez(tmp_path / "mdp.npz", **{"transitions": LOOPS, "rewards": [[1], [2]]} | arrays)
    with pytest.raises(ValueError, match=rf"mdp\.npz: .*{cause}"):
        read_mdp(tmp_path / "mdp.npz", gamma=0.9)


def test_an_archive_that_is_cut_short_or_has_other_names_is_refused(tmp_path):
    np.savez(path := tmp_path / "mdp.npz", P=LOOPS, rewards=[[1], [2]])
    with pytest.raises(ValueError, match=r"no array transitions, only .*'P'"):
        read_mdp(path, gamma=0.9)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ValueError, match="not an intact"):
        read_mdp(path, gamma=0.9)


def test_an_archive_is_refused_by_its_headers_before_it_is_unpacked(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "mdp.npz", "w") as archive:
        for name, shape in {"transitions": (10**5, 1, 10**5), "rewards": (10**5, 1)}.items():
            header = io.BytesIO()
            np.lib.format.write_array_header_1_0(
                header, {"descr": "|i1", "fortran_order": False, "shape": shape}
            )
            archive.writestr(f"{name}.npy", header.getvalue())
    with pytest.raises(ValueError, match="array entries are past the limit"):
        read_mdp(path, gamma=0.9)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"state_ids": [1, "1"]}, "1 more than once"),
        ({"state_ids": ["a"]}, "name the 2 states"),
        ({"state_ids": [0.5, 1.5]}, "integers or strings"),
        ({"action_ids": ["a", "a"]}, "same id"),
        ({"action_ids": ["a"]}, "shape"),
        ({"available": [[1, 0], [0, 1]]}, "booleans"),
        ({"start": 2}, "start must be"),
    ],
)
def test_wrong_labels_are_refused(keywords, cause):
    with pytest.raises(ValueError, match=cause):
        TabularMDP(np.full((2, 2, 2), 0.5), np.zeros((2, 2)), 0.9, **keywords)


def test_importing_loads_neither_arrow_nor_gymnasium():
    code = "import sys, gammaregret.mdps; print({'pyarrow', 'gymnasium'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
