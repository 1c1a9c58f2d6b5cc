import time

import numpy as np


def fastest(*runs, rounds):
    """The least processor time of each run. They take turns, so that a busy spell slows all alike."""

    def seconds(run):
        start = time.process_time()
        run()
        return time.process_time() - start

    return np.min([[seconds(run) for run in runs] for _ in range(rounds)], axis=0)
