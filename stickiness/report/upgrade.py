"""A copy of a chapter of release 0.2.0 calls helpers that have moved. Make it whole, in memory.

Our cells in it are known by their digests, which `tests/report/test_upgrade.py` writes from the
history. The rest are the user's, and join today's chapter of that name.
"""

import ast
import dis
import hashlib
import json
import re
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from types import CodeType

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from stickiness.book import BOOK
from stickiness.errors import notice
from stickiness.report.contents import Source, our_book
from stickiness.report.markup import relabelled, targets
from stickiness.report.notebook import cell_parameters, read_notebook, tagged
from stickiness.report.parameters import COMPUTED

RELEASED = json.loads((BOOK / "notebooks" / "released.json").read_bytes())
_IMPORT = re.compile(r"^(from \S+ import|import) \(?((?<=\()[^)]*|[^#\n]*).*\n?", re.MULTILINE)
_MUTATED = re.compile(r"^\s*(\w+)(?:(?:\.loc)?\[.*\] = |\.append\()", re.MULTILINE)


def digest(cell: NotebookNode) -> str:
    """Of a cell's words, less its imports, which an editor may add to or sort."""
    return hashlib.sha256("".join(_IMPORT.sub("", cell.source).split()).encode()).hexdigest()[:12]


def upgraded(source: Source) -> NotebookNode:
    """The notebook to run. It is the file as it stands, unless that is an old copy of ours."""
    copy = read_notebook(source)
    in_copy = set(map(digest, copy.cells))
    name = max(RELEASED["cells"], key=lambda x: len(in_copy & set(RELEASED["cells"][x])))
    in_release = set(RELEASED["cells"][name])
    if source.is_ours or (name != source.name and len(in_copy & in_release) <= len(in_release) / 3):
        return copy
    notebook = read_notebook(replace(source, path=our_book().find(name).path))
    in_today = set(map(digest, notebook.cells))
    if len(in_copy & in_release) <= len(in_copy & in_today):  # a copy of today's, or of neither
        return copy
    with suppress(SyntaxError, _CannotCarry):  # then running the file says what is wrong
        _join(notebook, _carried(copy.cells, in_release))
        cell = next(cell for cell in notebook.cells if tagged(cell, "parameters"))
        for key, value in cell_parameters(copy).items():
            if value not in (COMPUTED, cell_parameters(notebook).get(key, value)):
                cell.source += f"\n{key} = {value!r}"
        notice(
            f"{source.path.name} is a copy of our chapter {name} from release 0.2.0. We use all of "
            "today's chapter, and the cells that you added or edited. Your file is unchanged."
        )
        return notebook
    return copy


class _CannotCarry(Exception):
    """The user sets a name that a later cell of ours reads. Today's chapter would ignore that."""


def _carried(cells: list[NotebookNode], ours: set[str]) -> list[NotebookNode]:
    """The user's cells, with the imports and the statements of ours that they need."""
    carried: list[NotebookNode] = []
    needed: set[str] = set()
    read_by_ours: set[str] = set()
    for cell in reversed(cells):
        text = cell.source if cell.cell_type == "code" else ""
        code = _IMPORT.sub("", text)
        reads, sets = _names(code)
        if digest(cell) in ours or tagged(cell, "parameters"):
            read_by_ours = (read_by_ours - sets) | reads
            code = _steps_to(needed, code)
            carried += [NotebookNode(cell, source=code)] if code else []
        elif sets & read_by_ours:
            raise _CannotCarry
        else:
            carried.append(NotebookNode(cell, source=code) if text else cell)
        needed = (needed - sets) | _names(code)[0]
        named = ((start, x) for start, names in _IMPORT.findall(text) for x in names.split(","))
        imports = [f"{start} {name.strip()}" for start, name in named if name.strip()]
        used = [x for x in imports if "stickiness" not in x or _names(x)[1] & needed]
        carried += [new_code_cell("\n".join(used))] if used and needed else []
    return carried[::-1]


def _steps_to(needed: set[str], code: str) -> str:
    """The statements of a cell that set or fill these names, with those that they need in turn."""
    steps: list[str] = []
    for step in map(ast.unparse, reversed(ast.parse(code).body)):
        reads, sets = _names(step)
        if needed & {*sets, *_MUTATED.findall(step)}:
            steps, needed = [step, *steps], needed | reads
    return "\n".join(steps)


def _join(notebook: NotebookNode, carried: list[NotebookNode]) -> None:
    """Edited prose takes the place of ours. The other cells follow, with labels of their own."""
    prose = {tuple(x.source.split()): x for x in notebook.cells if x.cell_type == "markdown"}
    rest = []
    for cell in carried:
        alike = get_close_matches(tuple(cell.source.split()), prose, n=1)
        if cell.cell_type == "markdown" and cell is carried[0] and cell.source.startswith("# "):
            notebook.cells[0] = cell
        elif cell.cell_type == "markdown" and alike:
            prose.pop(tuple(alike[0])).update(cell)
        else:
            rest.append(cell)
    taken, own = (targets("\n".join(x.source for x in cells)) for cells in (notebook.cells, rest))
    for cell in rest:
        cell.source = relabelled(cell.source, taken.keys() & own, "-own")
    notebook.cells += [new_markdown_cell("## Further results"), *rest] if rest else []


def _names(code: str | CodeType) -> tuple[set[str], set[str]]:
    """The global names that code reads before it sets them, and those that it sets."""
    reads: set[str] = set()
    sets: set[str] = set()
    if isinstance(code, str):
        code = compile(TransformerManager().transform_cell(code), "cell", "exec")  # with %magics
    for step in dis.get_instructions(code):
        if step.opname == "STORE_NAME":
            sets.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL"):
            reads |= {step.argval} - sets
        elif isinstance(step.argval, CodeType):
            reads |= _names(step.argval)[0] - sets
    return reads, sets
