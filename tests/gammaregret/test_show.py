from pathlib import Path

import pytest

from gammaregret.theory.ledger import CLAIMS


def test_the_ledger_is_listed_and_every_claim_can_be_shown(command):
    listed = [line.split()[0] for line in command("show").out.splitlines()[1:]]
    assert listed == list(CLAIMS)
    for id, claim in CLAIMS.items():
        status, out, _ = command("show", id)
        assert status == 0
        assert claim.source
        assert claim.statement
        assert claim.source in out
        assert claim.statement in out
        assert ("Read as:" in out) == bool(claim.formula)


def test_values_give_the_horizon_and_the_bound(command):
    assert "T = 380,132,978" in command("show", "liu/thm-4.2.1", "S=10", "A=4", "gamma=0.9").out
    assert "14,226.188: informative" in command("show", "liu/thm-4.2.1", "S=1", "A=2", "gamma=0", "T=2e4").out


def test_a_theorem_that_leans_on_a_refuted_step_is_marked(command):
    out = command("show", "liu/thm-5.4.17").out
    assert "liu/thm-5.4.17  leans on a refuted step" in out
    assert "└── liu/lem-5.4.22-upper-as-used  refuted" in out
    assert "leans on" not in command("show", "liu/lem-5.4.12-ii").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["liu/thm-4.2"], "did you mean"),
        (["liu/thm-4.2.1", "S=2"], "needs a value for A, gamma"),
        (["liu/thm-4.2.1", "S=2", "A=2", "gamma=1"], "gamma must be in [0, 1)"),
        (["liu/thm-4.2.1", "S=2.5"], "S must be a whole number"),
        (["liu/thm-4.2.1", "gama=0.5"], "did you mean 'gamma'"),
        (["liu/thm-4.2.1", "gamma=nan"], "gamma must be"),
        (["liu/thm-4.2.1", "0.5"], "name=value"),
        (["liu/lem-5.4.3", "S=2"], "no bound that takes values"),
    ],
)
def test_bad_input_gets_one_line(refused, arguments, cause):
    assert cause in refused("show", *arguments)


def test_the_samples_that_yehs_theorem_asks_for(command, refused):
    question = ["show", "yeh/main", "gamma=0.5", "epsilon=0.1", "delta=0.01"]
    on_an_mdp = command(*question, "mdp=chain:states=3").out.splitlines()[-1]
    assert on_an_mdp == command(*question, "S=3", "A=2").out.splitlines()[-1]
    assert "samples" in command(*question, "mdp=chain:states=3", "kernel=matern:nu=2.5").out
    assert "K(z, z) ≤ 1" in refused(*question, "mdp=chain", "kernel=linear")
    assert "range of the kernel" in refused(*question, "mdp=chain", "kernel=linear:scale=0.5")
    assert "did you mean 'gaussian'" in refused(*question, "mdp=chain", "kernel=gauss")
    assert "needs a value for eta" in refused(*question, "mdp=chain", "kernel=gaussian")
    assert "L = 2 rounds" in refused(*question, "mdp=chain", "L=2")


def test_a_users_claims_are_listed_and_shown(command, refused, lemmas):
    Path("mine.py").write_text(
        lemmas.replace("@claim(over", "@claim(uses=['crush', 'liu/ex-1.2-literal'], over")
    )
    listed = [line.split()[0] for line in command("show", "mine.py").out.splitlines()[1:]]
    assert listed == ["true_lemma", "crash", "mine/false"]
    out = command("show", "mine.py::true*").out
    assert out == command("show", "mine.py", "true_lemma").out
    assert (
        "true_lemma  leans on a refuted step\n├── crush  no claim has this id: did you mean 'crash'?" in out
    )
    assert "3 are selected" in refused("show", "mine.py", "S=2")
    assert "no Python file" in refused("show", "absent.py")
