"""Cassandra's .mdp and .pomdp."""

import itertools
import tracemalloc

import numpy as np
import pytest

from gammaregret._base.errors import InputError
from gammaregret.mdps import AverageReward, Episodic, read_mdp, solve
from gammaregret.mdps.formats.reading import NoSetting

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

HEAD = "discount: 0.9\nvalues: reward\nstates: low high\nactions: stay move\n"
MOVES = "T: stay\nidentity\nT: move : * : high 1.0\n"
LADDER = HEAD + MOVES + "R: stay : high : * : * 2\nR: move : * : * : * -1\n"
SEEING = HEAD + "observations: dim lit\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="model.mdp", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_mdp(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        LADDER,
        " ".join(LADDER.split()),
        "\n".join(LADDER.replace(":", " : ").split()),
        LADDER.replace(" : ", ":").replace(": ", ":").replace("* ", "*"),
        "\ufeff" + LADDER.replace("\n", " \t# T: a comment\r\n"),
        "# caf\xe9\n" + LADDER,
        LADDER.replace("high", "\xe9", 2).replace("high", "e\u0301"),
        LADDER.replace("-1", "- 1e0").replace("values: reward", "values: rewards"),
        LADDER.replace("R: stay : high", "R: 0 : 1").replace("1.0", "3/3"),
        LADDER.replace("low", "start").replace("stay", "R").replace("move", "T").replace("high", "O"),
        HEAD + MOVES + "R: stay : high : high 2 R: move : * : * -1",
        HEAD + MOVES + "R: stay : high 7 2 R: move 9 -1 9 -1",
    ],
)
def test_every_spelling_gives_the_same_values(read, text):
    mdp = read(text)
    assert (solve(mdp).values, mdp.gamma, mdp.notes) == (pytest.approx([17, 20]), 0.9, ())


def test_names_are_kept_whatever_the_case_of_the_suffix(read):
    mdp = read(LADDER, "model.POMDP")
    assert (mdp.state_ids, mdp.action_id(0, 1)) == (("low", "high"), "move")
    assert read(LADDER.replace("low", "1").replace("high", "2")).state_ids == (1, 2)


def test_a_given_setting_wins_with_a_note(read):
    assert read(LADDER, gamma=0.9).notes == ()
    for setting in 0.5, Episodic(3), AverageReward():
        mdp = read(LADDER, gamma=setting)
        assert setting in (mdp.gamma, mdp.setting)
        assert "its own discount is 0.9" in mdp.notes[0]


@pytest.mark.parametrize(("line", "cause"), [("discount: 1.0", "discount is 1"), ("", "no discount")])
def test_a_setting_is_asked_for_before_the_entries_are_read(read, line, cause):
    with pytest.raises(NoSetting, match=f"{cause}.*--gamma.*--horizon"):
        read(LADDER.replace("discount: 0.9", line) + "nonsense: 1")
    assert read(LADDER.replace("discount: 0.9", line), gamma=0).gamma == 0


def test_costs_are_minimized(read):
    mdp = read(LADDER.replace("reward", "cost"))
    assert (solve(mdp).values, "costs" in mdp.notes[0]) == (pytest.approx([10, 10]), True)


@pytest.mark.parametrize(
    ("start", "row"),
    [
        ("", [1 / 2, 1 / 2]),
        ("start: uniform", [1 / 2, 1 / 2]),
        ("start: 0.25 0.75", [1 / 4, 3 / 4]),
        ("start: 0 1", [0, 1]),
        ("start: 1", [0, 1]),
        ("start: high", [0, 1]),
        ("start: low high", [1 / 2, 1 / 2]),
        ("start include: 1", [0, 1]),
        ("start\nexclude : high", [1, 0]),
    ],
)
@pytest.mark.parametrize("fields", ["move : *", "move"])
def test_reset_leads_to_the_start(read, start, row, fields):
    mdp = read(f"{SEEING}{start}\nT: * identity T: {fields} reset O: * uniform")
    assert (mdp.transitions[:, 1].tolist(), mdp.start) == ([row, row], np.argmax(row))
    assert any("may start" in note for note in mdp.notes) == bool(start and all(row))
    assert "underlying MDP" in mdp.notes[0]
    assert "no R: entry" in mdp.notes[1]


