import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from gammaregret.collection.citations import graph_of
from gammaregret.collection.loading import unload
from gammaregret.collection.selection import select
from gammaregret.theory.ledger import LEDGER

HEAD = "from hypothesis import strategies as st\nfrom gammaregret import at_most, claim\n"
SCRIPT = "open('ran', 'w').close()\n"


def lemma(name="lemma", bound="9", options="", body="pass"):
    over = "over={'n': st.integers(0, 9)}"
    return f"{HEAD}@claim({options}{over})\ndef {name}(n):\n    {body}\n    return at_most(n, {bound})\n"


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def selected(*patterns):
    names, _ = select(patterns)
    return [f"{name.file.relative_to(Path.cwd())}::{name.id}" if name.file else name.id for name in names]


def bounds(*patterns):
    """The bound of each claim, in turn and then backwards, in this one process."""
    names = pickle.loads(pickle.dumps(select(patterns)[0]))
    found = [name.find()(0).bound for name in [*names, *reversed(names)]]
    assert found == found[::-1]
    return found[: len(names)]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    unload()


@pytest.mark.parametrize(
    ("top", "body", "extra"),
    [
        ("import common", "pass", "a/data.txt"),
        ("", "import common", "a/data.txt"),
        ("", "import importlib; common = importlib.import_module('common')", "a/data.txt"),
        ("import common", "pass", "{}/__init__.py"),
        ("from . import common", "pass", "{}/__init__.py"),
        ("", "from . import common", "a/data.txt"),
        ("from lib import inner as common", "pass", "a/data.txt"),
        ("import sys; sys.path.insert(0, __file__[:-9] + 'lib')", "import inner as common", "a/data.txt"),
    ],
)
def test_each_folder_has_its_own_modules(top, body, extra):
    path = list(sys.path)
    for folder, limit in (("a", 10), ("b", 20)):
        write({f"{folder}/{name}.py": f"LIMIT = {limit}" for name in ("common", "lib/inner")})
        write({f"{folder}/claims.py": f"{top}\n{lemma(bound='common.LIMIT', body=body)}"})
        write({extra.format(folder): ""})
    assert bounds("a/claims.py", "b/claims.py") == bounds(".") == [10, 20]
    unload()
    assert sys.path == path
    assert not {"common", "claims", "lib", "a"} & set(sys.modules)


@pytest.mark.parametrize("order", [1, -1])
def test_a_module_from_the_path_does_not_hide_a_neighbour(monkeypatch, order):
    monkeypatch.syspath_prepend("shared")
    uses_it = "import limits\n" + lemma(bound="limits.TOP")
    write({"shared/limits.py": "TOP = 1", "b/limits.py": "TOP = 2", "a/x.py": uses_it, "b/x.py": uses_it})
    write({"b/random.py": ""} if order < 0 else {})
    assert bounds(*["a", "b"][::order]) == [1, 2][::order]
    unload()
    del sys.modules["limits"]


def test_packages_import_as_they_do_under_python_m():
    top = (
        "import logging, pkg.sub.deep\nfrom .. import TOP\nfrom ..logging import MORE\nlogging.getLogger()\n"
    )
    write({"pkg/__init__.py": "TOP = 3\n" + lemma("first"), "pkg/logging.py": "MORE = 4"})
    write(
        {
            "pkg/sub/__init__.py": "",
            "pkg/sub/logging.py": "",
            "pkg/sub/deep.py": top + lemma(bound="TOP + MORE"),
        }
    )
    assert bounds("pkg") == [9, 7]


def test_odd_names_of_files_disturb_nothing():
    write({f"{name}.py": lemma() for name in ("v1.2", "my-lemmas", "twin", "__main__", "time")})
    write({"twin/__init__.py": "", "colorsys.py": "TOP = 6"})
    write({"random.py": "import random\n" + lemma(bound="random.Random(0).randint(7, 7)")})
    write({"statistics.py": "TOP = 5", "user.py": lemma(bound="TOP + colorsys.TOP", body="import colorsys")})
    write({"user.py": "import time\ntime.time()\nfrom statistics import TOP\n" + Path("user.py").read_text()})
    assert bounds(".") == [9, 9, 7, 9, 9, 11, 9]
    select(["user.py"])[0][0].find()
    assert __import__("colorsys").rgb_to_hsv
    assert __import__("statistics").NormalDist


def test_dataclasses_and_pickle_work():
    top = "from __future__ import annotations\nimport dataclasses, pickle\n"
    top += "@dataclasses.dataclass\nclass Limit:\n    top: int = 9\n"
    text = top + lemma(bound="pickle.loads(pickle.dumps(Limit())).top")
    write(dict.fromkeys(["a/x.py", "b/x.py", "b/json.py", "b/v1.2.py"], text))
    assert bounds("a", "b") == [9] * 4


