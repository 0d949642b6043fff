import json

import pandas as pd
import pytest

from stickiness.report import inputs


def executed(book):
    chapters = json.loads((book.out / "run.json").read_bytes())["chapters"]
    return [name for name, chapter in chapters.items() if chapter["executed"]]


def page(book, name):
    return (book.out / f"{name}.html").read_text(encoding="utf-8")


def test_an_unchanged_rerun_does_nothing(book, capsys):
    before = book.files()
    assert book.run() == 0
    assert "Nothing has changed" in capsys.readouterr().out
    assert book.files() == before


def test_without_quarto_the_pages_are_plain_and_say_how_to_get_the_book(book):
    assert "quarto.org" in page(book, "index")
    assert "The data have no cost column" in page(book, "01_data")


def test_a_parameter_reruns_only_the_chapters_that_read_it(book):
    assert book.run("-p", "seed=21") == 0
    assert executed(book) == ["draw"]
    assert "It is 42." in page(book, "index")


def test_new_data_rerun_only_the_chapters_that_read_them(book, capsys):
    book.data.write_text("sku,week,price\ntea,1,3\ntea,2,4\n")
    assert book.run() == 0
    assert executed(book) == ["data"]
    assert "We sell tea." in page(book, "index")
    assert "product = sku" in capsys.readouterr().out


def test_an_edited_notebook_or_a_missing_result_is_rerun(book):
    source = book.root / "02_draw.py"
    source.write_text(source.read_text().replace("It is", "We get"))
    (book.out / "notebooks" / "01_data.ipynb").unlink()
    assert book.run() == 0
    assert executed(book) == ["data", "draw"]
    assert "We get 0." in page(book, "index")


def test_one_chapter_keeps_the_rest_and_marks_what_changed(book, monkeypatch):
    newer = inputs.versions() | {"numpy": "99"}
    monkeypatch.setattr(inputs, "versions", lambda: newer)
    (book.package / "new.py").write_text("x = 1")
    assert book.run("--chapter", "draw", "-p", "min_coverage=0.5") == 0
    assert executed(book) == ["draw"]
    for name in ("01_data", "index"):
        assert "library versions; <code>min_coverage</code>, which was 0.8; the p" in page(
            book, name
        )
    assert book.run() == 0
    assert executed(book) == ["data"]
    assert "earlier run" not in page(book, "index")


@pytest.mark.parametrize(
    ("seed", "words"), [(13, "RuntimeError: an unlucky seed"), (14, "Interrupted")]
)
def test_a_failed_or_interrupted_build_leaves_the_last_report(book, capsys, seed, words):
    before = book.files()
    assert book.run("-p", f"seed={seed}") != 0
    message = capsys.readouterr().err
    assert words in message and "hapter draw" in message and "Traceback" not in message
    assert book.files() == before


def test_a_wrong_file_gets_one_line_before_any_chapter_runs(book, capsys):
    book.data.write_text("")
    assert book.run() == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "prices.csv" in line


def test_the_users_files_are_never_replaced(book, capsys):
    mine = book.out / "figures" / "mine.png"
    mine.write_text("mine")
    (book.out / "index.html").unlink()
    assert book.run() == 0
    assert mine.read_text() == "mine" and (book.out / "index.html").exists()
    (book.out / "tables" / "means.tex").write_text("my own layout")
    before = book.files()
    assert book.run("-p", "seed=1") == 2
    assert "means.tex has been edited" in capsys.readouterr().err
    assert book.files() == before


def test_no_local_path_is_published(book):
    for path, content in book.files().items():
        assert b"secret folder" not in content and b"site-packages" not in content, path


def test_anonymising_removes_every_name_even_from_kept_chapters(book):
    assert book.run("--anonymise", "--chapter", "draw") == 0
    assert not any(b"deal" in content for content in book.files().values())
    assert book.run("--anonymise") == 0
    assert "anonymised" in page(book, "01_data")
    assert not (book.out / "figures" / "means.png").exists()
    for path, content in book.files().items():
        assert b"deal" not in content and b"prices.csv" not in content, path


def test_no_render_prints_what_moved_and_leaves_no_stale_page(book, capsys):
    assert book.run("--no-render") == 0
    assert "data: Mean price: 5.5" in capsys.readouterr().out and "It is 0." in page(book, "index")
    assert book.run("--no-render", "-p", "seed=21") == 0
    moved = capsys.readouterr().out.partition("Headlines that moved:\n")[2]
    assert "Twice the seed: 0.0 weeks -> 42.0 (21.0 to 63.0) weeks" in moved
    assert "Mean price" not in moved
    assert not list(book.out.glob("*.html")) and (book.out / "tables" / "means.csv").exists()
    assert book.run("-p", "seed=21") == 0
    assert executed(book) == [] and "It is 42." in page(book, "index")


def test_a_sweep_gathers_each_points_headline_with_its_interval_and_unit(book, capsys):
    assert book.run("--chapter", "draw", "--grid", "seed=1,5", command="sweep") == 0
    assert "10.0 (5.0 to 15.0) weeks" in capsys.readouterr().out
    table = pd.read_csv(book.out / "sweep.csv")
    assert list(table) == ["seed", *(f"Twice the seed (weeks){x}" for x in ("", "_low", "_high"))]
    assert table.to_numpy().tolist() == [[1, 2, 1, 3], [5, 10, 5, 15]]
    assert (book.out / "sweep.png").exists() and (book.out / "index.html").exists()


def test_a_parameter_in_the_users_words_is_withheld_and_still_causes_a_rerun(book):
    assert book.run("--anonymise", "-p", "rise_store=Aldi") == 0
    assert not any(b"Aldi" in content for content in book.files().values())
    assert book.run("--anonymise", "-p", "rise_store=Aldi", "--column", "price=price") == 0
    assert book.run("--anonymise", "-p", "rise_store=Aldi", "--column", "week=week") == 0
    assert executed(book) == ["data"]
