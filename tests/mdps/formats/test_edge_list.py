"""Edge lists: what they mean, the forms in which people save them, and what is refused."""

import hashlib
import itertools
import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from gammaregret.mdps import ReadingWarning, read_mdp, solve
from gammaregret.mdps.formats import limits

pytestmark = pytest.mark.filterwarnings("ignore::gammaregret.mdps.ReadingWarning")

PUBLIC = Path(__file__).parents[4] / "shared" / "mdp-files"
HEADER = "idstatefrom,idaction,idstateto,probability,reward"
ROWS = ["0,0,0,0.25,1.5", "0,0,1,0.75,-2", "0,1,1,1,1250.5", "1,0,0,1,0"]
CLEAN = "\n".join([HEADER, *ROWS, ""])
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, gamma=0.9, **options):
        path = tmp_path / "mdp.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_mdp(path, gamma=gamma, **options)

    return read


def rows(*lines, header=HEADER):
    return "\n".join([header, *lines, ""])


def each_line(change, text=CLEAN):
    return "".join(change(line) + "\n" for line in text.splitlines())


def values(mdp):
    return dict(zip(map(str, mdp.state_ids), solve(mdp).values, strict=True))


@pytest.mark.skipif(not PUBLIC.is_dir(), reason="the public MDP files are not beside this checkout")
def test_public_files_have_their_known_values():
    for name, known in json.loads((PUBLIC / "expected.json").read_text()).items():
        assert hashlib.sha256((PUBLIC / name).read_bytes()).hexdigest() == known["sha256"]
        only = {None: known.get("v_star_rows_normalised", known["v_star"])}
        for outcome, expected in known.get("v_star_by_outcome", only).items():
            mdp = read_mdp(PUBLIC / name, gamma=known["gamma"], outcome=outcome)
            assert values(mdp) == pytest.approx(expected, rel=1e-8, abs=1e-10), name
            assert any("rescaled" in note for note in mdp.notes) == ("v_star_rows_normalised" in known)


def test_values_that_converge_slowly_are_not_cut_short(read):
    solution = solve(read(rows("0,0,0,0.5,1", "0,0,1,0.5,1", "1,0,0,0.4,0", "1,0,1,0.6,0"), gamma=0.99))
    assert (
        np.abs(solution.values - np.array([40600, 39600]) / 901).max() <= solution.error_bound + 1e-11 < 1e-7
    )


def test_a_sum_that_is_off_by_rounding_passes_without_remark(read):
    mdp = read(rows("0,0,0,0.7,1", "0,0,1,0.2,1", "0,0,2,0.1,1", "1,0,1,1,0", "2,0,2,1,0"))
    assert solve(mdp).values == pytest.approx([100 / 37, 0, 0], abs=1e-9)
    assert mdp.notes == ()


def test_a_near_miss_is_rescaled_with_a_warning(read):
    with pytest.warns(ReadingWarning, match=r"mdp\.csv: 1 row of probabilities was rescaled") as caught:
        mdp = read(rows("0,0,0,0.333333,3", "0,0,0,0.333333,0", "0,0,1,0.333333,0", "1,0,1,1,0"))
    assert caught[0].filename == __file__
    assert len(mdp.notes) == 1
    assert [*mdp.transitions[0, 0], mdp.rewards[0, 0]] == pytest.approx([2 / 3, 1 / 3, 1], rel=1e-14)


def test_rows_come_in_any_order_and_a_state_without_any_is_absorbing(read):
    for order in itertools.permutations(["1,0,2,1,5", "0,1,0,1,-1", "0,0,1,1,-2"]):
        mdp = read(rows(*order))
        assert solve(mdp).values == pytest.approx([2.5, 5, 0], abs=1e-9)
        assert mdp.available.tolist() == [[True, True], [True, False], [False, False]]
        assert [mdp.action_id(state, 1) for state in range(3)] == [1, 0, None]
        assert "absorbing" in mdp.notes[0]


def test_gamma_of_one_is_refused_before_the_file_is_looked_for(read):
    with pytest.raises(ValueError, match=r"gamma.*below 1"):
        read_mdp("absent.csv", gamma=1)
    assert solve(read(rows("0,0,0,1,-1", "0,1,1,1,-5"))).values == pytest.approx([-5, 0], abs=1e-9)


SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "decimal commas": GERMAN,
    "semicolons and points": CLEAN.replace(",", ";"),
    "sep line": "sep=;\n" + GERMAN,
    "tabs": CLEAN.replace(",", "\t"),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "quoted and padded": re.sub(r"[^,\n]+", r' "\g<0>" ', CLEAN),
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', GERMAN).replace(";", ","),
    "padded": CLEAN.replace(",", "\u00a0 , "),
    "reordered": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "upper case": CLEAN.upper(),
    "words in the header": CLEAN.replace("idstatefrom", "ID State_From"),
    "title": 'My "MDP, with a reward\nMade in 2024,,,,\n\n' + CLEAN,
    "blank rows": CLEAN.replace("\n", "\n\n  \n,,,,\n,,\n"),
    "comments": CLEAN.replace("\n", "\n# so, then\n#,,,,\n"),
    "repeated header": rows(*ROWS[:2], "\ufeff" + HEADER.upper(), *ROWS[2:]),
    "index column": rows(*(f"{n},{row}" for n, row in enumerate(ROWS)), header="," + HEADER),
    "other column": each_line(lambda line: line + ',"a, b"'),
    "trailing separators": each_line(lambda line: line + ",,"),
    "trailing in the rows only": rows(*(row + "," for row in ROWS)),
    "trailing in the header only": rows(*ROWS, header=HEADER + ","),
    "trailing in one row": CLEAN.replace("-2", "-2,"),
    "percent": CLEAN.replace("0.25", "25%").replace("0.75", "75.0 %"),
    "thousands": CLEAN.replace("1250.5", '"1,250.5"'),
    "German thousands": GERMAN.replace("1250", "1.250"),
    "French thousands": GERMAN.replace("1250", "1\u202f250"),
    "signs and exponents": CLEAN.replace("-2", "−2").replace("1.5", "+15E-01").replace("0.25", ".25"),
    "ids as floats": CLEAN.replace("0,0,1,", "0,0.0,1.0,"),
    "zero probability": CLEAN + "1,0,1,0,99\n",
    "split row": CLEAN.replace("1,0,0,1,0", "1,0,0,0.25,3\n1,0,0,0.75,-1"),
    "one outcome": rows(*(f"{row},7" for row in ROWS), header=HEADER + ",idoutcome"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, form):
    mdp = read(SAVED[form])
    assert mdp.transitions.tolist() == [[[0.25, 0.75], [0, 1]], [[1, 0], [1, 0]]]
    assert mdp.rewards.tolist() == [[-1.125, 1250.5], [0, 0]]
    assert mdp.extras == {"available": [[True, True], [True, False]]}
    assert bool(mdp.notes) == ("thousands" in form or form in ("other column", "ids as floats"))


