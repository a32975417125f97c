"""Running the program, and following what it says."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from . import _scratch
from ._errors import HeedError, InputError
from ._program import find_program

if TYPE_CHECKING:
    from tqdm import tqdm

Event = dict[str, Any]  # as cmd/heed/internal/cli/events.go writes it

_BAD_INPUT = 2  # the program's exit status


@contextmanager
def start(arguments: Sequence[str]) -> Iterator[Iterator[Event]]:
    """Start the program, and give its notes and its result as they come. Leaving the block stops it."""
    with (
        _lifeline() as lifeline,
        subprocess.Popen(
            [find_program(), *arguments],
            stdin=lifeline,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        progress = _Progress()
        try:
            yield _follow(process, progress)
        finally:
            progress.clear()
            _stop(process)


@contextmanager
def _lifeline() -> Iterator[int]:
    """Give a pipe that closes if Python is killed. The program then stops, and removes the folder named in it."""
    reader, writer = os.pipe()
    try:
        os.write(writer, os.fsencode(_scratch.own_folder()))
        yield reader
    finally:
        os.close(reader)
        os.close(writer)


def _follow(process: subprocess.Popen[str], progress: _Progress) -> Iterator[Event]:
    complaint = ""
    for line in process.stdout or ():
        if not line.startswith('{"'):
            complaint += line
            continue
        event = json.loads(line)
        if event["event"] == "progress":
            progress.show(event["stage"], event["done"], event["total"])
        else:
            progress.clear()
            yield event
    status = process.wait()
    message = complaint.strip().removeprefix("heed: ")
    if status == _BAD_INPUT and complaint.startswith("heed: "):  # a crash in Go has the same status
        raise InputError(message)
    if status < 0:
        raise HeedError(f"heed was ended by signal {-status}, which may mean that memory ran out")
    if status != 0:
        raise HeedError(message or f"heed ended with status {status}")


def _stop(process: subprocess.Popen[str]) -> None:
    """Let the program tidy up and end. It may already have Ctrl-C, and a second signal would cut that short."""
    try:
        for patience, nudge in [(0.2, process.terminate), (5.0, process.kill)]:
            try:
                if process.poll() is None:
                    process.communicate(timeout=patience)
            except subprocess.TimeoutExpired:
                nudge()
    finally:
        process.kill()
        process.wait()


class _Progress:
    """A bar for the stage that is under way."""

    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._stage = ("", 0)  # its name and total, which a disabled bar does not keep

    def show(self, stage: str, done: int, total: int) -> None:
        if done >= total or self._stage != (stage, total):
            self.clear()
        self._stage = (stage, total)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif done < total and sys.stderr is not None:
            from tqdm import tqdm

            watched = sys.stderr.isatty() or "ipykernel" in sys.modules
            pause = 0.1 if watched else 30  # a log keeps every redrawing
            self._bar = tqdm(
                desc=stage,
                total=total,
                initial=done,
                leave=False,
                delay=0 if watched else pause,
                mininterval=pause,
                maxinterval=60,
                miniters=0,
                bar_format="{desc}: {percentage:3.0f}% |{bar:24}| {remaining} left",
            )

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None
