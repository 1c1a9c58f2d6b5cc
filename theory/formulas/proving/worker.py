"""The process in which z3 runs. It answers each line of JSON with one.

z3 can overlook its limits, and it can crash. So it runs here, and a watchdog ends this process at a deadline.
"""

import faulthandler
import json
import os
import signal
import sys
from typing import Any

import z3

MOST_MEGABYTES = 1000
DIGITS = 30  # Of an algebraic number.


def answer(script: str, method: str, limit: int) -> dict[str, Any]:
    context = z3.Context()  # A new one, so that no answer depends on the questions before it.
    if method == "smt":
        solver = z3.SimpleSolver(ctx=context)
    else:
        steps = [z3.Tactic(name, context) for name in ("simplify", "propagate-values", "solve-eqs")]
        shuffled = {"shuffle_vars": True, "seed": int(method)} if method.isdigit() else {}
        solver = z3.Then(*steps, z3.With(z3.Tactic("qfnra-nlsat", context), **shuffled)).solver()
    solver.set("rlimit", limit)
    solver.from_string(script)
    status, values = str(solver.check()), {}
    if status == "sat":
        model = solver.model()
        for name in model.decls():
            value = model[name].approx(DIGITS) if z3.is_algebraic_value(model[name]) else model[name]
            if z3.is_rational_value(value):
                values[name.name()] = value.as_string()
    counts = solver.statistics()
    spent = counts.get_key_value("rlimit count") if "rlimit count" in counts.keys() else 0  # noqa: SIM118
    return {"status": status, "values": values, "spent": spent}


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    z3.set_param("memory_max_size", MOST_MEGABYTES)
    with open(os.devnull, "w") as nowhere:
        for line in sys.stdin:
            *question, seconds = json.loads(line)
            faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
            reply = answer(*question)
            faulthandler.cancel_dump_traceback_later()
            print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