def test_a_folder_runs_only_files_that_make_claims():
    maker = (
        HEAD + "def make(top):\n    return claim('made', over={})(lambda: at_most(0, top))\nshort = claim()\n"
    )
    write({f"{folder}/x.py": SCRIPT + lemma() for folder in (".hidden", "env", "build")})
    write({"env/pyvenv.cfg": "", "setup.py": SCRIPT, "old.py": "print 'x'", "makers.py": maker})
    write({"train.py": "import gammaregret.mdps, makers\n" + SCRIPT, "claims.txt": lemma()})
    write({"guarded.py": f"import makers\n{SCRIPT}if __name__ == '__main__':\n    makers.make(1)"})
    write(
        {
            "one.py": "from makers import make as m\none = m(1)",
            "two.py": "import makers\ntwo = makers.make(2)",
        }
    )
    write({"sub/g.py": "import gammaregret as g\n@g.claim()\ndef dotted(): return g.at_most(0, 1)"})
    write({"three.py": "from makers import short, at_most\n@short\ndef three(): return at_most(0, 1)"})
    assert selected(".") == ["one.py::made", "three.py::three", "two.py::made", "sub/g.py::dotted"]
    assert not Path("ran").exists()


def test_an_imported_claim_is_checked_once():
    write(
        {"steps.py": lemma("step") + lemma(), "main.py": "from steps import step, lemma as old\n" + lemma()}
    )
    assert sorted(selected("main.py", "steps.py")) == ["main.py::lemma", "steps.py::lemma", "steps.py::step"]
    assert selected("main.py") == ["main.py::step", "steps.py::lemma", "main.py::lemma"]
    write({"twice.py": lemma("one", options="'same', ") + lemma("two", options="'same', ")})
    assert "2 claims with the id 'same'" in select(["twice.py"])[1][0]


def test_a_name_or_a_pattern_selects_within_a_file():
    write({"x.py": lemma("one", options="'lem 3*', ") + lemma("two", options="'lem 3b', ") + lemma("three")})
    star, b, three = selected("x.py")
    assert selected("x.py::lem 3*") == selected("x.py::one") == selected(".::one") == [star]
    assert selected("x.py::t*") == selected("x.py", "two", "three") == [b, three]
    assert selected("x.py", "lem*") == [star, b]
    assert selected("x.py", "liu/thm-4.2.1") == [star, b, three, "liu/thm-4.2.1"]
    assert all("/" in id for id in LEDGER)
    for patterns in (["x.py::thre"], ["x.py", "thre"]):
        with pytest.raises(ValueError, match=r"no claim of x\.py matches 'thre': did you mean 'three'"):
            select(patterns)


def test_a_file_that_cannot_be_loaded_costs_only_itself():
    write({"exits.py": lemma() + "raise SystemExit(0)", "good.py": lemma(), "slip.py": lemma() + "def ("})
    write({"skips.py": "import pytest\npytest.skip('two\\nlines', allow_module_level=True)\n" + lemma()})
    (name,), errors = select([".", "exits.py", "other", "absent.py::x"])
    assert name.file.name == "good.py"
    starts = [
        "exits.py, line 7: sys.exit(0)",
        "skips.py, line 2: Skipped: two lines",
        "slip.py: Syntax",
        "there is no",
    ]
    assert [error[: len(start)] for error, start in zip(errors, starts, strict=True)] == starts


def test_workers_keep_folders_apart(command):
    for folder, limit in (("a", 9), ("b", 3), ("c", 9)):
        write({f"{folder}/common.py": f"TOP = {limit}"})
        write({f"{folder}/x.py": lemma(bound="common.TOP", body="import common")})
    rows = json.loads(command("verify", ".", "--workers", 2, "--effort", "quick", "--json", "-").out)[
        "claims"
    ]
    assert [row["verdict"] for row in rows] == ["survived", "refuted", "survived"]


def test_a_step_is_looked_for_in_the_nearest_place(command):
    theorem = lemma("theorem", options="uses=['lemma', 'far', 'theorem'], ")
    write({"a/x.py": theorem + lemma(), "b/x.py": theorem + lemma(bound="1")})
    write({"c/x.py": lemma("far", options="uses=['liu/ex-1.2-literal', 'liu/eq-3.3x'], ")})
    _, out, err = command("verify", ".", "--json", "-")
    rows = json.loads(out)["claims"]
    known = "liu/ex-1.2-literal"
    assert [row["leans_on"] for row in rows] == [[known], [], ["lemma", known], [], [known]]
    assert rows[0]["unknown_uses"] == {"liu/eq-3.3x": "liu/eq-3.3"}
    assert f"theorem leans on a refuted step: lemma, {known}\n" in err


def test_the_ledger_cites_nothing_unknown():
    keys, graph = graph_of(select([])[0])
    assert all(lemma.known for lemma in graph.values())
    assert [graph[key].id for key in keys] == list(LEDGER)


def test_steps_among_a_users_claims_need_no_ledger():
    write({"steps.py": lemma("step", options="expected='refuted', ") + lemma(options="uses='step', ")})
    write({"x.py": "from steps import lemma\n" + lemma("theorem", options="uses='lemma', ")})
    program = (
        "import sys; from gammaregret.runner.verifying import selection_of\n"
        "refuted = [each.id for each in selection_of(['x.py::theorem']).graph.values() if each.refuted]\n"
        "print(refuted, 'gammaregret.theory.ledger' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "['step'] False\n"
