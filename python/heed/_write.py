"""A DataFrame as a table that heed reads."""

from __future__ import annotations

import pathlib
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ._flags import is_many

_MISSING = "NaN"
_MOST_LEVELS = 1000  # far more than a formula takes, and few enough for a command line
_HOUR = 3600 * 10**6  # in microseconds


def _columns(frame: pd.DataFrame) -> list[tuple[str, pd.Series[Any] | pd.Index[Any]]]:
    """Return the columns by name, after any levels of the index that say more than the order of the rows."""
    names = ["_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name) for name in frame.columns]
    columns: list[tuple[str, pd.Series[Any] | pd.Index[Any]]] = [(n, frame.iloc[:, i]) for i, n in enumerate(names)]
    index = frame.index
    if index.nlevels > 1 or index.name is not None or not pd.api.types.is_integer_dtype(index):
        for i, level in reversed(list(enumerate(index.names))):
            unnamed = "index" if index.nlevels == 1 else f"level_{i}"  # as reset_index has them
            name = unnamed if level is None else str(level)
            if name not in names:
                columns.insert(0, (name, index.get_level_values(i)))
    return columns


def write_csv(frame: pd.DataFrame, path: pathlib.Path) -> None:
    """Write a frame, with what its index says."""
    columns = [(name, _convert(column)) for name, column in _columns(frame)]
    if columns and all(cells.null_count for _, cells in columns):  # heed would skip a row of empty cells
        columns[0] = (columns[0][0], _text(columns[0][1]).fill_null(_MISSING))
    table = pa.Table.from_arrays([cells for _, cells in columns], names=[name for name, _ in columns])
    with path.open("wb") as file:
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(batch_size=1 << 14))


def factors(frame: pd.DataFrame) -> list[str]:
    """Return what a file cannot say of the Categoricals, as values of --factors: that they have levels, and in what order."""
    found = []
    for name, column in _columns(frame):
        kind = column.dtype
        if not isinstance(kind, pd.CategoricalDtype):
            continue
        # Categories that pandas only sorted are left to heed, which puts 2mg before 10mg.
        chosen = (kind.ordered or not kind.categories.is_monotonic_increasing) and len(kind.categories) <= _MOST_LEVELS
        levels = _text(_convert(kind.categories)).to_pylist() if chosen else []
        found.append(",".join(f"{name}={level}".replace(",", r"\,") for level in levels or [""]))
    return found


def _convert(column: pd.Series[Any] | pd.Index[Any]) -> pa.Array:
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = pd.Categorical(column).codes
        return _convert(column.dtype.categories).take(pa.array(codes, mask=codes < 0))
    try:
        cells = pa.array(column, from_pandas=True)
        return _writable(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)
    except (pa.ArrowException, TypeError, OverflowError):  # cells of mixed kinds, or of one that Arrow lacks
        return pa.array([_cell(cell) for cell in column], pa.string())


def _writable(cells: pa.Array) -> pa.Array:
    """Return cells as numbers, booleans or text, in forms that heed's reader of tables knows."""
    kind = cells.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        entries = _text(_writable(cells.values)).fill_null(_MISSING)
        lists = pa.LargeListArray.from_arrays(cells.offsets, entries)
        return pc.if_else(cells.is_valid(), _join("[", pc.binary_join(lists, ", "), "]"), None)
    if pa.types.is_duration(kind):
        return _clock(cells)
    if pa.types.is_timestamp(kind):
        return _dates(cells)
    if isinstance(kind, pa.BaseExtensionType):
        raise TypeError(f"Arrow would write the storage of {kind}, and not its meaning")
    return cells if pa.types.is_primitive(kind) and not pa.types.is_float16(kind) else _text(cells)


def _clock(durations: pa.Array) -> pa.Array:
    """Return times as h:mm:ss.f, which heed reads rightly whatever `time_unit` is."""
    micro = durations.cast(pa.duration("us"), safe=False).cast(pa.int64())
    hours, rest = np.divmod(np.abs(micro.fill_null(0).to_numpy()), _HOUR)
    within_hour = pc.binary_replace_slice(_text(pa.array(rest, pa.time64("us"))), 0, len("00"), "")
    return _join(pc.if_else(pc.less(micro, 0), "-", ""), _text(pa.array(hours)), within_hour)


def _dates(times: pa.Array) -> pa.Array:
    """Return times as days if all are at midnight, and otherwise in full, in UTC if they have a zone."""
    local = pc.local_timestamp(times)
    if pc.all(pc.equal(pc.floor_temporal(local, unit="day"), local)).as_py():
        return local.cast(pa.date32())
    return _join(_text(times.cast(pa.timestamp(times.type.unit))), "Z") if times.type.tz else times


def _cell(cell: Any) -> str | None:
    if is_many(cell):
        return "[" + ", ".join(_cell(entry) or _MISSING for entry in cell) + "]"
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, timedelta | np.timedelta64):
        return str(_clock(pa.array([pd.Timedelta(cell)]))[0])
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _text(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.string())


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
