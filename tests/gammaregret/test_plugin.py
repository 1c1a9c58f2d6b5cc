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