WRONG = [
    (rows("0,0,0,0.8,1", "0,0,1,0.25,0", "1,0,1,1,0"), 2, "state 0, action 0 sum to 1.05"),
    (rows("a,x,a,1,0", *["a,y,a,0.3333,0"] * 3), 3, "state 'a', action 'y' sum to 0.9999"),
    (rows("0,0,0,1,0", "0,1,0,0,0"), 3, "sum to 0:"),
    (CLEAN + CLEAN, 2, "sum to 2"),
    (rows("0,0,0,0.5,1", "0,0,1,-0.5,1", "0,0,1,1,1"), 3, "probability is '-0.5'"),
    (rows("0,0,0,100,1"), 2, "probability is '100'"),
    (rows("0,0,0,1/3,1"), 2, "probability is '1/3'"),
    *[
        (CLEAN + f"2,0,0,1,{cell}", 6, "reward is")
        for cell in ("", "nan", "-inf", "1e999", "5%", "$5", "1_0")
    ],
    (CLEAN + "2,0,0,1", 6, "5 cells, and this row has 4"),
    (CLEAN + "2,0,0,1,2,5", 6, "this row has 6: a decimal comma"),
    (rows("0,0,0,1,2,5", header=HEADER + ","), 2, "cell 6 is under no column name"),
    (rows("0,0,0,1,2,5,", header=HEADER + ",note"), 2, "this row has 7"),
    ("Title\r\n\r\n" + rows("", " ", "0,0,0,1,1,", "# x", "1,0,0,1,x"), 8, "reward is 'x'"),
    (rows("0,0,0,1,1", "1,0,0,1,x,", "2,0,0,1,y"), 3, "reward is 'x'"),
    (rows('0,0,0,1,1,"open', '1,0,0,1,1,shut"', header=HEADER + ",note"), 2, "quote is not closed"),
    (CLEAN + '2,0,0,1,"1', 6, "quote is not closed"),
    (rows('0,0,0,1,"1,250"'), 2, "decimals or thousands"),
    (rows("0,0,0,1,1.250").replace(",", ";"), 2, "decimals or thousands"),
    (GERMAN + "2;0;0;1;2.5", 6, "such as 0,25"),
    (CLEAN + ",0,0,1,1", 6, "idstatefrom is empty"),
    (CLEAN + "#2,0,0,1,1", 6, "comment"),
    (CLEAN + "2,0,#N/A,1,1", 6, "idstateto is '#N/A'"),
    (CLEAN + "2,0,NA,1,1", 6, "missing value"),
    (CLEAN + "2,0,01,1,1", 6, "also has 1"),
    (CLEAN + "2,0,１,1,1", 6, "also has 1"),
    (CLEAN + "2,0,1\u200b,1,1", 6, "also has 1"),
    (rows("1.1,0,1.10,1,1"), 2, "also has 1.1"),
    (rows('1000,0,"1,000",1,1'), 2, "also has 1000"),
    (CLEAN + "2,0,1E+12,1,1", 6, "spreadsheet has rounded"),
    (rows("0,0,0,1,1,1", header=HEADER + ",Reward"), 1, "reward twice"),
    ("Title\n" + CLEAN.replace("reward", "cost"), 2, "no column reward"),
    ("\n".join(ROWS), 1, "no header"),
    ("", 1, "no header"),
    (HEADER, 1, "no rows"),
    (rows("", ",,,,"), 1, "no rows"),
    (ROWS[3] + "\n" + rows(*ROWS[:3]), 1, "header is below"),
    ((CLEAN + "é,0,0,1,1").encode("cp1252"), 6, "not UTF-8"),
    (CLEAN.encode("utf-16"), 1, "not UTF-8"),
    (CLEAN + "a\0,0,0,1,1", 6, "zero byte"),
    (rows("a,go,a,0.9,1", "a,GO,a,0.1,1"), 3, "look alike were kept apart: 'GO', 'go'"),
    (CLEAN + "x" * 200_000, 6, "limit"),
    (rows("0,0,0,1,1,5", header=HEADER + ",idstatestart"), 2, "must be one of 0"),
    (rows("0,0,0,1,1,0", "1,0,0,1,1,1", header=HEADER + ",bernoulli"), 3, "same in every row"),
]


@pytest.mark.parametrize(("content", "line", "cause"), WRONG, ids=[cause for *_, cause in WRONG])
def test_a_fault_gets_its_file_line_and_cause(read, content, line, cause):
    with pytest.raises(ValueError, match=rf"\A.*mdp\.csv, line {line}: .*{re.escape(cause)}.*\Z"):
        read(content)


@pytest.mark.parametrize(("other", "reward"), [("0,5", 1.25), ("0.5", 1250), ("1,000,000", 1250)])
def test_another_reward_may_show_the_decimal_mark(read, other, reward):
    assert read(rows('0,0,0,1,"1,250"', f'0,1,0,1,"{other}"')).rewards[0, 0] == reward


def test_the_line_is_right_far_into_a_file(read):
    with pytest.raises(ValueError, match="line 300002: the header has 5 cells"):
        read(rows(*["0,0,0,1,1", "", "#"] * 100_000, "0,0"))


def test_damage_at_random_is_read_or_refused_in_one_line(read):
    rng, messages = np.random.default_rng(0), []
    for _ in range(400):
        text = list(rng.choice(list(SAVED.values())))
        for place in rng.integers(len(text), size=2):
            text[place] = rng.choice([*",;\t\"'\n\r#%.-e01 é\x0c\x85", ""])
        try:
            read("".join(text))
        except ValueError as error:
            messages.append(str(error))
    assert 200 < len(messages) < 400
    assert not [message for message in messages if not re.fullmatch(r".*mdp\.csv, line \d+: .+", message)]


