"""Peer baseline: PyDDM fits a diffusion to each cell of one person's searches, with its default optimiser.

Takes the table of Wolfe et al. (2010), a task and a subject. Prints the log-likelihood as a line of JSON."""
import json
import logging
import sys

import pandas as pd
import pyddm

logging.disable(logging.WARNING)
trials = pd.read_csv(sys.argv[1])
trials = trials[(trials.task == sys.argv[2]) & (trials.subj == int(sys.argv[3])) & trials.rt.between(1, 7999)]
trials = trials.assign(seconds=trials.rt / 1000, correct=1 - trials.error)

total = 0.0
for _, cell in trials.groupby(["size", "target"]):
    sample = pyddm.Sample.from_pandas_dataframe(cell[["seconds", "correct"]], "seconds", "correct")
    model = pyddm.gddm(drift="drift", bound="bound", starting_position="start", nondecision="delay", T_dur=8,
                       parameters={"drift": (0, 8), "bound": (0.3, 5), "start": (-0.8, 0.8), "delay": (0, 0.8)})
    model.fit(sample, verbose=False)
    total -= model.get_fit_result().value()
print(json.dumps({"log_likelihood": total}))
