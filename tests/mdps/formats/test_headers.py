"""Edge lists whose columns have plain names."""

import re

import pytest

from gammaregret.mdps import read_mdp, solve

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

PLAIN, OURS = "state,action,next_state,prob,reward", "idstatefrom,idaction,idstateto,probability,reward"
ROWS = ["0,0,0,0.5,4", "0,0,1,0.5,-2", "1,0,1,1,0"]
VALUES = pytest.approx([20 / 11, 0], abs=1e-9)


@pytest.fixture
def read(tmp_path):
    def read(*lines):
        (path := tmp_path / "mdp.csv").write_text("\n".join(lines), encoding="utf-8")
        return read_mdp(path, gamma=0.9)

    return read


def beside(*cells):
    return [f"{row},{cell}" for row, cell in zip(ROWS, cells, strict=True)]


@pytest.mark.parametrize(
    "header",
    [
        PLAIN,
        "s,a,s',p,r",
        "S, A, S′, P, R",
        "'s','a','s2','p','r'",
        "from,action,to,probability,reward",
        "State,Action,Next State,Transition Probability,Payoff",
        "idstatefrom,idaction,idstateto,prob,reward",
    ],
)
def test_plain_names_are_understood_and_may_be_repeated(read, header):
    mdp = read("A title", header, ROWS[0], header, *ROWS[1:])
    assert (solve(mdp).values, mdp.notes) == (VALUES, ())


def test_columns_are_found_by_name_not_by_place(read):
    assert solve(read("r,p,s',a,s", *(",".join(row.split(",")[::-1]) for row in ROWS))).values == VALUES


@pytest.mark.parametrize("other", ["state", "r", "p", "cost"])
def test_beside_our_own_names_a_plain_one_is_ignored_with_a_note(read, other):
    mdp = read(f"{OURS},{other}", *beside(1, 1, 1))
    assert (solve(mdp).values, mdp.notes) == (VALUES, (f"these columns were ignored: '{other}'",))


@pytest.mark.parametrize("header", [PLAIN, OURS])
def test_an_end_that_changes_nothing_is_accepted(read, header):
    mdp = read(header + ",done", *beside("False", "True", 1))
    assert (solve(mdp).values, mdp.notes) == (VALUES, ())


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (
            [PLAIN + ",from", *beside(0, 0, 0)],
            "line 1: the header has the column idstatefrom twice, as 'state'",
        ),
        ([PLAIN + ",r", *beside(0, 0, 0)], "as 'reward' and as 'r'"),
        ([PLAIN.replace("reward", "cost"), *ROWS], "A cost is not a reward"),
        (["state,action,next_state,reward", "0,0,0,1"], "no column probability"),
        ([PLAIN + ",Terminal", *beside(1, 0, 0)], "line 2: Terminal is '1': the episode ends"),
        ([OURS + ",done", *beside(1, 0, 0)], "line 2: done is '1': the episode ends"),
        (["s,a,s',p,r", "0,0,,1,1"], "line 2: s' is empty"),
        (["x,a,y,1,0"], "no header"),
    ],
)
def test_what_is_in_doubt_is_refused(read, lines, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        read(*lines)
