import re
import runpy
from pathlib import Path

import pytest

from docs.generate import HORIZONS, claims_page
from gammaregret.theory.ledger import CLAIMS, LEDGER, LIBRARY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def test_the_page_of_claims_is_not_stale():
    assert read("docs/claims.md") == claims_page(), "run `make docs`"


def test_the_page_of_classics_has_each_result_as_expected_and_each_regret_theorems_horizon():
    for id, claim in LIBRARY.items():
        assert claim.seen
        assert f"| `{id}` | {claim.source} | {claim.seen} | {claim.expected} |" in read("docs/classics.md")
    assert {id for id in LIBRARY if re.search(r"/thm-[\d.]+$", id)} - {"abbasi11/thm-2"} == set(HORIZONS)


def test_every_refuted_reading_has_its_erratum():
    assert not [
        c.id for c in LEDGER.values() if c.expected == "refuted" and c.id not in read("docs/errata.md")
    ]


def test_links_and_ids_lead_somewhere():
    for page in PAGES:
        assert set(re.findall(r"`((?:liu|mend|yeh|toolbox|[a-z]+\d\d)/[\w.-]+)`", read(page))) <= set(
            CLAIMS
        ), page
        for target in re.findall(r"\]\(([^)#]+)", read(page)):
            assert (page.parent / target).exists(), (page, target)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in read(page)], ids=lambda page: page.name
)
def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("page.py").write_text(
        "\n".join(re.findall(r"```python\n(.*?)```", read(page), re.DOTALL)), encoding="utf-8"
    )
    assert runpy.run_path("page.py")
