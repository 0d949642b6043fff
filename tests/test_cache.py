import os
import pickle
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import stickiness as st
from stickiness import cache, fingerprints
from stickiness.cache import of_value
from stickiness.cli import main
from stickiness.errors import notice

ROWS = "product,week,price\ntea,1,3\ntea,2,4\n"


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.setenv("STICKINESS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "session", cache.Session())
    return cache.session


@pytest.fixture
def slow():
    """A cached function, which counts its runs."""

    def slow(size, seed=0, pause=0):
        counted.runs += 1
        time.sleep(pause)
        if seed == 1:
            notice("Beer is dear.")
        return np.random.default_rng(seed).bytes(size)

    slow.__module__ = "stickiness.made_up"
    counted = cache.cached(slow)
    counted.runs = 0
    return counted


def test_it_is_off_in_plain_python(slow):
    assert slow(3) == slow(3) and slow.runs == 2


def test_a_result_is_computed_once_and_every_caller_gets_its_notices(session, slow):
    for call in lambda: slow(3, 1), lambda: slow(seed=1, size=3, pause=0.0):
        with pytest.warns(st.Notice, match="Beer"):
            call()
    assert slow.runs == 1
    assert slow(3, 2) != slow(3, 3) and slow.runs == 3


def test_two_callers_at_once_compute_it_once(session, slow):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: slow(3, pause=0.3), range(2))
    assert first == second and slow.runs == 1


@pytest.mark.parametrize("changed", ["of_package", "versions"])
def test_other_code_or_libraries_compute_it_again(session, slow, monkeypatch, changed):
    slow(3)
    monkeypatch.setattr(fingerprints, changed, lambda *_: "new")
    monkeypatch.setattr(cache, "session", cache.Session())
    slow(3)
    assert slow.runs == 2


def test_a_files_content_and_name_count_and_its_date_does_not(session, tmp_path):
    (folder := tmp_path / "prices").mkdir()
    (file := folder / "a.csv").write_text(ROWS)
    os.utime(file, (0, 0))
    assert list(st.read_prices(folder)["price"]) == [3, 4]
    file.write_text(ROWS.replace("4", "5"))
    os.utime(file, (0, 0))
    assert list(st.read_prices(folder)["price"]) == [3, 5]
    file.touch()
    st.read_prices(folder)
    assert len(cache.sizes(cache.folder())) == 2
    file.rename(folder / "b.csv")
    st.read_prices(folder)
    assert len(cache.sizes(cache.folder())) == 3


def test_it_is_private_and_bounded_and_the_command_empties_it(session, slow, monkeypatch, capsys):
    monkeypatch.setattr(cache, "MOST_BYTES", 3500)
    for seed in 2, 3, 4, 2, 5:
        slow(1000, seed)
        time.sleep(0.02)
    slow(9000)
    kept = cache.sizes(cache.folder())
    assert len(kept) == 3 and sum(kept.values()) <= 3500
    slow(1000, 2)  # it was used lately, so it stayed
    assert slow.runs == 5
    if os.name == "posix":
        assert not any(stat.S_IMODE(path.stat().st_mode) & 0o77 for path in [cache.folder(), *kept])
    assert main(["cache"]) == 0 and f"{cache.folder()}\nResults: 3" in capsys.readouterr().out
    assert main(["cache", "--clear"]) == 0 and not cache.sizes(cache.folder())


def test_a_damaged_result_or_no_place_to_keep_one_does_no_harm(session, slow, monkeypatch):
    right = slow(100)
    [path] = cache.sizes(cache.folder())
    path.write_bytes(path.read_bytes()[:50])
    assert slow(100) == right
    monkeypatch.setenv("STICKINESS_CACHE", str(path))
    assert slow(100) == right and slow.runs == 3


def test_an_anonymised_call_and_all_that_follow_keep_nothing(session, slow, tmp_path):
    (file := tmp_path / "a.csv").write_text(ROWS)
    st.read_prices(file, anonymise=True)
    slow(3), slow(3)
    assert slow.runs == 2 and not cache.folder().exists()


def test_an_anonymised_report_withholds_a_readers_notices(session, tmp_path):
    def read(source):
        notice("Beer is dear.")

    read.__module__ = "stickiness.made_up"
    read = cache.cached_with(source=lambda path: [path])(read)
    session.scratch = tmp_path / "scratch"
    with pytest.warns(st.Notice, match="Beer"):
        read(tmp_path)
    session.variables = {"seed": 0}  # as in a chapter
    with pytest.warns(st.Notice, match="withheld") as notices:
        read(tmp_path)
    assert "Beer" not in str(notices[0].message)


def frame():
    columns = {
        "product": ["tea", "beer", None, "tea"],
        "time": pd.date_range("2020-01-06", periods=4),
        "price": [1.0, 2.0, np.nan, 4.0],
        "cost": [1.0, 2.0, 3.0, 4.0],
        "sale": pd.array([True, None, False, True]),
        "kind": pd.Categorical(["a", "b", "a", "a"]),
    }
    return pd.DataFrame(columns)


def test_equal_frames_have_one_digest_however_they_were_made():
    same = [
        pickle.loads(pickle.dumps(frame())),
        pd.concat([frame()[:1], frame()[1:]]),
        pd.concat([frame(), frame()]).iloc[:4],
        frame()[::-1].copy()[::-1],
        frame().set_axis([0, 1, 2, 3]),
        frame().assign(cost=lambda rows: rows["cost"].astype(np.dtype("<f8", copy=True))),
    ]
    assert set(map(of_value, same)) == {of_value(frame())}


def test_any_difference_gives_another_digest():
    marked = frame()
    marked.attrs["unit"] = "week"
    others = [frame(), marked, frame()[::-1], frame().set_axis([1, 2, 3, 4])]
    others += [frame().rename(columns={"cost": "costs"}), frame().astype({"cost": "int64"})]
    others += [frame().assign(**{x: frame()[x].array[::-1]}) for x in frame()]
    others += [frame().replace("beer", "ale"), 1, True, "1", [1], None, ["a", "b"], ["ab"]]
    assert len(set(map(of_value, others))) == len(others)


def test_one_draw_among_many_changes_the_digest_of_a_fits_draws():
    def draws(middle):
        values = np.zeros(5000)
        values[2500] = middle
        return xr.DataTree.from_dict({"posterior": xr.Dataset({"alpha": ("draw", values)})})

    assert of_value(draws(1)) == of_value(draws(1)) != of_value(draws(2))


@pytest.mark.parametrize("cell", [{"anonymise": True}, {"reading": {"anonymise": True}}])
def test_a_notebook_whose_parameters_ask_for_anonymity_keeps_nothing(session, slow, cell):
    with cache.using(cache.Session(None, cell)):
        slow(3), slow(3)
    assert slow.runs == 2 and not cache.folder().exists()
