"""The passes over large arrays, in which the kernel update on continuous states spends its time.

Each reads four rows at once and serves two vectors, so that a number fetched from memory is used at least
twice and the sums stay in vector registers. Vectors are padded with zeros to a multiple of four.
"""

from ..._base.checks import Floats, Ints
from ..running.compiled import jit, jit_sums

Rows = tuple[Floats, Floats, Floats, Floats]
Four = tuple[float, float, float, float]


def padded(size: int) -> int:
    return (size + 3) // 4 * 4


@jit_sums
def _dots(rows: Rows, x: Floats, y: Floats) -> tuple[Four, Four]:
    """The inner products of the rows with x, and with y."""
    a, b, c, d = rows
    ax = bx = cx = dx = ay = by = cy = dy = 0.0
    for j in range(len(a)):
        ax, bx, cx, dx = ax + a[j] * x[j], bx + b[j] * x[j], cx + c[j] * x[j], dx + d[j] * x[j]
        ay, by, cy, dy = ay + a[j] * y[j], by + b[j] * y[j], cy + c[j] * y[j], dy + d[j] * y[j]
    return (ax, bx, cx, dx), (ay, by, cy, dy)


@jit_sums
def _add(rows: Rows, u: Four, v: Four, x: Floats, y: Floats) -> None:
    """x += u · rows and y += v · rows."""
    a, b, c, d = rows
    for j in range(len(a)):
        p, q, r, s = a[j], b[j], c[j], d[j]
        x[j] += u[0] * p + u[1] * q + u[2] * r + u[3] * s
        y[j] += v[0] * p + v[1] * q + v[2] * r + v[3] * s


@jit
def block(packed: Floats, i: int) -> Rows:
    """Rows i to i + 3 of a lower triangle, which are stored together, all with the length of the last."""
    start, size = i * (i + 4) // 2, i + 4
    rows = packed[start:]
    return rows[:size], rows[size : 2 * size], rows[2 * size : 3 * size], rows[3 * size : 4 * size]


@jit_sums
def explain(packed: Floats, n: int, columns: Floats, squares: Floats) -> None:
    """‖L⁻¹k‖² for each column k, where `packed` is L⁻¹. Spare columns make their number even."""
    for c in range(len(squares)):
        squares[c] = 0.0
    for i in range(0, n, 4):
        for c in range(0, len(columns), 2):
            u, v = _dots(block(packed, i), columns[c], columns[c + 1])
            squares[c] += u[0] ** 2 + u[1] ** 2 + u[2] ** 2 + u[3] ** 2
            if c + 1 < len(squares):
                squares[c + 1] += v[0] ** 2 + v[1] ** 2 + v[2] ** 2 + v[3] ** 2


@jit_sums
def solve(packed: Floats, n: int, x: Floats, y: Floats, solved: Floats) -> float:
    """Add L⁻ᵀL⁻¹x and L⁻ᵀL⁻¹y to the rows of `solved`, in one pass over L⁻¹. Gives ‖L⁻¹x‖²."""
    square = 0.0
    for i in range(0, n, 4):
        rows = block(packed, i)
        u, v = _dots(rows, x, y)
        _add(rows, u, v, solved[0], solved[1])
        square += u[0] ** 2 + u[1] ** 2 + u[2] ** 2 + u[3] ** 2
    return square


@jit_sums
def combine(table: Floats, size: int, members: Ints, u: Floats, v: Floats, x: Floats, y: Floats) -> None:
    """x = Σ u_i · table[i] and y = Σ v_i · table[i], over the rows i in `members`, and `size` columns."""
    for j in range(size):
        x[j] = y[j] = 0.0
    last = len(members) - 1
    for m in range(0, len(members), 4):
        a, b, c, d = (
            members[m],
            members[min(m + 1, last)],
            members[min(m + 2, last)],
            members[min(m + 3, last)],
        )
        rows = table[a, :size], table[b, :size], table[c, :size], table[d, :size]
        # Past the end, the last row stands in with weight 0.
        real = (
            m + 1 <= last,
            m + 2 <= last,
            m + 3 <= last,
        )
        us = u[a], u[b] * real[0], u[c] * real[1], u[d] * real[2]
        vs = v[a], v[b] * real[0], v[c] * real[1], v[d] * real[2]
        _add(rows, us, vs, x, y)


@jit_sums
def times(vector: Floats, rows: Floats, out: Floats) -> None:
    """out = vector · rows."""
    for j in range(len(out)):
        out[j] = 0.0
    for i in range(len(vector)):
        weight, row = vector[i], rows[i]
        for j in range(len(out)):
            out[j] += weight * row[j]


@jit_sums
def dot(x: Floats, y: Floats) -> float:
    total = 0.0
    for j in range(len(x)):
        total += x[j] * y[j]
    return total
