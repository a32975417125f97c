"""Peer baseline: the diffusion of docs/methods/vigilance-fit.md, by PyDDM's C solver.

Takes one JSON argument. Prints one JSON line: for each onset, the chance of a decision in each step of the trial, and the
CPU seconds that PyDDM took."""
import json
import sys
import time
from types import SimpleNamespace
from typing import ClassVar

import numpy as np
import pyddm

a = SimpleNamespace(**json.loads(sys.argv[1]))

# PyDDM has two bounds about 0. Its axis is shifted so that the lower lies `depth` below the start, out of reach.
half = (a.bound + a.depth) / 2
start = half - a.bound
ticks = round(a.step / a.dt)


class Drift(pyddm.Drift):
    name = "leaky, with a signal"
    required_parameters: ClassVar[list[str]] = []
    required_conditions: ClassVar[list[str]] = ["onset"]

    def get_drift(self, t, x, conditions, **_):
        age = (t + a.dt / 2) / a.step - conditions["onset"]
        return a.noise_drift + a.signal_drift * (0 < age < a.signal_steps) - a.leak * (x - start)


pyddm.set_N_cpus(1)
began, chances = time.process_time(), []
for onset in a.onsets:
    steps = onset + a.ages
    model = pyddm.Model(drift=Drift(), noise=pyddm.NoiseConstant(noise=1), bound=pyddm.BoundConstant(B=half),
                        IC=pyddm.ICPoint(x0=start), overlay=pyddm.OverlayNone(), dx=a.dx, dt=a.dt, T_dur=steps * a.step + a.dt)
    by_tick = model.solve_numerical_c(conditions={"onset": onset}).pdf("correct") * a.dt
    chances.append(np.reshape(by_tick[1:][:steps * ticks], (steps, ticks)).sum(axis=1).tolist())
print(json.dumps({"chances": chances, "seconds": time.process_time() - began}))
