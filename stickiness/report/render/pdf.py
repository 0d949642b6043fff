"""The PDF. Quarto turns the changed pages into Typst, and the others' Typst is kept."""

import re
import shutil

from stickiness.errors import BuildError
from stickiness.report.render.project import Project
from stickiness.report.render.references import citations, labels, referred_to

# The least that makes Quarto accept a reference to each kind of label.
STAND_INS = {
    "sec": "## x {{#{}}}",
    "eq": "$$x$$ {{#{}}}",
    "fig": "::: {{#{}}}\nx\n\nx\n:::",
    "tbl": "::: {{#{}}}\nx\n\nx\n:::",
}


def render_pdf(project: Project) -> None:
    kept = {name: x.decode() for name, x in project.kept.items() if name not in project.changed}
    try:
        _render(project, kept)
    except BuildError:
        if not kept:
            raise
        _render(project, {})  # kept Typst may need more that Quarto defines on sight, as a theorem


def _render(project: Project, kept: dict[str, str]) -> None:
    fresh = {name: _unjoined(text) for name, text in project.pages.items() if name not in kept}
    wanted = {label for text in fresh.values() for label in referred_to(text)}
    folder = project.stage(
        {name: _marked(name, text) for name, text in fresh.items()}
        | {name: _from_typst(project.pages[name], typst, wanted) for name, typst in kept.items()}
    )
    shutil.copy(project.quarto.render(folder, "typst") / "report.pdf", project.site)
    whole = (folder / "index.typ").read_text(encoding="utf-8")
    found = re.findall(r"^// begin ([^\n]+)\n(.*?)^// end \1$", whole, re.M | re.S)
    project.remember({name: typst.encode() for name, typst in (kept | dict(found)).items()})


def _unjoined(page: str) -> str:
    """Pandoc drops the escapes in a user's `--` or `...`, which Typst would join into one sign."""
    return re.sub(r"\\([-.])(?=\\?\1)", r"\g<0>`#[];`{=typst}", page)


def _marked(name: str, page: str) -> str:
    """A page with comments round its body, if that body's Typst will stand on its own."""
    heading, _, body = page.partition("\n")
    if not heading.startswith("# ") or "{#refs}" in body or "(data:image" in body:
        return page
    return "\n\n".join([heading, _raw(f"// begin {name}"), body, _raw(f"// end {name}")])


def _from_typst(page: str, typst: str, wanted: set[str]) -> str:
    """A page as its Typst. What Quarto must see of it goes in a comment, which Typst skips."""
    heading, _, body = page.partition("\n")
    seen = [STAND_INS[x.partition("-")[0]].format(x) for x in labels(body) if x in wanted]
    seen += [*citations(body), "`x`"]  # for code, Quarto defines the styles that ours may use
    return "\n\n".join([heading, _raw("/*"), *seen, _raw("*/"), _raw(typst)])


def _raw(typst: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", typst))])
    return f"{fence}{{=typst}}\n{typst}\n{fence}\n"
