import json
import re
import shlex
import shutil
from html import unescape
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
import sympy

from gammaregret.cli.options import mdp_words
from gammaregret.mdps import TabularMDP
from gammaregret.mdps.families import deterministic
from gammaregret.records import Options
from gammaregret.reports.html.costs import cost_figure, read_costs
from gammaregret.reports.html.formulas import _under_one_root, formula
from gammaregret.reports.html.graph import graph
from gammaregret.reports.html.statements import paragraphs
from gammaregret.theory.ledger import LEDGER
from gammaregret.theory.statements.bounds import Bound

MARKUP = "<img src=x class=theirs>\"'{{7*7}}"

CLAIMS = f"""
from pathlib import Path
from hypothesis import strategies as st
from gammaregret import at_most, claim
from gammaregret.mdps import TabularMDP

MARKUP = {MARKUP!r}
MDP = TabularMDP(
    [[[0, 1]], [[0.5, 0.5]]], [[0], [1]], 0.5, state_ids=[MARKUP, "b"], action_ids=["<b id=x>"]
)

@claim(MARKUP + "w" * 150, source=MARKUP + "\\udc80", over={{"mdp": st.just(MDP)}})
def marked(mdp):
    '''x_{{<img src=x class=theirs>}} `<script>document.title = 1</script>`'''
    return at_most(2, 1)

@claim(over={{"n": st.integers(0, 3)}}, uses=["circle", "liu/ex-1.2-literal", "liu/eq-3.3", MARKUP])
def theorem(n):
    return at_most(n, 6)

@claim(over={{"n": st.integers(0, 3)}}, uses=["theorem", "unstorable"])
def circle(n):
    return at_most(n, 12)

@claim(over={{"thing": st.builds(object)}}, examples=[{{"thing": object()}}])
def unstorable(thing):
    return at_most(2, 1)

@claim(over={{"n": st.integers(0, 3)}})
def raises(n):
    raise ValueError(f"{{MARKUP}} {{Path.cwd()}}/a.csv {{Path.cwd().parent}}/b.csv x /y/z")
"""


def benchmarks(median=1e-9):
    entries = [
        {
            "group": "kernel update: linear, 2 actions",
            "extra_info": {"t": t, "actions": 2, "kernel": "$\\linear$", "form": form},
            "stats": {"median": median * factor * t**2},
        }
        for (form, factor), t in product([("ours", 1), ("literal", 10)], [1000, 250, 500])
    ]
    return json.dumps({"benchmarks": [{"group": None}, *entries]})


