"""A call of one of heed's functions, from its arguments to its result."""

from __future__ import annotations

import pathlib
import re
import shutil
import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _process, _scratch
from ._errors import HeedError, HeedWarning
from ._flags import Flag, is_many, reword, spell, spell_argument, to_path
from ._result import Result


@dataclass(frozen=True)
class Command:
    """What a call needs to know of a command's grammar."""

    name: str  # such as "vigilance fit"
    flags: Mapping[str, Flag]  # those that are not plain, by keyword
    arguments: Sequence[str] = ()  # the parameters that are not flags
    file: str = ""  # the name of the one file that it makes, if it makes one

    def run(self, parameters: Mapping[str, object]) -> Result:
        """Run the command with those of a function's parameters that are not None."""
        given = {name: value for name, value in parameters.items() if value is not None}
        flags = {name: self.flags.get(name, Flag()) for name in parameters if name not in self.arguments}
        out, temporary = self._destination(given)
        frames = _Frames()
        warned: list[str] = []
        final: _process.Event = {}

        def in_python(message: str) -> str:
            return reword(frames.reword(message), flags)

        try:
            given = {name: frames.replace(name, value) for name, value in given.items()} | {"out": out}
            if frames.factors and "factors" in flags:
                given["factors"] = [given.get("factors", []), frames.factors]
            with _process.start(self._command_line(given, flags)) as events:
                for event in events:
                    if event["event"] == "result":
                        final = event
                        if self.name == "explore":  # it serves its page until it is interrupted
                            print(event["summary"], file=sys.stderr)
                    elif event["warning"]:
                        warned.append(in_python(event["text"]))
                        warnings.warn(warned[-1], HeedWarning, stacklevel=3)
                    else:
                        print(in_python(event["text"]), file=sys.stderr)
        except HeedError as error:
            raise type(error)(in_python(str(error))) from None
        finally:
            frames.remove()
        return Result(
            command=self.name,
            json=final["json"],
            summary=final["summary"] if self.name == "sweep" else in_python(final["summary"]),  # it may be a script
            warnings=warned,
            path=out,
            has_report=final["report"],
            temporary=temporary,
            frames=frames.folder,
        )

    def _destination(self, given: Mapping[str, object]) -> tuple[pathlib.Path, bool]:
        """Return where the results go, and whether that is temporary."""
        if "out" in given:
            return to_path(given["out"]).absolute(), False
        if self.name == "sweep":  # a later call goes on with it, and a cluster's nodes must be able to reach it
            study = to_path(given.get("study"))
            return pathlib.Path("heed-results", f"sweep-{study.stem}").absolute(), False
        return _scratch.new_folder(self.name.replace(" ", "-")) / self.file, True

    def _command_line(self, given: Mapping[str, object], flags: Mapping[str, Flag]) -> list[str]:
        options = [word for name, flag in flags.items() if name in given for word in spell(name, given[name], flag)]
        arguments = [word for name in self.arguments if name in given for word in spell_argument(name, given[name])]
        return [*self.name.split(), "--events", *options, "--", *arguments]


class _Frames:
    """The DataFrames of one call, as files for as long as it lasts."""

    def __init__(self) -> None:
        self.folder: pathlib.Path | None = None
        self.factors: list[str] = []

    def replace(self, name: str, value: Any) -> object:
        """Return a value with the path of a file in place of each DataFrame."""
        if hasattr(value, "to_pandas"):  # as the tables of polars and Arrow have
            value = value.to_pandas()
        pandas = sys.modules.get("pandas")
        if pandas is not None and isinstance(value, pandas.DataFrame):
            from ._write import factors, write_csv

            self.folder = self.folder or _scratch.new_folder("input")
            write_csv(value, self.folder / f"{name}.csv")
            self.factors += factors(value)
            return self.folder / f"{name}.csv"
        if isinstance(value, Mapping) and any(hasattr(item, "columns") for item in value.values()):
            raise TypeError(
                f"`{name}` is a dictionary of DataFrames; join them into one, with a column for the keys, "
                f"as in pandas.concat({name}, names=['subject'])"
            )
        if isinstance(value, Iterable) and is_many(value) and not isinstance(value, Mapping | set | frozenset):
            return [self.replace(f"{name}[{i}]", item) for i, item in enumerate(value)]
        return value

    def reword(self, message: str) -> str:
        """Return a message with each file as its DataFrame, and each row as a position in that."""
        if self.folder is None:
            return message

        def replace(match: re.Match[str]) -> str:
            position = int(match["row"] or 0) - 2  # the header is row 1
            return f"{match['name']}.iloc[{position}]" if position >= 0 else match["name"]

        place = re.escape(str(self.folder)) + r"[/\\](?P<name>[\w\[\]]+)\.csv(, row (?P<row>\d+))?"
        return re.sub(place, replace, message)

    def remove(self) -> None:
        if self.folder is not None:
            shutil.rmtree(self.folder, ignore_errors=True)
