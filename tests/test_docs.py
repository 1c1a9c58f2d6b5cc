import re
import runpy
from pathlib import Path

import pytest

from docs.generate import ledger_page, printed_tightness
from gammaregret.theory.ledger import CLAIMS, LEDGER, LIBRARY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def test_the_page_of_the_ledger_is_not_stale():
    assert read("docs/ledger.md") == ledger_page(printed_tightness()), "run `docs/generate.py --no-figures`"


def test_each_classic_says_how_it_was_seen():
    assert all(claim.seen for claim in LIBRARY.values())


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