@pytest.mark.parametrize(
    "ids",
    [
        [-3, 2, 10, 10**12, 10**30, 10**30 + 1],
        ["01", "02", "2.5", 10, "1e+05", "end"],
        ["NA", "nan", "null", "Ünï code"],
    ],
)
def test_states_are_in_order_of_id_and_keep_their_spelling(read, ids):
    mdp = read(rows(*(f"{label},go,{label},1,{place}" for place, label in reversed(list(enumerate(ids))))))
    assert list(mdp.state_ids) == ids
    assert mdp.rewards.ravel().tolist() == list(range(len(ids)))


@pytest.mark.parametrize("twin", ["Usé", "ｕsé", "us\u200bé"])
def test_names_that_look_alike_stay_apart_with_a_warning(read, twin):
    with pytest.warns(ReadingWarning, match="look alike"):
        assert read(rows("usé,0,usé,1,1", f"{twin},0,usé,1,1")).n_states == 2


@pytest.mark.parametrize("header", [HEADER, "s,a,s',p,r"])
@pytest.mark.parametrize("place", range(6))
def test_two_spellings_of_an_accent_are_one_name(read, header, place):
    cells = ["e\u0301" if each == place else "é" for each in range(6)]
    mdp = read(rows("{},{},{},0.9,1", "{},{},{},0.1,1", header=header).format(*cells))
    assert (values(mdp), mdp.n_actions, mdp.action_id(0, 0)) == (pytest.approx({"é": 10}), 1, "é")
    assert mdp.notes == ()


def test_an_outcome_is_chosen_in_either_spelling(read):
    content = rows("0,0,0,1,1,e\u0301", "0,0,0,1,2,ü", header=HEADER + ",idoutcome")
    assert [read(content, outcome=which).rewards.item() for which in ("é", "u\u0308")] == [1, 2]


def test_two_spellings_that_an_earlier_version_wrote_stay_two(read):
    mdp = read("\ufeff" + rows('"é",0,"é",1.0,1.0', '"e\u0301",0,"e\u0301",1.0,2.0'))
    assert values(mdp) == pytest.approx({"é": 10, "e\u0301": 20})


def test_huge_ids_and_private_action_names_cost_no_memory(read):
    content = rows(*(f"{10**30 + s},{name}{s},{10**30},1,-1" for s in range(3000) for name in "ab"))
    read(CLEAN)
    tracemalloc.start()
    mdp = read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (mdp.n_actions, mdp.action_id(17, 1), mdp.state_ids[17]) == (2, "b17", 10**30 + 17)
    assert peak < 8e6


def test_an_action_that_a_state_lacks_is_no_free_way_out(read):
    mdp = read(rows("a,left,a,1,-1", "a,right,b,1,-1", "b,right,b,1,-2"))
    assert values(mdp) == pytest.approx({"a": -10, "b": -20})
    assert mdp.available.tolist() == [[True, True], [False, True]]
    assert mdp.action_id(1, 0) == "right"


def test_each_outcome_is_an_mdp_of_its_own(read):
    content = rows("0,0,0,1,1,0", "0,0,0,1,2,wet", header=HEADER + ",idoutcome")
    assert [read(content, outcome=which).rewards.item() for which in (0, "0", "wet")] == [1, 1, 2]
    with pytest.raises(ValueError, match=r"line 3: .*0, 'wet'.*--outcome"):
        read(content)
    with pytest.raises(ValueError, match="no outcome 1: choose from 0, 'wet'"):
        read(content, outcome=1)
    with pytest.raises(ValueError, match="no column idoutcome"):
        read(CLEAN, outcome=0)


def test_one_state_with_very_many_actions_is_refused_before_the_rest_are_padded(read):
    with pytest.raises(ValueError, match="36,000,000 state-action pairs are past the limit"):
        read(rows(*(f"0,{n},{n},1,0" for n in range(6000))))


@pytest.mark.parametrize(("what", "limit"), [("bytes", 50), ("lines", 4), ("states", 1), ("edges", 4)])
def test_each_limit_holds_for_an_edge_list(read, monkeypatch, what, limit):
    monkeypatch.setitem(limits.LIMITS, what, limit)
    with pytest.raises(ValueError, match=f"{what} are past the limit of {limit}"):
        read(CLEAN)
