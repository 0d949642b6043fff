"""Read a report offline: the one that STICKINESS_REPORT names, or else two chapters built here."""

import json
import os
import re
import shutil
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest
import websocket

from stickiness.cli import main


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    if given := os.environ.get("STICKINESS_REPORT"):
        return Path(given).resolve()
    out = tmp_path_factory.mktemp("report")
    assert (
        main(["report", "--quick", "--chapter=primer", "--chapter=money", "--out", str(out)]) == 0
    )
    return out


@pytest.fixture(scope="module")
def served(report):
    handler = partial(SimpleHTTPRequestHandler, directory=report)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def chapter(report, name):
    return next(report.glob(f"*_{name}.html"))


def each_page(browser, report, width, script):
    """What a script finds on all the pages, with everything unfolded."""
    page, found = browser.new_page(viewport={"width": width, "height": 800}), []
    for path in sorted(report.glob("*.html")):
        page.goto(path.as_uri())
        page.evaluate(UNFOLD)
        found += page.evaluate(script)
    return found


UNFOLD = """async () => {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
}"""


def faults(page, path):
    found = []
    page.on("console", lambda message: message.type == "error" and found.append(message.text))
    page.on("pageerror", lambda error: found.append(str(error)))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or found.append(r.url))
    page.goto(path.as_uri())
    for link in map(urlsplit, page.eval_on_selector_all("a[href]", "a => a.map(x => x.href)")):
        target = Path(url2pathname(link.path))
        if link.scheme == "file" and not target.exists():
            found.append(f"no file {target.name}")
        elif link.scheme == "file" and link.fragment:
            anchor = f'id="{unquote(link.fragment)}"'
            found += [] if anchor in target.read_text(encoding="utf-8") else [f"no {anchor}"]
    unseen = "all => all.filter(x => !x.naturalWidth || !x.alt).map(x => x.src)"
    found += page.eval_on_selector_all("img", unseen)
    found += re.findall(r"\?@[\w-]+|\\[a-z]{3,}|\bnan\b", page.inner_text("main"))
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        found.append("scrolls sideways")
    return found


@pytest.mark.parametrize("width", [1280, 375])
def test_every_page_reads_offline(browser, report, width):
    context = browser.new_context(offline=True, viewport={"width": width, "height": 800})
    pages = sorted(report.glob("*.html"))
    assert len(pages) > 15
    found = {path.name: faults(context.new_page(), path) for path in pages}
    assert {name: each for name, each in found.items() if each} == {}


def test_solutions_are_folded(browser, report):
    page = browser.new_context(offline=True).new_page()
    page.goto(chapter(report, "primer").as_uri())
    solution = page.locator("details.solution").first
    assert not solution.locator("p").is_visible()
    solution.locator("summary").click()
    assert solution.locator("p").is_visible()


@pytest.mark.parametrize("from_disk", [True, False])
def test_a_chapters_notebook_and_tables_download(browser, report, served, from_disk):
    page = browser.new_page()
    page.goto(f"{report.as_uri() if from_disk else served}/{chapter(report, 'money').name}")
    page.evaluate(UNFOLD)
    assert page.get_by_role("link", name="PDF").get_attribute("href").endswith("report.pdf")
    for name, folder in ("notebook", "notebooks"), ("LaTeX", "tables"), ("CSV", "tables"):
        with page.expect_download() as started:
            page.get_by_role("link", name=name).first.click()
        saved = started.value
        assert (
            saved.path().read_bytes() == (report / folder / saved.suggested_filename).read_bytes()
        )


def test_search_finds_only_sections_that_show_the_term(browser, report, served):
    page = browser.new_page()
    page.goto(f"{served}/index.html")
    page.locator("#quarto-search input").press_sequentially("menu cost")
    page.locator(".search-result-link").first.wait_for()
    page.wait_for_timeout(500)
    links = page.eval_on_selector_all(".search-result-link", "all => all.map(x => x.href)")
    assert any("_money" in link for link in links)
    for link in links:
        page.goto(link)
        section = page.locator(f"#{urlsplit(link).fragment or 'quarto-document-content'}")
        assert re.search("menu.cost", section.inner_text(), re.I), link
    index = (report / "search.json").read_text()
    assert not re.search(r"show\.(text|figure)|import |\\\\[a-z]{3}", index)


