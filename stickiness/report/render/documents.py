"""What Quarto renders whole: the book for Word, and the brief edition in all its formats."""

from stickiness.report.render.project import Project, read_files, write_files
from stickiness.report.render.web import downloads, finished


def render_word(project: Project) -> None:
    files = project.kept
    if project.changed:
        files = read_files(project.quarto.render(project.stage(project.pages), "docx"), "*.docx")
    project.remember(files)
    write_files(files, project.site)


def render_brief(project: Project) -> None:
    """One article, whose sections are those of its first chapter, and then the other chapters."""
    folder = project.stage({"index.qmd": "\n\n".join(project.pages.values())})
    rendered = project.quarto.render(folder, project.to)
    if project.to != "html":
        return write_files(read_files(rendered, "report.*"), project.site)
    files = read_files(rendered) | {"book/page.js": project.files["book/page.js"]}
    files["index.html"] = finished(files["index.html"].decode(), downloads(project)).encode()
    return write_files(files, project.site)
