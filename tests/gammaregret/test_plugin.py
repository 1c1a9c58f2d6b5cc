import json

import pytest


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_claims_are_tests_with_no_conftest(pytester, lemmas, workers):
    pytester.makepyfile(test_mine=lemmas)
    result = pytester.runpytest_subprocess("--claim-json", "run.json", "--claim-seed", "3", *workers)
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.re_match_lines(
        [r"claim +verdict +informative +tightness", r"true_lemma +survived +21 of 21 +0.5"]
    )
    result.stdout.fnmatch_lines(
        ["mine/false: refuted (expected survived)", "  n = 7", "  7 > 6"], consecutive=True
    )
    stored = json.loads((pytester.path / "run.json").read_text())
    assert (stored["format"], stored["seed"], len(stored["claims"])) == (1, 3, 3)


def test_k_selects_a_claim_and_marks_apply(pytester, lemmas):
    marked = lemmas.replace(
        '@claim("mine/', 'import pytest\n@pytest.mark.skip(reason="later")\n@claim("mine/'
    )
    pytester.makepyfile(test_mine=marked)
    result = pytester.runpytest_subprocess("-k", "true_lemma or mine/false")
    result.assert_outcomes(passed=1, skipped=1, deselected=1)


def test_a_forgotten_json_name_does_not_cost_the_test_file(pytester, lemmas):
    file = pytester.makepyfile(test_mine=lemmas)
    before = file.read_text()
    result = pytester.runpytest_subprocess("--claim-json", "test_mine.py")
    result.stderr.fnmatch_lines(["*test_mine.py*looks like input*"])
    assert (result.ret, file.read_text()) == (pytest.ExitCode.USAGE_ERROR, before)


def test_a_strangers_run_is_left_alone(pytester):
    pytester.makepyfile("import sys\ndef test_it(): assert 'gammaregret.theory' not in sys.modules")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1)
    result.stdout.no_fnmatch_line("*= claims =*")


FIXTURES = """
import warnings

import pytest
from hypothesis import example, strategies as st
from gammaregret import at_most, claim

pytestmark = pytest.mark.usefixtures("used")
SMALL, seen = {"n": st.integers(0, 9)}, []

def setup_module():
    seen.append("module")

def setup_function(function):
    seen.append(function.__name__)

def pytest_generate_tests(metafunc):
    if "generated" in metafunc.fixturenames:
        metafunc.parametrize("generated", [8, 9])

@pytest.fixture
def used():
    seen.append("used")

@pytest.fixture(autouse=True)
def automatic():
    seen.append("automatic")

@pytest.fixture(scope="module", params=[5, 20])
def top(request):
    return request.param

@pytest.fixture
def n():
    raise AssertionError("a strategy comes before a fixture")

@claim("set/up", over=SMALL)
def signed(n, tmp_path, request, rng, slack=0):
    assert tmp_path.is_dir() and request.node.name == "set/up"
    assert {"module", "signed", "used", "automatic"} <= set(seen)
    return at_most(n, 9 + slack)

another_name = signed

@claim(over={"n": lambda top: st.integers(0, top)}, regimes={"end": lambda n, top: n == top})
def made(n):
    return at_most(n, 9)

@pytest.mark.parametrize("a", [0, pytest.param(-1, marks=pytest.mark.xfail(strict=True))])
@claim(over=st.integers(0, 9).map(lambda n: {"n": n}))
@pytest.mark.parametrize("b", [9])
def both(n, a, b):
    yield at_most(n, a + b)

@example(n=77)
@claim(over=SMALL)
def hooked(n, generated):
    return at_most(n, 10 * generated - 10)

@claim(over=SMALL)
def skips(n):
    pytest.importorskip("no_such_module")

@claim(over=st.just(0).map(lambda _: pytest.skip("in a strategy")))
def skips_early(n):
    return at_most(n, 9)

@claim(over=SMALL)
def gives_up(n):
    pytest.xfail("later")

@pytest.mark.filterwarnings("error")
@claim(over=SMALL)
def warns(n):
    warnings.warn("loud")
    return at_most(n, 9)

@claim(over=SMALL)
def forgot(n, m):
    return at_most(n, m)

@claim("E[n] < 8.5", over=SMALL)
def odd(n):
    return at_most(n, 8)

class TestWide:
    limit = 9

    def setup_method(self):
        self.ready = True

    @claim(over=SMALL)
    def method(self, n, tmp_path):
        assert self.ready
        return at_most(n, self.limit)

    @staticmethod
    @claim(over=SMALL)
    def static(n):
        return at_most(n, 9)

class TestNarrow(TestWide):
    limit = 3
"""

READER = """
import pytest

def pytest_collection_modifyitems(items):
    for item in items:
        assert isinstance(item, pytest.Function) and "automatic" in item.fixturenames
        assert item.function.__module__ == "test_mine" and item.location[1] > 10
"""