def test_the_contents_follow_the_reader_who_can_skip_them(browser, report):
    page = browser.new_page()
    page.goto(chapter(report, "primer").as_uri())
    page.keyboard.press("Tab")
    assert page.locator(".skip-link:focus").bounding_box()["y"] >= 0
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator("main :focus").count() == 1
    for section in page.locator("section.level2").all()[1:3]:
        section.evaluate("x => x.scrollIntoView()")
        page.locator(f"#TOC .active[href='#{section.get_attribute('id')}']").wait_for(timeout=5000)
        assert page.locator("#TOC .active").count() == 1


def test_on_a_phone_all_that_is_cut_says_so_and_scrolls(browser, report):
    script = """() => [...document.querySelectorAll("main table, main math")].flatMap(wide => {
      const main = document.querySelector("main").getBoundingClientRect();
      const parts = [wide, ...wide.querySelectorAll("mi, mn, td")];
      const past = (side, sign) => parts.map(x => x.getBoundingClientRect())
        .some(box => box.width && sign * (box[side] - main[side]) > 2);
      const start = !past("left", -1), scroller = wide.closest(".scroller.cut");
      if (start && !past("right", 1)) return [];
      if (scroller) scroller.scrollLeft = 9999;
      const name = wide.querySelector("td")?.getBoundingClientRect().left ?? main.left;
      const sign = scroller && getComputedStyle(scroller, "::before").content.includes("Scroll");
      const reachable = start && sign && !past("right", 1) && name >= main.left - 1;
      return [reachable ? "reachable" : wide.textContent];
    })"""
    assert set(each_page(browser, report, 390, script)) == {"reachable"}


def test_on_a_phone_the_way_round_is_plain_and_figures_can_be_read(browser, report):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(chapter(report, "money").as_uri())
    assert page.locator(".quarto-secondary-nav .breadcrumb").bounding_box()["height"] < 30
    before, after = (page.locator(f".nav-page-{x}").bounding_box() for x in ("previous", "next"))
    assert after["x"] - before["x"] - before["width"] > 20
    assert page.locator("figure img").first.bounding_box()["width"] > 500
    page.get_by_text("On this page").click()
    page.locator("details.sections a").nth(1).click()
    assert page.locator("section:target").count() == 1


def test_no_preview_stays_open_over_the_text(browser, report, served):
    page = browser.new_page()
    page.goto(f"{served}/index.html")
    links = page.locator("main a.quarto-xref, main a[role=doc-biblioref]")
    for link in links.all():
        link.focus()
        page.wait_for_timeout(200)
    assert page.locator(".tippy-box:visible").count() == 0
    links.first.hover()
    page.locator(".tippy-box").wait_for()
    page.keyboard.press("Escape")
    page.locator(".tippy-box").wait_for(state="hidden", timeout=5000)


def test_a_search_leaves_out_the_exercises(browser, report):
    script = "() => [...document.querySelectorAll('.exercise')].map(x => x.innerText.slice(0, 40))"
    exercises = each_page(browser, report, 1280, script)
    index = " ".join(x["text"] for x in json.loads((report / "search.json").read_bytes()))
    assert exercises and [text for text in exercises if text in index] == []


def test_a_search_for_a_term_leads_with_its_definition(browser, report, served):
    page = browser.new_page()
    page.goto(f"{served}/index.html")
    page.locator("#quarto-search input").press_sequentially("kurtosis")
    page.locator(".search-result-link").first.wait_for()
    page.wait_for_timeout(500)
    page.goto(page.locator(".search-result-link").first.evaluate("x => x.href"))
    assert "Kurtosis over frequency" in page.locator("section:target h2").inner_text()


@pytest.mark.parametrize(
    ("link", "target"),
    [("a[href*='_primer.html']", "Hidden Markov"), ("a.term", "Reference price|Regular price")],
)
def test_a_link_lands_on_what_it_means(browser, report, link, target):
    page = browser.new_page()
    page.goto(chapter(report, "periods").as_uri())
    page.locator(f"main {link}").filter(has_not_text="period").first.click()
    assert re.search(target, page.locator(":target").inner_text())


