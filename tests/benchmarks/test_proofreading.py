"""The time to proofread a paper, from the start of the command to its end."""

import json
import subprocess
import sys
import time
from pathlib import Path

STEPS = [  # As in real papers, most need context. No two are alike, so the cache is of no use at first.
    r"R_T \le N \sqrt{K T \log(T/\delta)} + \sum_{k=1}^K \Delta_k",
    r"\mathbb{E}[\sum_{t=1}^T X_t] \le N \sum_{t=1}^T \Pr(\hat\mu_t(a) > \mu(a) + \beta_t)",
    r"V_{k+1}(s) = \max_a r(s, a) + N \gamma \sum_{s'} P(s' \mid s, a) V_k(s')",
    r"\|\theta_{t+1} - \theta^*\|^2 \le (1 - \eta/N) \|\theta_t - \theta^*\|^2 + \eta^2 G^2",
    r"\sum_{t=1}^T \frac{1}{\sqrt{n_t(a_t)}} \le N \sqrt{K T}",
    r"(1 - \alpha_k) Q_{k-1}(a) + \alpha_k r_k + N = Q_k(a) + b_k",
    r"\Pr(\exists t \le T: S_t \ge x) \le \exp(-x^2 / (N T))",
    r"2 (n - 1) e^{-N n \epsilon^2} \le c \delta",
    r"\sum_{t=1}^T (x_t + N y_t) = \sum_{t=1}^T x_t + N \sum_{t=1}^T y_t",
    r"2 a b N \le N (a^2 + b^2)",
]


def seconds_for(folder, count):
    steps = (STEPS[n % len(STEPS)].replace("N", f"{count + n} ") for n in range(count))
    proofs = "".join(
        f"\\begin{{lemma}} So. \\end{{lemma}}\n\\begin{{proof}}\\[ {each} \\]\\end{{proof}}\n"
        for each in steps
    )
    head = r"\documentclass{article}\newtheorem{lemma}{Lemma}\begin{document}"
    (folder / "main.tex").write_text(f"{head}\n{proofs}\\end{{document}}\n")
    command = [Path(sys.executable).with_name("gammaregret"), "paper", "main.tex", "--json", "-"]
    start = time.perf_counter()
    out = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    seconds, statuses = time.perf_counter() - start, [step["status"] for step in json.loads(out)["steps"]]
    assert statuses.count("proved") + statuses.count("survived") == count // 5 == statuses.count("open") // 4
    return seconds


def test_a_long_paper(figure, tmp_path, monkeypatch):
    monkeypatch.setenv("GAMMAREGRET_CACHE", str(tmp_path / "cache"))
    first, again = (seconds_for(tmp_path, 1000) for _ in range(2))
    figure("Proofreading 1,000 steps: seconds", first, "at most 60")
    figure("Proofreading them again: seconds", again, "at most 5")
    figure("Proofreading 10 times as many: ratio of times", seconds_for(tmp_path, 10_000) / first, "10")
