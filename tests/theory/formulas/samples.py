"""True formulas that use every part of the notation, each as a statement and its facts."""

DISCOUNTED, EPISODIC = "discounted MDP", "episodic MDP"
MATRICES = r"A, B \in \mathbb{R}^{d \times d}; x, y \in \mathbb{R}^d"

SAMPLES = [
    (r"x \le a^2 + 2b", r"x, a, b \ge 0; x \le a\sqrt{x} + b"),
    (r"(x)_+ - (y)_+ \le ||x| - |y|| + |x - y|", ""),
    (r"x \wedge y \le \lfloor x \vee y \rfloor + 1 \le \lceil \max\{x, y\} \rceil + 1", ""),
    (r"\log_2 x + \log^2 x \le e^x + \sqrt[3]{x} + \tanh(x)", r"x \ge 1"),
    (r"\mathbb{1}\{x > a\} \le x/a", r"x \ge 0, a > 0"),
    (r"\binom{n}{k} \le n!", r"1 \le k \le n"),
    (r"f(x+y) \le 2f(x) + 2 f(y)", "f(x) := x^2"),
    (r"g(x) \ge 0", r"g(x) := \begin{cases} x & x > 0 \\ -x & \text{otherwise} \end{cases}"),
    (r"\sum_{j<k} a_j a_k \le \frac{n-1}{2} \sum_{i=1}^n a_i^2", ""),
    (r"\sum_{j \ne i} a_j \le n \max_{1 \le j \le n} a_j", r"a_j \ge 0; i \in [n]"),
    (r"\prod_{i=1}^n (1 - a_i) \ge 1 - \sum_i a_i", r"0 \le a_1, \dots, a_n \le 1"),
    (r"a_n \le a_0 \rho^n", r"0 \le a_{t+1} \le \rho a_t; 0 < \rho < 1"),
    (
        r"\sum_{k=1}^n \frac{z_k}{\sqrt{Z_{k-1}}} \le (\sqrt2+1)\sqrt{Z_n}",
        r"0 \le z_k \le Z_{k-1}; Z_k := \max\{1, \sum_{i=1}^k z_i\}",
    ),
    (
        r"\sum_{i=1}^t \alpha_t^i = 1",
        r"H \in \mathbb{N}; \alpha_t := \frac{H+1}{H+t}; \alpha_t^i := \alpha_i \prod_{j=i+1}^t (1-\alpha_j)",
    ),
    (
        r"\sum_{t=1}^n \min\{1, \|x_t\|_{V_{t-1}^{-1}}^2\} \le 2 \log \frac{\det V_n}{\det V_0}",
        r"x_t \in \mathbb{R}^d; \lambda > 0; V_0 := \lambda I; V_{t+1} := V_t + x_{t+1} x_{t+1}^\top",
    ),
    (r"B^{-1} \preceq A^{-1}", r"0 \prec A \preceq B"),
    (
        r"\lambda_{\min}(A) \|x\|_2^2 \le x^\top A x \le \mathrm{tr}(A) \langle x, x\rangle",
        rf"{MATRICES}; A \succeq 0",
    ),
    (r"\|A x\|_2 \le \|A\|_2 \|x\|_1 \le \|A\|_F d \|x\|_\infty", MATRICES),
    (r"\|A B\|_\infty \le \|A\|_\infty \|B^\top\|_1", MATRICES),
    (r"\|A^{1/2} x\|_2 = \|x\|_A", rf"{MATRICES}; A \succ 0"),
    (r"\|x \odot y\|_1 \le \|x\|_3 \|y\|_{1.5}", MATRICES),
    (r"2\mathrm{TV}(p, q)^2 \le \mathrm{KL}(p \Vert q)", r"p, q \in \Delta_n; q > 0"),
    (r"-\sum_i p_i \log p_i \le \log n", r"p \in \Delta_n"),
    (r"\mathrm{Var}_{i \sim p}[x_i] \le \mathbb{E}_{i \sim p}[x_i]", r"p \in \Delta_n; x_i \in [0,1]"),
    (r"\sum_{t=1}^T \frac{1}{t} = O(\log T)", ""),
    (r"\sqrt{T} \log^2 T = \tilde{O}(\sqrt T)", r"T \ge 2"),
    (
        r"\|V^* - V^\pi\|_\infty \le \frac{2\gamma}{1-\gamma} \|V - V^*\|_\infty",
        rf"{DISCOUNTED}; \pi := \mathrm{{greedy}}(V)",
    ),
    (
        r"\|V_k - V^*\|_\infty \le \frac{\gamma^k}{1-\gamma}",
        rf"{DISCOUNTED}; V_0 := 0; V_{{k+1}} := \mathcal{{T}} V_k",
    ),
    (
        r"V^{\pi'}(\mu) - V^\pi(\mu) = \frac{1}{1-\gamma} \sum_{s,a} d^{\pi'}_\mu(s) \pi'(a|s) A^\pi(s,a)",
        DISCOUNTED,
    ),
    (r"Q^\pi(s,a) = r(s,a) + \gamma \mathbb{E}_{s' \sim P(\cdot|s,a)}[V^\pi(s')]", DISCOUNTED),
    (r"V^\pi = (I - \gamma P^\pi)^{-1} r^\pi", DISCOUNTED),
    (r"Q^\pi = r + \gamma P^\pi Q^\pi", DISCOUNTED),
    (
        r"Q^\pi - \hat{Q}^\pi = \gamma (I - \gamma \hat{P}^\pi)^{-1} (P - \hat{P}) V^\pi",
        rf"{DISCOUNTED}; \hat{{r}} = r",
    ),
    (r"V^*(s) = Q^*(s, \pi^*(s))", DISCOUNTED),
    (r"\|(\mathcal{T}^\pi)^k Q - Q^\pi\|_\infty \le \gamma^k \|Q - Q^\pi\|_\infty", DISCOUNTED),
    (
        r"\|\hat{V}^* - V^*\|_\infty \le \frac{\|\hat{r} - r\|_\infty}{1 - \gamma}",
        rf"{DISCOUNTED}; \hat{{P}} = P",
    ),
    (r"Q^*_h(s,a) = r_h(s,a) + P_h V^*_{h+1}(s,a)", EPISODIC),
    (r"V^\pi_1(\mu) = \sum_{h=1}^H \sum_{s,a} d^\pi_h(s,a) r_h(s,a)", EPISODIC),
    (r"V_h(s) \ge V^*_h(s)", rf"{EPISODIC}; Q_h \ge r_h + P_h V_{{h+1}}; V_h(s) := \max_a Q_h(s,a)"),
]
