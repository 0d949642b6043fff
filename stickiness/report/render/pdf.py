"""The PDF. Quarto turns the changed pages into Typst, and the others' Typst is kept.

So Quarto does not see the labels and citations of the kept pages. Typst itself resolves a
reference to another page, and the bibliography is told of every work that the book cites.
"""

import re
import shutil

from stickiness.errors import BuildError
from stickiness.report.render.project import Project
from stickiness.report.render.references import citations, labels, with_links

BODY = re.compile(r"^// begin ([^\n]+)\n(.*?)^// end \1$", re.MULTILINE | re.DOTALL)


def render_pdf(project: Project) -> None:
    kept = {name: x.decode() for name, x in project.kept.items() if name not in project.changed}
    try:
        _render(project, kept)
    except BuildError:
        if not kept:
            raise
        _render(project, {})  # Quarto must see more of a kept page, such as its theorems


def _render(project: Project, kept: dict[str, str]) -> None:
    parts = {name: page.partition("\n") for name, page in project.pages.items()}
    every_label = {label for _, _, body in parts.values() for label in labels(body)}
    pages = {}
    for name, (heading, _, body) in parts.items():
        elsewhere = {x: f"`#ref(<{x}>);`{{=typst}}" for x in every_label - set(labels(body))}
        body = with_links(body, elsewhere)
        if name in kept:
            body = _raw(kept[name])
        elif _can_be_kept(heading, body, project):
            body = f"{_raw(f'// begin {name}')}\n{body}\n\n{_raw(f'// end {name}')}"
        pages[name] = f"{heading}\n{body}"
    cited = [work for name in kept for work in citations(project.pages[name])]
    folder = project.stage(pages, nocite=", ".join(cited))
    shutil.copy(project.quarto.render(folder, "typst") / "report.pdf", project.site)
    made = BODY.findall((folder / "index.typ").read_text(encoding="utf-8"))
    project.remember({name: typst.encode() for name, typst in (kept | dict(made)).items()})


def _can_be_kept(heading: str, body: str, project: Project) -> bool:
    """Whether a body's Typst stands on its own. A style of citation may number them in turn."""
    needs_more = "{#refs}" in body or "(data:image" in body or "csl" in project.book.settings
    return heading.startswith("# ") and not needs_more


def _raw(typst: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", typst))])
    return f"\n{fence}{{=typst}}\n{typst}\n{fence}\n"