def test_each_download_has_the_columns_of_its_table(browser, report):
    script = """() => [...document.querySelectorAll("main .quarto-float:has(.files)")].map(x => ({
      file: x.querySelector(".files a").getAttribute("href"),
      names: [...x.querySelectorAll("thead th")].map(cell => cell.textContent.trim()),
    }))"""
    tables = each_page(browser, report, 1280, script)
    assert len(tables) > 30
    for table in tables:
        saved = pd.read_csv(report / table["file"]).columns.str.strip()
        assert list(saved[~saved.str.endswith(("(low)", "(high)"))]) == table["names"], table


def test_each_number_on_the_front_page_is_in_an_exhibit_that_it_links_to(browser, report):
    page = browser.new_page()
    page.goto((report / "index.html").as_uri())
    links = page.eval_on_selector_all("main a[href*='#tbl-']", "all => all.map(x => x.href)")
    text = re.sub(r"(Table|Chapter)\s[\w.]+|90% posterior sets", "", page.inner_text("main"))
    numbers = set(re.findall(r"\d+\.\d+|\d+(?=%)", text)) - {"95"}
    for link in links:
        page.goto(link)
        numbers -= set(re.findall(r"[\d.]*\d", page.locator(":target").inner_text()))
    assert links and not numbers


def test_each_fold_says_what_its_code_is_for(browser, report):
    script = "() => [...document.querySelectorAll('details.code > summary')].map(x => x.innerText)"
    titles = each_page(browser, report, 1280, script)
    assert titles and all(x.startswith(("Code for ", "Parameters")) for x in titles)


def test_a_figure_can_be_enlarged(browser, report):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    page.goto(chapter(report, "primer").as_uri())
    page.locator("figure img").first.click()
    page.wait_for_url("**/figures/*.png")


def test_unfolded_code_fits_and_follows_the_exhibits_that_it_names(browser, report):
    script = """() => [...document.querySelectorAll("details.code")].map(fold => {
      const above = [], names = x => x.innerText.match(/(Figure|Table)\\s\\w+\\.\\d+/g) ?? [];
      for (let x = fold; (x = x.previousElementSibling) && !x.matches("details"); )
        if (x.matches(".quarto-float")) above.unshift(names(x.querySelector("figcaption"))[0]);
      const named = names(fold.querySelector("summary"));
      const blocks = [...fold.querySelectorAll("div, pre")];
      const scrolls = blocks.some(x => x.scrollWidth > x.clientWidth + 1);
      return {named, above: above.slice(above.length - named.length), scrolls};
    })"""
    folds = each_page(browser, report, 1280, script)
    assert any(fold["named"] for fold in folds)
    assert [fold for fold in folds if fold["scrolls"] or fold["named"] != fold["above"]] == []


# A formula is typeset, with its fractions stacked and its subscripts below their bases.
MATHS = """() => [...document.querySelectorAll("main math, main .math")].map(formula => {
  const box = x => x.getBoundingClientRect();
  const pairs = name => [...formula.querySelectorAll(name)].map(x => [...x.children].map(box));
  const sound = formula.matches("math:not(:has(merror))") && box(formula).width > 0
    && pairs("mfrac").every(([above, below]) => above.bottom <= below.top + 2)
    && pairs("msub").every(([base, index]) => index.top > base.top && index.left >= base.left);
  return sound ? "sound" : formula.textContent;
})"""


def test_maths_in_chromium(browser, report):
    assert set(each_page(browser, report, 1280, MATHS)) == {"sound"}


@pytest.fixture
def firefox(need, tmp_path):
    """Sends a WebDriver BiDi command to the system's Firefox, which Playwright cannot drive."""
    program = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox on the PATH")
    (tmp_path / "user.js").write_text('user_pref("network.dns.disabled", true);')  # stay offline
    command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "BiDi listening" in line)
            socket = websocket.create_connection(f"{address}/session", 60, suppress_origin=True)

            def send(method, **params):
                socket.send(json.dumps({"id": 1, "method": method, "params": params}))
                return json.loads(socket.recv())["result"]

            send("session.new", capabilities={})
            yield send
        finally:
            process.terminate()


def test_maths_in_firefox(firefox, report):
    tab, found = firefox("browsingContext.create", type="tab"), set()
    for path in report.glob("*.html"):
        firefox("browsingContext.navigate", **tab, url=path.as_uri(), wait="complete")
        script = f"({UNFOLD})().then({MATHS}).then(JSON.stringify)"
        reply = firefox("script.evaluate", expression=script, target=tab, awaitPromise=True)
        found |= set(json.loads(reply["result"]["value"]))
    assert found == {"sound"}
