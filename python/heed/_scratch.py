"""The temporary folder that holds results until Python exits."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path


@functools.cache
def _session_folder() -> str:
    folder, owner = tempfile.mkdtemp(prefix="heed-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # a forked process shares the folder
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def own_folder() -> Path:
    """Return the folder of this process's files, which the program removes if the process is killed during a call."""
    return Path(_session_folder(), str(os.getpid()))


def new_folder(name: str) -> Path:
    """Return an empty folder that no other call has."""
    for folder in own_folder().parent, own_folder():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # systems clear old temporary files under long sessions
    return Path(tempfile.mkdtemp(prefix=name + "-", dir=own_folder()))
