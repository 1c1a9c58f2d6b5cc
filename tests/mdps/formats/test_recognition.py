"""Which reader a file goes to, and the public files in formats other than CSV."""

import json
from pathlib import Path

import pytest

from gammaregret._base.errors import InputError
from gammaregret.mdps import read_mdp, solve
from gammaregret.mdps.formats.reading import NoSetting

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

PUBLIC = Path(__file__).parents[4] / "shared" / "mdp-files"
EDGES = "idstatefrom,idaction,idstateto,probability,reward\n0,0,0,1,3\n"


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public MDP files are not beside this checkout")
def test_public_files_have_their_known_values():
    for name, known in json.loads((PUBLIC / "other-formats.json").read_text()).items():
        mdp = read_mdp(PUBLIC / name, gamma=None if known["own_gamma"] else known["gamma"])
        # The known values take sums of 0.999999 as written, and we rescale them.
        assert (rescaled := any("rescaled" in note for note in mdp.notes)) == (name == "pomdpfiles_1d.pomdp")
        assert solve(mdp).values == pytest.approx(known["values"], rel=1e-11, abs=4e-6 if rescaled else 1e-11)


@pytest.mark.parametrize("suffix", ["", ".txt", ".tsv", ".dat", ".mdp", ".tra", ".drn", ".json", ".pm"])
@pytest.mark.parametrize(
    "text",
    [EDGES, "states: 1\nT: 5\n# " + EDGES.upper().replace(",", "\t"), "s;a;s';p;r\n0;0;0;1;3\n"],
    ids=["clean", "titled", "plain"],
)
def test_an_edge_list_may_have_any_suffix(tmp_path, suffix, text):
    (path := tmp_path / f"model{suffix}").write_text(text)
    assert read_mdp(path, gamma=0.9).rewards.tolist() == [[3]]


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.nm", b"mdp", "must export"),
        ("a.JANI", b"{}", "must export"),
        ("a.xlsx", b"PK\x03\x04\xff", "save it as CSV"),
        ("a.npy", b"\x93NUMPY", "np.savez"),
        ("a.pomdp.gz", b"\x1f\x8b", "unpack it"),
        ("a.state.rew", b"0 1", "give its .tra"),
        ("a.lab", b"0: 0", "give its .tra"),
        ("a.json", b'{"P": []}', "not in a format"),
        ("a.txt", b"states: 1\nactions: 1\nT: * identity", "lacks its suffix"),
    ],
)
def test_another_format_is_told_so(tmp_path, name, content, what):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=rf"it is .*{what}.*We read .*\.csv.*\.pomdp.*\.drn") as caught:
        read_mdp(tmp_path / name)
    assert "header" not in str(caught.value)


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.mdp", "a.tra", "a.drn"])
def test_what_is_not_utf_8_is_refused_with_its_line(tmp_path, name):
    (tmp_path / name).write_bytes("\n# café".encode("latin-1"))
    with pytest.raises(InputError, match="line 2: this is not UTF-8 text"):
        read_mdp(tmp_path / name, gamma=0.9)


@pytest.mark.parametrize("name", ["a.csv", "a.npz", "a.tra", "a.drn"])
def test_a_setting_is_asked_for_before_the_file_is_parsed(tmp_path, name):
    (tmp_path / name).write_text("nonsense")
    for source in tmp_path / name, "chain", "gym:FrozenLake-v1":
        with pytest.raises(NoSetting, match="no discount: give --gamma"):
            read_mdp(source)
