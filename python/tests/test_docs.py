"""The examples in the docs, on files that are made here."""

import re
from datetime import datetime, timezone
from pathlib import Path

import numpy as np
import pytest
from pynwb import NWBHDF5IO, NWBFile, TimeSeries
from scipy.io import savemat

import heed


def examples(page):
    text = (Path(__file__).parents[2] / "docs/how-to" / page).read_text(encoding="utf-8")
    return re.findall(r"^```python test\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


FIRST_FIT, NWB, BPOD = examples("python.md")
(OWN_MODEL,) = examples("fit-trials.md")
SIGNAL, CATCH = 3.0, 6.0  # seconds


def run(block):
    names = {}
    exec(block, names)  # noqa: S102
    return names


def session():
    """Yield each trial's onset, first lick and end: 30 hits at 0.6 s, and 10 each of the other outcomes."""
    for onset in 0.5 + np.random.default_rng(1).exponential(4, 10):
        for delay in 0.4, 0.6, 0.8:
            yield onset, onset + delay, onset + delay
        yield onset, None, onset + SIGNAL
        yield np.nan, onset, onset
        yield np.nan, None, CATCH


def write_nwb():
    nwb = NWBFile("A test", "test", datetime(2024, 1, 15, tzinfo=timezone.utc))
    nwb.add_trial_column("signal_time", "When the signal began")
    start, licks = 100.0, []
    for onset, lick, end in session():
        nwb.add_trial(start_time=start, stop_time=start + end, signal_time=start + onset)
        licks += [start - 1] if lick is None else [start + lick, start + lick + 0.15]
        start += end + 5
    nwb.add_acquisition(TimeSeries(name="licks", data=np.ones(len(licks)), unit="n/a", timestamps=licks))
    with NWBHDF5IO("session.nwb", "w") as io:
        io.write(nwb)


def write_bpod(protocol="plain"):
    """Write the structure that Bpod's AddTrialEvents builds. Each trial opens with a pause of 1 s."""
    trials = []
    for i, (onset, lick, end) in enumerate(session()):
        signal = [np.nan, np.nan] if np.isnan(onset) else [1 + onset, 1 + end]
        states = {"Pause": [0, 1], "Noise": [1, 1 + np.fmin(onset, end)], "Signal": signal}
        licks = [0.5] * (i % 4 == 0) + ([] if lick is None else [1 + lick, 1.15 + lick][: 1 + i % 2])
        if protocol == "short signal" and not np.isnan(onset):
            states |= {"Signal": [1 + onset, 1.1 + onset], "Response": [1.1 + onset, 1 + end]}
        if protocol == "restarts":
            states |= {"Pause": [0, 0.2], "Noise": [[0.2, 0.7], [0.7, 1], states["Noise"]]}
            licks = sorted([0.7, 1, *(time for time in licks if time > 1)])
        if protocol == "aborts" and i % 6 == 0:
            unvisited = dict.fromkeys(["Noise", "Signal"], (np.nan, np.nan))
            trials.append({"States": {"Pause": [0, 0.5]} | unvisited, "Events": {"Port1In": [0.5]}})
        trials.append({"States": states, "Events": {"Tup": [1.0]} | ({"Port1In": licks} if licks else {})})
    savemat("session.mat", {"SessionData": {"nTrials": len(trials), "RawEvents": {"Trial": np.array(trials, object)}}})


@pytest.mark.parametrize(("recipe", "write"), [(NWB, write_nwb), (BPOD, write_bpod)], ids=["NWB", "Bpod"])
def test_from_a_rigs_file_to_a_fit(recipe, write):
    write()
    names = run(recipe)
    (row,) = names["described"].tables["summary"].itertuples()
    assert (row.hits, row.misses, row.false_alarms, row.correct_rejections) == (30, 10, 10, 10)
    assert row.reaction_time == pytest.approx(0.6)
    rough = {"starts": 1, "folds": 0, "intervals": False, "rivals": False}
    fitted = heed.vigilance.fit(names["trials"], columns=names.get("columns"), signal="3s", **rough).tables["trials"]
    assert len(fitted) == 60
    assert np.isfinite(fitted.log_likelihood).all()
    assert set(fitted.file) == {"tables.csv"}


@pytest.mark.parametrize("protocol", ["short signal", "restarts", "aborts"])
def test_the_bpod_recipe_follows_other_protocols(protocol):
    write_bpod(protocol)
    (row,) = run(BPOD)["described"].tables["summary"].itertuples()
    assert (row.hits, row.misses, row.false_alarms, row.correct_rejections) == (30, 10, 10, 10)
    assert row.reaction_time == pytest.approx(0.6)


def test_the_python_page():
    run(FIRST_FIT)
    assert Path("predictions.svg").read_text(encoding="utf-8").startswith("<svg")
    assert Path("first-fit/report.html").exists()


def test_a_model_of_ones_own_joins_the_comparison():
    assert (run(OWN_MODEL)["lead"] < 0).all()  # it is deaf, and these mice are not

    # With nothing left but guesses, heed's rival is the example's model, so the two must score alike.
    only_guesses = (
        'fix={"noise_rate": 1e-4, "signal_rate": 1e-3, "engagement": 1, "persistence": 0, "guess_after_hit": 0}'
    )
    names = run(OWN_MODEL.replace("rivals=False", "rivals=False, " + only_guesses))
    assert len(names["lead"]) >= 5
    assert names["lead"].abs().sum() / len(names["trials"]) < 0.01  # heed rounds each wait up to a step