def test_a_claim_has_all_that_pytest_gives_a_function(pytester, command, monkeypatch):
    monkeypatch.chdir(pytester.path)
    pytester.makepyfile(test_mine=FIXTURES, conftest=READER)
    quick = ["--claim-effort", "quick"]
    result = pytester.runpytest_subprocess(*quick, "--claim-json", "run.json", "--junitxml", "run.xml")
    result.assert_outcomes(passed=7, failed=5, skipped=2, xfailed=2, errors=1)
    result.stdout.fnmatch_lines(["*fixture 'm' not found", "*UserWarning: loud*"])
    rows = json.loads((pytester.path / "run.json").read_text())["claims"]
    refuted = {row["id"]: row["witness_file"] for row in rows if row["verdict"] == "refuted"}
    assert set(refuted) == {"made[20]", "both[9--1]", "hooked[8]", "E[n] < 8.5", "TestNarrow::method"}
    assert len({row["witness_file"] for row in rows}) == len(rows)
    assert 'name="hooked[9]"' in (pytester.path / "run.xml").read_text()

    assert "pytest 'test_mine.py::made[20]'" in command("replay", refuted["made[20]"]).err
    assert "pytest test_mine.py::TestNarrow::method" in command("replay", refuted["TestNarrow::method"]).err
    assert "9 > 8" in command("replay", refuted["E[n] < 8.5"]).out

    result = pytester.runpytest_subprocess(*quick, "--lf", "-v")
    result.assert_outcomes(failed=5, errors=1)
    assert "test_mine.py::E[n] < 8.5 FAILED" in result.stdout.str()
    chosen = [f"test_mine.py::{name}" for name in ("set/up", "made[5]", "hooked", "TestWide::method")]
    result = pytester.runpytest_subprocess(*quick, *chosen, "-k", "sign or made or method")
    result.assert_outcomes(passed=3, deselected=2)


LEANING = """
from hypothesis import strategies as st
from gammaregret import at_most, claim

@claim(over={"n": st.integers(0, 9)}, uses=["lemma", "known", "lema"], note="Left out: γ = 1.")
def theorem(n):
    return at_most(n, 9)

@claim(over={"n": st.integers(0, 9)}, expected="refuted")
def known(n):
    return at_most(n, 1)
"""

STEPS = """
import pytest
from hypothesis import strategies as st
from gammaregret import at_most, claim

@claim(over={"n": st.integers(0, 9)}, uses="step")
def lemma(n):
    return at_most(n, 9)

@pytest.mark.parametrize("top", [9, 8])
@claim(over={"n": st.integers(0, 9)})
def step(n, top):
    return at_most(n, top)
"""


def test_refuted_steps_come_through_xdist_to_a_console_without_greek(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    pytester.makepyfile(test_theorem=LEANING, test_steps=STEPS)
    result = pytester.runpytest_subprocess("-n", "2", "-k", "not known", "--claim-json", "run.json")
    result.assert_outcomes(passed=3, failed=1)
    assert {
        "  Left out: \\u03b3 = 1.",
        "theorem leans on a refuted step: step, known",
        "theorem uses 'lema', but no claim has this id: did you mean 'lemma'?",
    } <= set(result.outlines)
    rows = {row["id"]: row for row in json.loads((pytester.path / "run.json").read_text())["claims"]}
    assert (rows["lemma"]["leans_on"], rows["theorem"]["unknown_uses"]) == (["step"], {"lema": "lemma"})


CLASH = """
from hypothesis import strategies as st
from gammaregret import at_most, claim
{top}
@claim(over={{"x": st.floats(0, 1)}})
def small(x):
    {body}
    return at_most(x, common.C)
"""


def two_folders(pytester, top, body, *more):
    for folder, constant in (("a", 2), ("b", 0.5)):
        files = dict.fromkeys(["common", "lib/inner"], f"C = {constant}") | dict.fromkeys(more, "")
        files |= {"helper": "import common", f"test_{folder}": CLASH.format(top=top, body=body)}
        pytester.makepyfile(**{f"{folder}/{name}": text for name, text in files.items()})
    return pytester.runpytest_subprocess("--claim-effort", "quick")


@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("import common", "pass"),
        ("", "import common"),
        ("import importlib", "common = importlib.import_module('common')"),
        ("from lib import inner as common", "pass"),
        ("import sys; sys.path.insert(0, __file__[:-9] + 'lib'); import inner as common", "pass"),
    ],
)
def test_no_claim_is_checked_with_another_folders_module(pytester, top, body):
    result = two_folders(pytester, top, body)
    result.stdout.fnmatch_lines(["*under pytest it gets ?/*.py in place of ?/*.py: rename one*"])
    result.stdout.fnmatch_lines(["FAILED b/test_b.py::small*"])


def test_packages_keep_their_modules_apart(pytester):
    result = two_folders(pytester, "from . import common", "pass", "__init__")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["small: refuted*"])
