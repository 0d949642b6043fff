import re

import pytest

from stickiness.report.contents import our_book
from stickiness.report.notebook import read_notebook
from stickiness.report.readable import References

CASES = {
    "@hua2017 lets each choose.": "Hua (2017) lets each choose.",
    "a mixture [@blei2006]": "a mixture (Blei and Jordan 2006)",
    "[see @burda2012, p. 3; @own]": "(see Burda et al. 2012, p. 3; Lee 2020)",
    "# Modal prices {#sec-modes}": "# Modal prices",
    "(@sec-modes), by @eq-exact.": "(Appendix A), by Equation 2.2.",
    "$$x$$ {#eq-exact}": r"$$x\tag{2.2}$$",
    "@sec-beer and @fig-filters": "“Beer” and Figure “filters”",
    ": The filters. {#tbl-filters}": "**Table.** The filters.",
}


@pytest.fixture
def references(tmp_path):
    (tmp_path / "beer.py").write_text("# %% [markdown]\n# # Beer {#sec-beer}\n")
    (tmp_path / "mine.bib").write_text('@book{own,\n author = "Ann Lee",\n year = 2020\n}\n')
    return References(tmp_path)


@pytest.mark.parametrize("markup", CASES)
def test_markup_becomes_words(references, markup):
    assert references.readable(markup) == CASES[markup]


@pytest.mark.parametrize("text", ["`@hua2017`", r"\@hua2017", "me@hua2017.org", "[@nobody]"])
def test_code_escaped_text_and_unknown_keys_are_left_alone(references, text):
    assert references.readable(text) == text


@pytest.mark.parametrize("source", our_book().chapters, ids=lambda source: source.name)
def test_no_markup_is_left_in_a_chapter(references, source):
    for cell in read_notebook(source).cells:
        if cell.cell_type == "markdown":
            assert re.findall(r"@\w\S*|{#\S*", references.readable(cell.source)) == []
