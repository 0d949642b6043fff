"""Use the explorer and the chapters in JupyterLab, with `make lab`'s settings, on loopback."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from stickiness.cli import main

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
WIDTH, HEIGHT = 1024, 700
RAW = re.compile(r"@\w\S*|{#\S*|\$\$|\\tag|<span")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A copy of our notebooks, with the student edition in student/."""
    copy = shutil.copytree(NOTEBOOKS, tmp_path_factory.mktemp("lab") / "notebooks")
    assert main(["student", "--out", str(copy / "student")]) == 0
    return copy


@pytest.fixture(scope="module")
def address(folder):
    homes = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    environment = os.environ | dict.fromkeys(homes, str(folder.with_name("home")))
    environment["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    options = f"--no-browser --allow-root --ip=127.0.0.1 --port={port} --IdentityProvider.token=t"
    lab = [sys.executable, "-m", "jupyterlab", "notebooks", "--config=notebooks/lab/settings.py"]
    with subprocess.Popen([*lab, *options.split()], cwd=folder.parent, env=environment) as server:
        for _ in range(300):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
        server.terminate()


@pytest.fixture
def visit(browser, address):
    """Opens a notebook in a small window."""
    page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
    page.set_default_timeout(60_000)

    def open_notebook(name):
        page.goto(f"{address}/lab/tree/{name}?token=t&reset")
        page.get_by_text("| Idle").wait_for()
        return page

    yield open_notebook
    page.close()


def save(page, name):
    with page.expect_response(lambda r: r.request.method == "PUT" and name in r.url):
        page.keyboard.press("Control+s")


def test_the_explorer_fits_a_small_window_and_redraws(visit, folder):
    from playwright.sync_api import expect

    page = visit("explorer.py")
    page.locator(".jp-CodeCell .cm-content").click()
    page.keyboard.press("Control+Enter")
    picture = page.locator("img.widget-image")
    picture.wait_for(timeout=300_000)  # the first run compiles the kernels

    def redraws(action):
        before = picture.evaluate("image => image.src")
        action()
        expect(picture).not_to_have_attribute("src", before, timeout=300_000)

    def menu(name):
        return page.locator(f".explorer-{name} select")

    redraws(lambda: menu("product").select_option(index=3))
    redraws(lambda: menu("regular_method").select_option("Closing"))
    redraws(page.locator(".explorer-regular_window .noUi-base").click)
    redraws(lambda: menu("rules").select_option("Thesis's rules"))
    assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 500

    page.locator(".explorer-product").evaluate("first => first.scrollIntoView()")
    page.screenshot(path=folder.with_name("explorer.png"))
    for shown in [picture, *page.locator("[class*=explorer-]:visible").all()]:
        expect(shown).to_be_in_viewport(ratio=0.99)


def test_a_students_copy_shows_no_raw_markup(visit, folder):
    page = visit(name := "student/03_regular.ipynb")
    page.set_viewport_size({"width": WIDTH, "height": 12_000})  # only cells in view are drawn
    page.locator(".jp-RenderedMarkdown h2").first.wait_for()
    page.locator("mjx-mlabeledtr").first.wait_for(state="attached")  # a numbered equation
    prose = "\n".join(page.locator(".jp-MarkdownCell .jp-RenderedMarkdown").all_text_contents())
    page.screenshot(path=folder.with_name(f"{Path(name).stem}.png"))
    assert "Eichenbaum et al." in prose and RAW.findall(prose) == []
    assert page.locator("mjx-merror").count() == 0


def test_what_is_typed_is_what_is_saved(visit, folder):
    text = "# %% [markdown]\n# As in [@hua2017]\n# and @sec-data\n# One line.\n# See @sec-facts.\n"
    (folder / "mine.py").write_text(text)
    page = visit("mine.py")
    page.locator(".jp-MarkdownCell .jp-RenderedMarkdown").dblclick()
    page.locator(".jp-MarkdownCell .cm-content").click()
    for keys in ["Control+Home", "End", "ArrowLeft"]:
        page.keyboard.press(keys)
    page.keyboard.type(", p. 12")
    for keys in ["ArrowDown", "End", *["Backspace"] * len("@sec-data")]:
        page.keyboard.press(keys)
    page.keyboard.type("@fig-prices")
    save(page, "mine.py")
    typed = text.replace("2017]", "2017, p. 12]").replace("@sec-data", "@fig-prices")
    assert (folder / "mine.py").read_text().endswith(typed)
