from stickiness.report.markup import with_glossary

GLOSSARY = "[Regular price]{#term-regular}\n: Its meaning.\n\n[Hazard]{#term-hazard}\n: Another.\n"


def through(page):
    pages = with_glossary({"a.qmd": page, "b.qmd": page, "g.qmd": GLOSSARY}, ["a.qmd", "g.qmd"])
    assert (pages["b.qmd"], pages["g.qmd"]) == (page, GLOSSARY)
    return pages["a.qmd"]


def test_only_the_first_use_of_a_term_is_linked():
    assert through("Regular prices have a hazard. A regular price does.") == (
        "[Regular prices](g.qmd#term-regular){.term} have a [hazard](g.qmd#term-hazard){.term}. "
        "A regular price does."
    )


def test_markup_is_left_alone():
    page = (
        "# Hazard {#sec-hazard}\n\n@fig-hazard, `hazard`, $\\text{hazard}$, the *hazard*.\n\n"
        '![A hazard](figures/hazard.png){#fig-hazard fig-alt="A hazard"}\n\n| Hazard |\n\n'
        "```{.python}\nx = 1\nhazard()\n```\n\n$$a\nhazard$$\n\n"
        "[A\nhazard](hazard.html), hazardous."
    )
    assert through(page) == page
