import io
import json
import os
import re
from pathlib import Path

import pytest
from rich.text import Text

from gammaregret._base import limits
from gammaregret.algorithms import QLearning, rollout
from gammaregret.mdps import chain
from gammaregret.records import Options, Record, Report
from gammaregret.reports.tables import plain_table, terminal
from gammaregret.sweep.plan import read_plan
from gammaregret.theory.checking.witnesses.codec import encode
from gammaregret.theory.proof_graph import Lemma, ProofGraph

RUN = "run chain --gamma 0.9 --agent uniform --workers 1"
PLAN = 'mdps = "chain"\nagents = "q-learning"\ngammas = 0.9\nseeds = 2\n'
NASTY = "a\x1b[2J\r\x9b\u202eb"
RAW = re.compile("[\x1b\r\x9b\u202e]")
HEAD = "from hypothesis import strategies as st\nfrom gammaregret import *\n"
WITNESS = json.loads((Path(__file__).parents[1] / "stored" / "witness-1.json").read_bytes())
AN_AGENTS = {"claim": "agent/A/like", "file": None, "arguments": {"mdp": encode(chain(0.5)), "steps": 5}}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (f"{RUN} --steps 5 --seeds 10000000000", "limit of 100,000"),
        (f"{RUN} --steps 5 --seeds 60000 --agent hasselt", "is 120,000, and the limit"),
        *(
            (f"{RUN} --steps {steps}", "limit of 1e15")
            for steps in ["1e16", "1.5", "nan", "inf", "0", "1e9999"]
        ),
        (f"{RUN} --steps 5 --workers 5000", "limit of 1,024"),
        (f"{RUN} --steps 5 --agent ucb1:c={'9' * 400}", "limit of 1e+100"),
        (f"{RUN} --steps 5 --agent hasselt:random_ties=2", "true or false"),
        ("solve bandit:mean=nan --average", "must be a number"),
        ("solve chain:states=11 --horizon 1000000 --json out.json", "limit is 10,000,000"),
        ("solve chain", "the setting is missing"),
        *((f"solve chain --average --json m{end}", "looks like input") for end in [".mdp", ".tra", ".srew"]),
        ("control --agent tuned --seeds 30000", "is 120,000, and the limit"),
        ("control --agent dqn --first-seed 5e9", "last seed of dqn"),
        ("control MountainCar --agent tuned:hold=1e9", "the limit is 1,000"),
        ("verify --seed 1e41", "limit of 1e40"),
        ("verify --timeout nan", "above 0"),
        ("check-agent uniform --tolerance 1e300", "below 1"),
        ("show liu/thm-4.2.1 S=1 S=2", "two values"),
    ],
)
def test_an_option_past_its_limit_is_refused(refused, words, cause):
    assert cause in refused(*words.split())


