"""Whatever is edited, and in whichever order, a rebuild equals a clean build."""

import json
import random
import re
import shutil
from datetime import date, timedelta

from PIL import Image

CHAPTER = """
# %% [markdown]
# ![A shelf](pictures/shelf.png)

# %%
import stickiness as st
from stickiness.report import show
from tools.words import said

# %% tags=["parameters"]
data = "orange-juice"
reading = {}
seed = 0

# %%
panel = st.read_prices(data, **reading)
show.answer(f"{said} {seed}, until {panel['time'].max()}.", {"Mean": panel["price"].mean()})
show.text(open("note.txt").read())
"""


def publication(book):
    """Every file, less how long each chapter took, and whether it ran this time."""
    files = {path.relative_to(book.out).as_posix(): x for path, x in book.files().items()}
    record = json.loads(files.pop("run.json"))
    for chapter in record["chapters"].values():
        del chapter["executed"], chapter["seconds"], chapter["sha256"]
    del files[".stickiness.json"]
    unstable = rb'"seconds": [\d.]+|id="cell-id=[^"]*"'
    return {name: re.sub(unstable, b"", content) for name, content in files.items()}, record


def test_each_rebuild_equals_a_clean_build(book, monkeypatch, tmp_path):
    draw, flags = random.Random(0), {"seed": 0, "edition": "standard"}
    book.data = book.root / "shelves"
    for folder in "shelves", "tools", "pictures":
        (book.root / folder).mkdir()
    (book.root / "mine.py").write_text(CHAPTER)
    (book.root / "_quarto.yml").write_text("stickiness: {}\nbook: {chapters: [mine]}")

    def add_week():
        monday = date(2024, 1, 1) + timedelta(weeks=len(list(book.data.iterdir())))
        rows = "".join(f"{name},{draw.randint(20, 30) / 10}\n" for name in ("tea", "jam"))
        (book.data / f"{monday}.csv").write_text(f"product,price\n{rows}")

    def rename_last_week():
        last = max(book.data.iterdir())
        last.rename(last.with_stem(str(date.fromisoformat(last.stem) + timedelta(weeks=5))))

    def edit_module():
        (book.root / "tools" / "words.py").write_text(f"said = {draw.randint(100, 999)}")

    def edit_note():
        (book.root / "note.txt").write_text(f"Note {draw.random()}")

    def replace_picture():
        Image.new("L", (4, 4), draw.randrange(256)).save(book.root / "pictures" / "shelf.png")

    def set_parameter():
        flags["seed"] = draw.randint(1, 99)

    def change_edition():
        flags["edition"] = "brief"

    def build():
        assert book.run(*(f"-p{name}={value}" for name, value in flags.items())) == 0
        return publication(book)

    for edit in [add_week] * 8 + [edit_module, edit_note, replace_picture]:
        edit()
    before = build()
    edits = [rename_last_week, edit_module, edit_note, replace_picture]
    edits += [set_parameter, change_edition]
    for edit in draw.sample(edits, len(edits)):
        edit()
        rebuilt = build()
        with monkeypatch.context() as clean:
            clean.setenv("STICKINESS_CACHE", str(tmp_path / edit.__name__))
            clean.setattr(book, "out", tmp_path / "clean")
            assert rebuilt == build(), edit.__name__
            shutil.rmtree(book.out)
        assert rebuilt != before, edit.__name__
        before = rebuilt
