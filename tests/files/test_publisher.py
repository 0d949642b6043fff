"""What a run may do to a folder."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

from stickiness import InputError, Notice
from stickiness.files.output.publisher import publishing
from stickiness.files.output.scratch import scratch_folder


def publish(out, files, work="report", privacy="named"):
    with publishing(out, work, privacy, []) as publisher:
        for name, text in files.items():
            (publisher.draft / name).write_text(text)
        publisher.publish()


def seen(out):
    return {path.name: path.read_text() for path in out.glob("[!.]*")}


def test_a_work_replaces_its_own_last_edition_and_nothing_else(tmp_path):
    (tmp_path / "mine").write_text("mine")
    publish(tmp_path, {"a": "1", "b": "1"})
    publish(tmp_path, {"s": "1"}, "sweep")
    publish(tmp_path, {"a": "2"})
    assert seen(tmp_path) == {"a": "2", "s": "1", "mine": "mine"}
    assert [path.name for path in tmp_path.glob(".*")] == [".stickiness.json"]


@pytest.mark.parametrize(("name", "said"), [("a", "edited"), ("b", "edited"), ("c", "in the way")])
def test_the_users_work_stops_a_run_even_if_done_meanwhile(tmp_path, name, said):
    publish(tmp_path, {"a": "1", "b": "1"})
    with publishing(tmp_path, "report", "named", ["a", "c"]) as publisher:
        for each in "ac":
            (publisher.draft / each).write_text("2")
        (tmp_path / name).write_text("mine")
        with pytest.raises(InputError, match=said):
            publisher.publish()
    assert seen(tmp_path) == {"a": "1", "b": "1", name: "mine"}


def test_an_anonymised_run_removes_every_named_result(tmp_path):
    publish(tmp_path, {"prices.csv": "Aldi"}, "csv tables")
    publish(tmp_path, {"lesson": "text"}, "student edition", "no data")
    with pytest.warns(Notice, match="Removed the earlier csv tables"):
        publish(tmp_path, {"prices.parquet": "S1"}, "parquet tables", "anonymised")
    assert seen(tmp_path) == {"prices.parquet": "S1", "lesson": "text"}


def test_a_second_run_into_one_folder_is_refused(tmp_path):
    with publishing(tmp_path, "sweep", "named", []) as first:
        with pytest.raises(InputError, match="Another run"):
            publish(tmp_path, {"a": "1"})
        assert first.draft.exists()
    publish(tmp_path, {"a": "1"})


def test_a_run_that_dies_between_two_files_can_be_repeated(tmp_path, monkeypatch):
    publish(tmp_path, {"a": "1", "b": "1"})
    replace = Path.replace

    def die_at_the_second(path, target):
        if "2" in seen(tmp_path).values():
            raise SystemExit
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Path, "replace", die_at_the_second)
        publish(tmp_path, {"a": "2", "b": "2"})
    assert sorted(seen(tmp_path).values()) == ["1", "2"]
    publish(tmp_path, {"a": "3", "b": "3"})
    assert seen(tmp_path) == {"a": "3", "b": "3"}


def test_a_failed_first_run_leaves_no_folder(tmp_path):
    with pytest.raises(KeyError), publishing(tmp_path / "out", "report", "named", []):
        raise KeyError
    assert list(tmp_path.iterdir()) == []


def test_receipts_of_format_1_are_read_and_reach_nothing_outside(tmp_path):
    (out := tmp_path / "out").mkdir()
    for path in out / "a", tmp_path / "outside":
        path.write_text("Aldi")
    receipt = {"work": "report", "named": True, "sha256": [sha256(b"Aldi").hexdigest()]}
    files = {"a": receipt, "../outside": receipt}
    (out / ".stickiness.json").write_text(json.dumps({"format": 1, "files": files}))
    publish(out, {"b": "new"})
    assert seen(out) == {"b": "new"} and (tmp_path / "outside").exists()


def test_only_a_scratch_folder_that_we_made_is_cleared(tmp_path):
    with scratch_folder(tmp_path) as scratch:
        shutil.copytree(scratch, tmp_path / ".stickiness-mybackup")
    shutil.copytree(tmp_path / ".stickiness-mybackup", scratch)  # as a power cut leaves it
    mine = [".incoming-20240131", ".stickiness-20240131", ".stickiness-mybackup"]
    for name in mine:
        (tmp_path / name).mkdir(exist_ok=True)
    publish(tmp_path, {"a": "1"})
    assert sorted(path.name for path in tmp_path.glob("*/")) == mine


def test_a_lock_that_cannot_be_unlinked_while_it_is_held_does_no_harm(tmp_path, monkeypatch):
    def refuse(path, missing_ok=False):
        raise PermissionError(13, "The file is being used")

    monkeypatch.setattr(Path, "unlink", refuse)
    publish(tmp_path, {"a": "1"})
    publish(tmp_path, {"a": "2"})
    assert seen(tmp_path) == {"a": "2"}
