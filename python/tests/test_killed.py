"""What is left when Python is killed, or only interrupted, during a call."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")

EYES = Path(__file__).parents[2] / "examples" / "eye-movements"
SCRIPT = """
import heed, pandas, pathlib, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
earlier, eyes = heed.vigilance.simulate(trials=30), pathlib.Path(sys.argv[1])
sys.stderr.isatty = lambda: True
try:
    heed.search.fit(
        eyes / "fixations.txt", displays=pandas.read_csv(eyes / "displays.csv"), positions=eyes / "positions.csv",
        screen="1280x1024", columns={"display": "stimulus"}, recover=1000, threads=1,
    )
except KeyboardInterrupt:
    print(earlier.path.exists())
"""


@pytest.fixture
def fitting(tmp_path):
    """A Python that has results from one call and is in another of many minutes, with tmp_path for its temporary files."""
    command, environment = [sys.executable, "-W", "ignore", "-c", SCRIPT, EYES], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as python:
        assert b"%" in python.stderr.read(30)
        assert list(tmp_path.rglob("displays.csv"))
        yield python
        python.kill()


def test_the_program_stops_and_clears_up_after_a_killed_python(fitting, tmp_path):
    fitting.kill()
    deadline = time.monotonic() + 20
    while any(tmp_path.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not list(tmp_path.iterdir())  # which the program sees to as its last act


def test_an_interrupt_keeps_earlier_results(fitting):
    fitting.send_signal(signal.SIGINT)
    assert fitting.communicate(timeout=20)[0] == b"True\n"