@pytest.mark.parametrize("seed", range(30))
def test_entries_overwrite_as_they_would_in_dense_tables(read, seed):
    rng, text = np.random.default_rng(seed), "discount: 0.5 states: 3 actions: 2 observations: 4\n"
    tables = {"T": np.zeros((2, 3, 3)), "O": np.zeros((2, 3, 4)), "R": np.zeros((2, 3, 3, 4))}

    def write(keyword, key, values, words=None):
        tables[keyword][tuple(slice(None) if place == "*" else place for place in key)] = values
        return f"{keyword}: {' : '.join(map(str, key))} {words or ' '.join(map(str, np.ravel(values)))}\n"

    text += write("T", "*", np.eye(3), "identity") + write("O", "*", 1 / 4, "uniform")
    for keyword in rng.choice(list("TORR"), 12):
        shape = tables[keyword].shape
        key = ["*" if rng.random() < 0.5 else int(rng.integers(size)) for size in shape]
        key = key[: rng.integers(1, len(shape) + 1)]
        if keyword == "R":
            text += write("R", key, rng.integers(-2, 3, shape[len(key) :]))
        elif len(key) == 3:
            text += write(keyword, [*key[:2], "*"], 0)
            text += write(keyword, key, 1 / shape[2] if key[2] == "*" else 1)
        elif rng.random() < 0.3:
            text += write(keyword, key, 1 / shape[2], "uniform")
        else:
            text += write(
                keyword, key, rng.multinomial(4, [1 / shape[2]] * shape[2], shape[len(key) : 2]) / 4
            )
    mdp = read(text)
    assert mdp.transitions == pytest.approx(tables["T"].swapaxes(0, 1), abs=1e-15)
    assert mdp.rewards == pytest.approx(np.einsum("ast,ato,asto->sa", *tables.values()), abs=1e-14)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        (HEAD, "line 4: no T: entry"),
        ("Title\n" + LADDER, "line 1: 'Title' starts no statement"),
        (LADDER + "Q: stay 1", "line 10: 'Q' starts no statement"),
        (LADDER + "R: stay :", "line 10: this entry ends at a colon"),
        (LADDER + "T: jump identity", "line 10: 'jump' is no action"),
        (LADDER + "T: stay : 2 : 0 1", "line 10: '2' is no state"),
        (LADDER + "T: stay\n1 0\n0", "line 10: this entry needs 4 numbers, and has 3"),
        (LADDER + "T: stay\n1 0\n0 1,0", "line 12: '1,0' is not a finite number"),
        (LADDER + "T: stay : low -0.5 1.5", "line 10: '-0.5' is not a probability"),
        (LADDER + "T: stay : low : high 0.5", "line 10: .*'stay' and state 'low' sum to 1.5"),
        (LADDER + "R: * : * : * : * nan", "line 10: 'nan' is not a finite number"),
        (LADDER + "R: * : * : * : * : * 1", "line 10: R: takes at most 4 fields"),
        (LADDER + "R: * : * : * : 0 1", "line 10: '0' is no observation"),
        (LADDER + "O: * uniform", "line 10: an O: entry needs observations"),
        (LADDER + "T: * : low reset", "line 10: reset needs start"),
        (SEEING + MOVES + "O: stay reset", "line 9: 'reset' can stand only for .* of T:"),
        (SEEING + MOVES + "O: stay : low reset", "line 9: 'reset' can stand only for .* of T:"),
        (LADDER + "T: stay : low identity", "line 10: 'identity' can stand only for a whole square matrix"),
        (LADDER + "R: stay : low uniform", "line 10: 'uniform' can stand only for .* of T: or O:"),
        (LADDER + "T: stay unifrom", "line 10: 'unifrom' is not a finite number, such as"),
        (LADDER + "R: * : * : * -inf", "line 10: '-inf' is not a finite number, such as"),
        (LADDER + "values: cost", "line 10: values: must come before"),
        (HEAD + "T: stay identity", "no line gives the transition probabilities of action 'move'"),
        (HEAD + "states: 3\n" + MOVES, "line 5: states: was already given on line 3"),
        (HEAD + "start: 0.5 0.4\n" + MOVES, "line 5: .*start sum to 0.9"),
        (HEAD + "start exclude: *\n" + MOVES, "line 5: no state is left"),
        (SEEING + MOVES + "O: * : * : lit 0.5", "line 9: the observation probabilities .* sum to 0.5"),
        (SEEING + MOVES + "R: * : * : * 1", "line 9: this entry needs 2 numbers"),
        (LADDER.replace("0.9", "90"), "line 1: '90' is not a discount"),
        (LADDER.replace("low high", "high high"), "line 3: 'high' names two states"),
        (LADDER.replace("low", "\x1b"), "line 3: .* cannot be a name"),
        (LADDER.replace("high", "h\xe9").encode("latin-1"), "line 3: this is not UTF-8"),
        (LADDER.encode("utf-16"), "line 1: this is not UTF-8"),
        ("discount: 0.9 states: 1000000000000 actions: 1", "states are past the limit"),
        ("discount: 0.9 states: 1000000 actions: 1000", "pairs are past the limit"),
        ("discount: 0.9 states: 100000 actions: 1 T: * uniform", "wildcards stand for are past the limit"),
        (
            "discount: 0.9 states: 100000 actions: 1 " + "".join(f"T:*:*:{s} 0.001 " for s in range(1000)),
            "wildcards stand for are past the limit",
        ),
    ],
    ids=itertools.count(),
)
def test_a_mistake_is_named_with_its_line(read, text, cause):
    with pytest.raises(InputError, match=rf"\A\S*model\.mdp[,:] .*{cause}.*\Z"):
        read(text)


def test_wildcards_stay_sparse_however_often_they_are_repeated(read):
    body = "T: * uniform T: * identity O: * uniform R: * : * : * : * 1\n" * 500
    tracemalloc.start()
    mdp = read(f"discount: 0.9 states: 100000 actions: 2 observations: 100000 {body}")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (mdp.matrix.nnz, mdp.rewards.min(), mdp.rewards.max()) == (200_000, 1, 1)
    assert peak < 10**8
