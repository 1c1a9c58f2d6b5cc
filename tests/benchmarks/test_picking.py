"""The cost of picking J points by largest variance."""

import time
import tracemalloc

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from gammaregret.algorithms import GenerativeKernelQ
from gammaregret.algorithms.kernel.max_variance import pick_points
from gammaregret.mdps import Gaussian, Gram, garnet

KERNEL, RIDGE = Gaussian(4.0), 0.01
CANDIDATES = np.random.default_rng(0).uniform(-1, 1, (20_000, 4))


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def peak_bytes(function, *arguments):
    tracemalloc.start()
    function(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def refit(picked):
    factor = cholesky(KERNEL(picked, picked) + RIDGE * np.eye(len(picked)), lower=True)
    return (solve_triangular(factor, KERNEL(picked, CANDIDATES), lower=True) ** 2).sum(axis=0).argmin()


def test_picking_among_continuous_candidates(benchmark, figure):
    benchmark.group = "picking"
    counts = benchmark.pedantic(pick_points, (KERNEL, CANDIDATES, RIDGE, 1000), rounds=2)
    ours = benchmark.stats.stats.min
    sizes = np.linspace(1, 1000, 11).astype(int)  # The refits in between are interpolated.
    refitting = np.trapezoid([seconds(refit, CANDIDATES[:size]) for size in sizes], sizes)
    figure("Picking 1,000 of 20,000: seconds", ours)
    figure("Picking 1,000 of 20,000: speed-up over refitting", refitting / ours, "at least 30")
    figure(
        "Picking: exponent of J",
        np.log2(seconds(pick_points, KERNEL, CANDIDATES, RIDGE, 2000) / ours),
        "at most 2",
    )
    figure(
        "Picking: exponent of N",
        np.log2(ours / seconds(pick_points, KERNEL, CANDIDATES[::2], RIDGE, 1000)),
        "about 1",
    )
    figure(
        "Picking: doubles of memory over J·N",
        peak_bytes(pick_points, KERNEL, CANDIDATES, RIDGE, 1000) / 16e7,
        "O(1)",
    )
    assert counts.sum() == 1000


def test_a_million_points_on_a_finite_mdp(benchmark, figure):
    benchmark.group = "picking"
    mdp, gram = (
        garnet(gamma=0.9, states=10, actions=4),
        Gram(0.5 ** np.abs(np.arange(40) - np.arange(40)[:, None])),
    )
    few, many = (GenerativeKernelQ(gram, points, rounds=20) for points in (10**3, 10**6))
    few.fit(mdp)
    fit = benchmark.pedantic(many.fit, (mdp,), rounds=2)
    figure("Finite fit, 40 pairs, J = 10⁶: seconds", benchmark.stats.stats.min, "seconds")
    figure(
        "Finite fit: memory at J = 10⁶ over 10³", peak_bytes(many.fit, mdp) / peak_bytes(few.fit, mdp), "1"
    )
    assert fit.samples == 2 * 10**7