def test_steps_may_have_an_exponent(command):
    assert json.loads(command(*RUN.split(), "--steps", "2.5e3", "--json", "-").out)["steps"] == 2500


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("steps = [1e30]", "steps is 1.00e+30, and the limit"),
        ("steps = 0x" + "f" * 5000, "past the limit"),
        ("steps = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
        ("steps" + ".a" * 50_000 + " = 1", "nested too deeply"),
        ("#" * limits.PLAN_BYTES, "limit of 5,000,000 bytes"),
    ],
    ids=range(5),
)
def test_a_plan_past_its_limit_is_refused(refused, line, cause):
    Path("plan.toml").write_text(PLAN + line)
    assert cause in refused("sweep", "plan.toml", "--out", "out")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"seed": 1e999}, "seed must be an integer"),
        ({"seed": 10**50}, "and the limit"),
        ({"trials": 10**10}, "and the limit"),
        ({"trials": -1}, "trials must be"),
        ({"kind": []}, "its kind"),
        ({"choices": 3}, "its choices"),
        ({"choices": [[1]]}, "its choices"),
        ({"arguments": {"x": json.loads("[" * 600 + "]" * 600)}}, "limit of 200"),
        ({"arguments": {"x": {"type": "bytes", "items": 10**12}}}, "not a witness"),
        ({"arguments": {"x": {"type": "Fraction", "text": "1e999999999"}}}, "6 digits"),
        (
            {"arguments": {"x": {"type": "ndarray", "dtype": "U99999999", "items": [1], "shape": [1]}}},
            "no type",
        ),
        ({"arguments": {"x": {"type": "csr_array", "shape": [1, 10**12]}}}, "and the limit"),
        (AN_AGENTS | {"arguments": {"steps": 5}}, "lacks 'mdp'"),
        (AN_AGENTS | {"arguments": AN_AGENTS["arguments"] | {"steps": 10**30}}, "and the limit"),
        (AN_AGENTS | {"subject": {"tolerance": "wide"}}, "tolerance must be"),
        (AN_AGENTS | {"subject": {"agent": 3}}, "name of an agent"),
    ],
)
def test_a_witness_past_its_limit_is_refused(refused, changes, cause):
    Path("witness.json").write_text(json.dumps(WITNESS | changes))
    assert cause in refused("replay", "witness.json")


@pytest.mark.parametrize("words", ["replay big.json", "verify --html out.html --benchmark big.json"])
def test_json_that_is_too_large_or_too_deep_is_refused(refused, words):
    Path("big.json").write_text("[" * 100_000)
    assert "limit of 200" in refused(*words.split())
    os.truncate("big.json", limits.JSON_BYTES + 1)
    assert "limit of 500,000,000 bytes" in refused(*words.split())


def test_a_folder_keeps_the_ties_with_which_it_was_begun(command, refused):
    def regrets():
        assert command(*sweep).status == 0
        return [json.loads(line)["regret"] for line in log.read_text().splitlines()]

    def expected(**options):
        return [rollout(QLearning(**options), chain(0.9), 2000, seed).regret for seed in range(2)]

    Path("plan.toml").write_text(PLAN + "steps = 2000")
    sweep, log = ("sweep", "plan.toml", "--out", "out", "--workers", 1), Path("out/results.jsonl")
    assert regrets() == expected() != expected(random_ties=False)

    plan = json.loads(Path("out/plan.json").read_bytes())
    del plan["random_ties"]
    Path("out/plan.json").write_text(json.dumps(plan))
    log.write_text("\n")
    assert regrets() == expected(random_ties=False)
    assert "toward action 0" in command(*sweep).out

    row = json.loads(log.read_text().splitlines()[0])
    for line in ["[" * 100_000, *(json.dumps(row | {"regret": bad}) for bad in ["much", None, 1e999, 1e308])]:
        log.write_text(line + "\n")
        assert "line 1, is no result" in refused(*sweep)


def test_no_control_character_reaches_the_terminal(command, refused):
    Path("nasty.py").write_text(
        HEAD + f"text = {NASTY!r}\n"
        "@claim(text, over={'n': st.integers()}, uses=[text * 2], source=text, regimes={text: lambda n: 1})\n"
        f"def nasty(n):\n    {NASTY!r}\n    raise ValueError(text)\n"
    )
    for words in ["verify nasty.py --workers 1", "show nasty.py", "show nasty.py::nasty"]:
        _, out, err = command(*words.split())
        assert "a\\x1b[2J" in out
        assert not RAW.search(out + err)
    assert not RAW.search(refused("solve", f"{NASTY}.csv", "--average"))


