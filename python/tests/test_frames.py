"""DataFrames in, and DataFrames out."""

import numpy as np
import pandas as pd
import pytest

import heed
from heed._read import read_csv
from heed._write import write_csv


def counts(result):
    (group,) = result.json["groups"]
    return group["hits"], group["misses"], group["false_alarms"], round(group["reaction_time"]["mean"], 6)


def licks(frame, cell):
    return frame.assign(response=[cell([] if np.isnan(t) else [t, t + 0.125]) for t in frame.response])


def timedeltas(seconds):
    return pd.to_timedelta(seconds, unit="s")


LAYOUTS = {
    "floats": lambda t: t,
    "single precision": lambda t: t.astype("float32"),
    "nullable": lambda t: t.convert_dtypes(),
    "arrow": lambda t: t.convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda t: t.astype(object).where(t.notna(), None),
    "categories": lambda t: t.astype("category"),
    "timedeltas": lambda t: t.apply(timedeltas),
    "lists": lambda t: licks(t, list),
    "arrays": lambda t: licks(t, np.array),
    "lists or NaN": lambda t: licks(t, lambda cell: cell or np.nan),
    "lists of timedeltas": lambda t: licks(t, lambda cell: list(timedeltas(cell))),
    "lists among numbers": lambda t: t.assign(response=[[4.75, 5], None, 0.625, np.array(8.5), (3.5,), "2"]),
    "onset as the index": lambda t: t.set_index("onset"),
    "an index that is also a column": lambda t: t.set_index("onset", drop=False),
    "joined pieces": lambda t: pd.concat([t[:2], t[2:]]).assign(note=pd.concat([pd.Series(["a"] * 3)] * 2).array),
    "odd columns": lambda t: t.assign(
        bin=pd.cut(t.onset, 2), text='a,"b"\nc', mapping=[{"a": 1}] * 6, raw=b"\xff", nothing=None, z=1j, huge=10**30
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_trials(describe, trials, layout):
    frame = LAYOUTS[layout](trials)
    before = frame.copy()
    assert counts(describe(frame)) == (3, 1, 2, 1.0)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("layout", ["floats", "nullable", "categories", "timedeltas", "arrays", "lists or NaN"])
def test_common_columns_are_not_written_cell_by_cell(trials, layout, monkeypatch, tmp_path):
    monkeypatch.delattr("heed._write._cell")
    write_csv(pd.concat([LAYOUTS[layout](trials)] * 100), tmp_path / "trials.csv")
    assert len(pd.read_csv("trials.csv")) == 600


def test_what_is_no_table_is_refused(describe, trials):
    for wrong in trials.onset, trials.to_numpy(), trials.to_dict("list"):
        with pytest.raises(TypeError, match="`tables` must be"):
            describe(wrong)
    with pytest.raises(TypeError, match="expected the path"):
        describe(trials, out="")


def test_timedeltas_keep_their_unit_and_sign(describe, trials):
    since_onset = timedeltas([0.5, np.nan, -1.25, 1, 1.5, -0.5])
    frame = trials.assign(onset=trials.onset.fillna(3) * 1000, response=since_onset)
    assert counts(describe(frame, time_unit="ms", response_from="onset")) == (3, 1, 2, 1.0)


def test_times_of_day_in_different_zones(describe, trials):
    start = pd.Series(pd.date_range("2024-01-15 09:30", periods=6, freq="20s", tz="Europe/Berlin"))
    frame = trials.apply(lambda seconds: start + timedeltas(seconds)).assign(start=start.dt.tz_convert("UTC"))
    assert counts(describe(frame, columns={"start": "start"})) == (3, 1, 2, 1.0)


def test_a_row_of_missing_values_is_a_trial(describe, trials):
    result = describe(trials.reindex(range(7)), catch_length="5s")
    assert result.json["groups"][0]["correct_rejections"] == 1


def test_labels_come_back_as_they_went(describe, trials):
    subjects = ["007", "012"]
    conditions = ["=1+1", "-saline", "1.10", 'a, "b"', "größer", "none"]
    groups = [(s, c) for s in subjects for c in conditions]
    unalike = {group: trials.assign(response=trials.response + i / 64) for i, group in enumerate(groups)}
    summary = describe(pd.concat(unalike, names=["subject", "condition", None])).tables["summary"]
    assert set(zip(summary.subject, summary.condition, strict=True)) == set(groups)
    assert summary.hits.dtype == np.int64


@pytest.mark.parametrize(
    ("drug", "terms"),
    [
        (
            pd.Categorical(["vehicle", "low, early", "high"], ["none", "vehicle", "low, early", "high"], True),
            "low, early|high",
        ),
        (pd.Categorical(["vehicle", "low", "high"], ["vehicle", "low", "high"]), "low|high"),
        (pd.Categorical(["2mg", "10mg", "30mg"]), "10mg|30mg"),
        (pd.Categorical([1.0, 2.0, 3.0]), "2|3"),
        (pd.Categorical([0, -5, -10], [0, -5, -10], True), "-5|-10"),
    ],
)
def test_a_categorical_is_a_factor_with_its_own_order(describe, drug, terms):
    onset = np.linspace(1, 7, 6)
    delays = [0.49, 0.59, 0.79, 0.51, 0.61, 0.81]
    frame = pd.DataFrame({"onset": onset, "response": onset + delays, "drug": drug[[0, 1, 2, 0, 1, 2]]})
    effects = describe(frame, effects="reaction_time ~ drug").tables["effects"]
    assert list(effects.term) == [f"drug[{level}]" for level in terms.split("|")]
    assert list(effects.estimate) == pytest.approx([0.1, 0.3])


def test_frames_joined_under_keys_are_not_silently_one_subject(describe, trials):
    joined = pd.concat({"m1": trials, "m2": trials + 0.25})
    with pytest.warns(heed.HeedWarning, match='one subject.*columns={"subject": "level_0"}'):
        describe(joined)
    assert list(describe(joined, columns={"subject": "level_0"}).tables["summary"].subject) == ["m1", "m2"]


def test_exclusions_match_booleans_dates_and_commas(describe, trials):
    frame = trials.assign(
        laser=[True] + [False] * 5,
        day=pd.to_datetime(["2024-01-15"] * 5 + ["2024-01-16"]),
        drug=pd.Categorical(["a", "x,y", "a", "z", "a", "a"]),
    )
    result = describe(frame, exclude={"laser": True, "day": "2024-01-16", "drug": ["x,y", "z"]})
    assert result.json["trials"] == 2


def test_several_frames_are_several_files(describe, trials):
    trials.assign(subject="c", onset=trials.onset + 0.1).to_csv("-c.csv", index=False)
    result = describe(iter([trials.assign(subject="a"), trials.assign(subject="b"), "-c.csv"]))
    assert sorted(result.tables["summary"].subject) == ["a", "b", "c"]
    with pytest.raises(TypeError, match="pandas.concat"):
        describe({"a": trials})


def test_an_error_names_the_row_of_the_frame(describe, trials):
    wrong = trials.astype(object)
    wrong.loc[3, "response"] = "soon"
    with pytest.raises(heed.InputError, match=r'^tables\[1\]\.iloc\[3\], column "response": "soon"'):
        describe([trials, wrong])


def test_types_of_the_columns_read():
    frame = read_csv(
        b"subject,condition,name,pupil,n,gaps,ok,maybe,empty,'=x\n"
        b"1,1.10,NA,4.20,1,1,true,true,,'-5\n"
        b"2,2,'@a,1e-07,-2,,false,,,'b\n"
    )
    expected = pd.DataFrame(
        {
            "subject": [1, 2],
            "condition": ["1.10", "2"],
            "name": ["NA", "@a"],
            "pupil": [4.2, 1e-7],
            "n": [1, -2],
            "gaps": [1, np.nan],
            "ok": [True, False],
            "maybe": pd.array([True, None], dtype="boolean"),
            "empty": np.nan,
            "=x": ["'-5", "'b"],
        }
    )
    pd.testing.assert_frame_equal(frame, expected)
    assert read_csv(b"a,b\n").shape == (0, 2)