def text(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def articles():
    """The HTML of each claim, by id."""
    found = re.findall(r"<article.*?</article>", Path("r.html").read_text("utf-8"), re.DOTALL)
    return {unescape(re.search("<h3>(.*?)</h3>", article)[1]): article for article in found}


def rerun(article):
    return shlex.split(unescape(re.search('rerun">(.*?)</pre>', article)[1]))[1:]


@pytest.fixture
def report(command):
    def write(*arguments):
        status = command("verify", *arguments, "--effort", "quick", "--workers", 1, "--html", "r.html").status
        return status, Path("r.html").read_text("utf-8")

    return write


@pytest.fixture
def users_report(report):
    Path("my claims.py").write_text(CLAIMS, "utf-8")
    return report(Path("my claims.py").resolve())


def test_a_users_text_stays_text_and_names_no_folder(users_report, tmp_path):
    status, page = users_report
    assert status == 1
    assert not re.search("<img|<script|<b id", page)
    assert str(tmp_path.parent) not in page
    assert f"ValueError: {MARKUP} a.csv …/b.csv x /y/z" in text(articles()["raises"])
    assert f"State 0 is {MARKUP}" in text(page)
    assert "JSON cannot hold" in articles()["unstorable"]
    assert "gammaregret replay" not in articles()["unstorable"]


def test_the_summary_puts_surprises_first_and_calls_survival_evidence(users_report):
    summary = text(re.search('<section id="summary">.*?</section>', users_report[1], re.DOTALL)[0])
    assert summary.startswith("Summary 3 claims did not end as expected")
    assert re.search("2 survived .* evidence.* theorem † circle † 2 refuted .* 1 inconclusive", summary)
    assert "proved" not in summary


def test_a_theorem_shows_its_lemmas_whether_they_ran_or_not(users_report):
    theorem = text(articles()["theorem"])
    assert "Leans on a refuted step: unstorable , liu/ex-1.2-literal." in theorem
    assert (
        "circle survived 0.250 theorem (as above) survived 0.500 unstorable refuted (expected survived) 2.00 "
        "liu/ex-1.2-literal not run known to be false liu/eq-3.3 not run "
        f"{MARKUP} not run no claim has this id"
    ) in theorem


def test_the_command_of_a_claim_gives_its_result_again(report, command, lemmas):
    Path("my claims.py").write_text(lemmas)
    report("./my claims.py", "liu/lem-4.2.2-ii", "--seed", 7, "--no-stored", "--json", "first.json")
    first = json.loads(Path("first.json").read_text())["claims"]
    for id in ("mine/false", "liu/lem-4.2.2-ii"):
        again = json.loads(command(*rerun(articles()[id]), "--workers", 1, "--json", "-").out)["claims"]
        assert [row for row in again if row["id"] == id] == [row for row in first if row["id"] == id]


def test_the_command_names_the_users_mdp_from_the_folder_of_the_run():
    options = Options(mdp=mdp_words(str(Path("a b.csv").resolve()), 0.0, None, False, "2"))
    assert options.command("-x.py") == (
        "gammaregret verify ./-x.py --seed 0 --effort standard --mdp 'a b.csv' --gamma 0.0 --outcome 2"
    )


@pytest.mark.parametrize(
    ("arguments", "content", "cause"),
    [
        ("--html .", "", "it is a folder"),
        ("--html -", "", "a file of its own"),
        ("--html b.json --benchmark b.json", benchmarks(), "is an input"),
        ("--benchmark b.json", benchmarks(), "an option of --html"),
        ("--html r.html --benchmark absent.json", "", "No such file"),
        ("--html r.html --benchmark b.json", "", "not a result of pytest-benchmark"),
        ("--html r.html --benchmark b.json", "[]", "not a result of pytest-benchmark"),
        ("--html r.html --benchmark b.json", "{}", "lacks 'benchmarks'"),
        ("--html r.html --benchmark b.json", '{"benchmarks": []}', "no benchmark of the kernel update"),
        ("--html r.html --benchmark b.json", benchmarks(median=0), "takes 0 seconds"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_is_refused_before_any_claim_runs(refused, arguments, content, cause):
    Path("b.json").write_text(content)
    assert cause in refused("verify", "liu/ex-1.2-literal", *arguments.split())
    assert [path.name for path in Path().iterdir()] == ["b.json"]


def test_the_cost_is_drawn_in_milliseconds_against_t(report):
    Path("b.json").write_text(benchmarks())
    ours, literal, _ = cost_figure(read_costs(Path("b.json"))).axes[0].lines
    np.testing.assert_allclose(ours.get_xydata(), [[250, 0.0625], [500, 0.25], [1000, 1]])
    np.testing.assert_allclose(literal.get_ydata(), 10 * ours.get_ydata())
    assert '<section id="cost">' in report("liu/ex-1.2-literal", "--benchmark", "b.json")[1]


@pytest.mark.parametrize(
    ("written", "html"),
    [
        ("α_t^i", "α<sub>t</sub><sup>i</sup>"),
        ("d_eff ≤ H^1.5.", "d<sub>eff</sub> ≤ H<sup>1.5</sup>."),
        ("φ_{prev_i+1}", "φ<sub>prev<sub>i</sub>+1</sub>"),
        ("γ^(L+1)H", "γ<sup>L+1</sup>H"),
        ("x^ν_j/ν_j!", "x<sup>ν<sub>j</sub></sup>/ν<sub>j</sub>!"),
        ("Regret_γ(T)", "Regret<sub>γ</sub>(T)"),
        ("max_len, a_b_c, n_states, _x and x_{", "max_len, a_b_c, n_states, _x and x_{"),
        ("`x_1` < x_{<i>}", "<code>x_1</code> &lt; x<sub>&lt;i&gt;</sub>"),
    ],
)
def test_scripts_are_raised_and_lowered(written, html):
    assert paragraphs(written) == [html]


def test_the_whole_ledger_is_typeset():
    for claim in LEDGER.values():
        assert not re.search(r"[_^]", "".join(paragraphs(claim.statement))), claim
        if claim.bound:
            shown = formula(claim.bound)
            assert all(term.url for terms in (shown.value, *shown.where) for term in terms), claim


def test_a_formula_keeps_its_signs_and_only_the_definitions_it_needs():
    x, y, z, unused = sympy.symbols("x y z unused", positive=True)
    shown = formula(Bound(x - 2 * y, 1, x, where={unused: 1, y: z, z: sympy.Symbol(r"\nonsense")}))
    assert [term.text for term in shown.value] == ["x", "- 2*y"]
    assert [(term.text, bool(term.url)) for (term,) in shown.where] == [
        ("y = z", True),
        (r"z = \nonsense", False),
    ]
    roots = 3 * sympy.sqrt(x * y / z)
    assert _under_one_root(roots).equals(roots)


def test_parallel_edges_share_an_arrow_and_equal_neighbours_a_line():
    mdp = TabularMDP([[[1, 0]] * 4 + [[0.25, 0.75]], [[0, 1]] * 5], [[0, 0, 0, 1, 0], [1, 0, 1, 1, 0]], 0.5)
    assert [arrow.lines for arrow in graph(mdp).arrows] == [
        ["a0…a2: 0", "a3: 1", "a4: 0 (0.25)"],
        ["a4: 0 (0.75)"],
        ["a0: 1", "a1: 0", "a2,a3: 1", "a4: 0"],
    ]
    assert graph(deterministic([[0]] * 6, [[0]] * 6, 0.5)) is None


@pytest.mark.parametrize(("states", "actions"), [(1, 6), (2, 3), (3, 2), (4, 1)])
def test_no_label_hides_another_even_if_every_state_leads_to_all(states, actions):
    rewards = np.arange(states * actions).reshape(states, actions) / 20
    arrows = graph(TabularMDP(np.full((states, actions, states), 1 / states), rewards, 0.5)).arrows
    assert len(arrows) == states**2
    assert not any(one.label.overlap(other.label) for one, other in combinations(arrows, 2))


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.slow
def test_in_a_browser_the_page_is_whole_inert_and_no_wider_than_the_screen(report, browser):
    Path("claims.py").write_text(CLAIMS, "utf-8")
    Path("b.json").write_text(benchmarks())
    theorems = "liu/thm-4.2.1", "liu/thm-4.2.1-literal", "liu/thm-5.4.17", "liu/cor-5.4.27"
    report("claims.py", *theorems, "liu/lem-5.4.22-upper-as-used", "--benchmark", "b.json")

    page = browser.new_page(bypass_csp=True)  # So that it is the page that is tested, and not its policy.
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := Path("r.html").resolve().as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert page.locator("script, .theirs, #x").count() == 0
    assert MARKUP in page.locator("article h3").first.inner_text()
    assert page.locator("img.plot").count() == 4
    assert "vacuous until T = 465,829" in page.inner_text("#claims")
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")

    folded = page.locator("details:not([open]) pre").first
    assert not folded.evaluate("pre => pre.checkVisibility()")
    page.emulate_media(media="print")
    assert folded.evaluate("pre => pre.checkVisibility()")

    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for media, width in [("screen", 1280), ("screen", 375), ("print", 700)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


@pytest.mark.slow
def test_in_a_browser_the_example_reads_like_the_paper(command, browser):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "paper", ".", dirs_exist_ok=True)
    assert command("paper", "main.tex", "--html", "p.html").status == 1

    page, requests = browser.new_page(bypass_csp=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := Path("p.html").resolve().as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert not re.findall(r"\\(?:frac|gamma|norm|le)\b", page.inner_text("body"))
    assert page.locator(".step").count() == page.locator(".step math").count() >= 6

    numerator, denominator = (each.bounding_box() for each in page.locator(".step mfrac > *").all()[:2])
    assert numerator["y"] + numerator["height"] <= denominator["y"]
    refuted = page.locator(".step.refuted")
    assert "certified in exact arithmetic" in refuted.inner_text()
    assert refuted.locator("svg").first.is_visible()
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")

    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