def test_no_control_character_reaches_a_file(command):
    text = "a\x1b\u202e\u200fz"
    Path("main.tex").write_text(rf"\begin{{lemma}}[{text}]\label{{a}} {text} \end{{lemma}}", "utf-8")
    Path("nasty.py").write_text(
        HEAD + f"@claim({text!r}, label='a')\ndef nasty(): raise ValueError({text!r})"
    )
    Path(f"{text}.py").write_text("def agent(task): 1 / 0")
    Path("plan.toml").write_text(PLAN.replace('"q-learning"', json.dumps(f"{text}.py::agent")) + "steps = 9")
    command("verify", "nasty.py", "--html", "v.html")
    command("paper", "main.tex", "nasty.py", "--html", "p.html", "--tex", "t.tex")
    command("paper", "main.tex", "--scaffold", "s.py")
    command("sweep", "plan.toml", "--out", ".")
    for name in ("v.html", "p.html", "t.tex", "s.py", "results.csv"):
        written = Path(name).read_text("utf-8")
        assert not set(text[1:-1]) & set(written)
        assert ("U+202E" if name == "t.tex" else ascii(text)[1:-1]) in written


def test_a_table_keeps_its_colours_and_its_columns():
    table = plain_table("one", "two", left=2)
    table.add_row("\x1b", Text("red", "red"))
    terminal(file=(plain := io.StringIO())).print(table)
    terminal(file=(coloured := io.StringIO()), force_terminal=True, color_system="standard").print(table)
    assert plain.getvalue() == "one   two\n\\x1b  red\n"
    assert "\x1b[31mred" in coloured.getvalue()


def test_a_row_does_not_grow_with_the_chain_under_it():
    graph = ProofGraph({f"?{n}": Lemma(f"u{n}", known=False) for n in range(100)})
    graph |= {f"c{n}": Lemma(f"c{n}", (f"c{n + 1}",) * (n < 99) + (f"?{n}",), True) for n in range(100)}
    (row,) = (
        Report(Options(), graph=graph).with_records([Record(id="c0", verdict="refuted", key="c0")]).records
    )
    assert (len(row.leans_on), row.leans_on_more, len(row.unknown_uses)) == (20, 79, 21)
    assert "u0" in row.unknown_uses


def test_show_draws_only_the_top_of_a_long_chain(command):
    claims = (f"@claim(over={{}}, uses=['c{n + 1}'])\ndef c{n}(): pass\n" for n in range(50))
    Path("long.py").write_text(HEAD + "".join(claims))
    assert command("show", "long.py::c0").out.rstrip().endswith("c21  (show it for the steps below)")


def test_show_tells_an_overflow_from_a_vacuous_bound(command):
    Path("steep.py").write_text(
        HEAD + "import sympy\nn, x = sympy.symbols('n x')\n"
        "@claim(over={}, bound=Bound(sympy.log(sympy.exp(x) + 1) / n, 1, n))\ndef steep(): pass\n"
    )
    assert "Informative from n = 11." in command("show", "steep.py", "x=10").out
    out = command("show", "steep.py", "x=1000", "n=5000").out
    assert out.count("overflows floating point") == 2
    assert "vacuous" not in out


def test_a_files_own_discount_is_used_unless_a_setting_is_given(command, refused):
    rest = "\nvalues: reward\nstates: 1\nactions: 1\nT: * identity\nR: * : * : * 1\n"
    Path("one.mdp").write_text("discount: 0.75" + rest)
    assert "at γ = 0.75" in command("solve", "one.mdp").out
    assert json.loads(command("solve", "one.mdp", "--gamma", 0.5, "--json", "-").out)["values"] == {"0": 2}
    assert "at γ = 0.75" in command("run", "one.mdp", "--agent", "uniform", "--steps", 5, "--workers", 1).out
    Path("one.mdp").write_text("discount: 1" + rest)
    assert "discount of 1" in refused("solve", "one.mdp")


def test_other_rewards_beside_a_tra_file_make_another_plan(command):
    def digests(reward):
        Path("one.srew").write_text(f"1 1\n0 {reward}\n")
        return read_plan(Path("plan.toml")).digests

    Path("one.tra").write_text("1 1 1\n0 0 0 1\n")
    Path("plan.toml").write_text(PLAN.replace("chain", "one.tra") + "steps = 5")
    assert digests(1) != digests(0.5)
