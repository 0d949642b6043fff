"""The `stickiness` command. Imports wait until a command runs, so that `--help` is instant."""

import atexit
import os
import signal
import sys
import warnings
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from stickiness.errors import BuildError, InputError, Notice


def parser() -> ArgumentParser:
    shared = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    add = shared.add_argument
    add("--params", metavar="FILE", default=None, help="a YAML or JSON file of parameters")
    add("-p", metavar="NAME=VALUE", action="append", default=[], help="set one parameter")
    add("--column", metavar="OURS=YOURS", action="append", default=[], help="as in price=PRC")
    add("--products", metavar="FILE", help="a lookup file of product names and categories")
    add("--stores", metavar="FILE", help="a lookup file of stores and their chains")
    add("--anonymise", action="store_true", help="replace identifiers; show no single series")

    paper = ArgumentParser(add_help=False, argument_default=SUPPRESS, parents=[shared])
    add = paper.add_argument
    files: dict[str, Any] = {"metavar": "FILE", "nargs": "+", "action": "extend"}
    examples = "orange-juice (default), complete-journey or complete-journey-stores"
    add("--data", **files, help=f"price files, or {examples}")
    add("--trips", **files, help="a household panel for store choice (default: simulated)")
    add("--chapter", metavar="NAME", action="append", default=[], help="run only this chapter")
    add("--quick", action="store_true", help="shorter chains and smaller simulations")

    top = ArgumentParser(
        prog="stickiness", description="How sticky are supermarket prices? Rerun the paper."
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, out: str | None, *parents: ArgumentParser) -> ArgumentParser:
        summary = run.__doc__
        sub = commands.add_parser(run.__name__, help=summary, description=summary, parents=parents)
        sub.set_defaults(run=run)
        if out is not None:
            where = f"where to write (default: {out})" if out else "where to write"
            sub.add_argument("--out", metavar="DIR", type=Path, default=out or None,
                             required=not out, help=where)  # fmt: skip
        return sub

    add = command(report, "_report", paper).add_argument
    add("--edition", default=SUPPRESS, help="standard, full, or brief: a short article")
    add("--no-render", action="store_true", help="run what changed, and print the headlines")
    add = command(new, None).add_argument
    add("folder", metavar="DIR", type=Path, help="where to start it")
    add("--copy", metavar="NAME", action="append", default=[], help="copy our chapter, to edit")
    add = command(analyze, "", shared).add_argument
    add("files", metavar="FILE", nargs="+", help="price files, globs or an example's name")
    add("--format", default=SUPPRESS, help="csv (default) or parquet")
    add("--scheduler", metavar="ADDRESS", default=SUPPRESS, help="run on this Dask cluster")
    add = command(sweep, "_sweep", paper).add_argument
    add("--grid", metavar="NAME=A,B,…", action="append", required=True, help="values to try")
    add = command(student, "_student").add_argument
    add("--chapter", metavar="NAME", action="append", default=[], help="only this chapter, or lab")
    command(parameters, None)
    command(cache, None).add_argument("--clear", action="store_true", help="empty it")
    return top


def report(args: Namespace) -> None:
    """Execute the chapters and render the paper as HTML and PDF."""
    book = _book()
    settings = _checked(args, book.parameter_file)
    from stickiness.report.build import build

    build(book, settings, args.out, args.chapter, rendering=not args.no_render)


def new(args: Namespace) -> None:
    """Start a book of your own, with our chapters and one of yours."""
    from stickiness.report.starter import start_book

    start_book(args.folder, args.copy)


def analyze(args: Namespace) -> None:
    """Write the tables of series, periods and prices, with no notebooks."""
    settings = _checked(args)
    from stickiness.files.archive.batches import analyze_files

    print(analyze_files(args.files, args.out, settings))


def sweep(args: Namespace) -> None:
    """Run chapters over a grid of parameters, and compare their headline results."""
    book = _book()
    fixed = dict(_checked(args, book.parameter_file))
    from stickiness.report.sweep import run_sweep

    run_sweep(book, fixed, args.grid, args.chapter, args.out)


def student(args: Namespace) -> None:
    """Write chapters as a handout for students, and a key beside it."""
    from stickiness.report.student import write_handout

    write_handout(_book(), args.chapter, args.out)


def parameters(args: Namespace) -> None:
    """List every parameter, with its default, range and meaning."""
    from stickiness.report.parameters import reference

    print(reference())


def cache(args: Namespace) -> None:
    """Show where slow results are kept. They hold rows of your data."""
    from stickiness.cache import MOST_BYTES, folder, sizes, trim

    if args.clear:
        trim(folder(), most_bytes=-1)
    kept = sizes(folder()).values()
    print(folder())
    print(f"Results: {len(kept):,}, in {sum(kept) / 1e6:,.0f} MB of {MOST_BYTES / 1e6:,.0f} MB.")


def _book() -> Any:
    from stickiness.report.contents import open_book

    return open_book(Path.cwd())


def _checked(args: Namespace, books_file: Path | None = None) -> Any:
    """Parameters from the book's file, then --params, then -p, then flags that bear their names."""
    from stickiness.parameters import Parameters
    from stickiness.report.parameters import gather, split_pair

    values = gather(books_file, []) | gather(args.params, args.p)
    values |= {name: v for name, v in vars(args).items() if name in Parameters.model_fields}
    if args.column:
        values["columns"] = Parameters.parse(values).columns | dict(map(split_pair, args.column))
    return Parameters.parse(values)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and give its exit status."""
    args = parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning  # type: ignore[assignment]
            args.run(args)
    except (InputError, BuildError, OSError) as error:
        _tell(error)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt as where:
        _tell(f"Interrupted{where}. Earlier results are untouched.")
        return 130
    return 0


def console() -> None:
    """`main` as a process of its own."""
    for stop in signal.Signals:
        # Clean up as after Ctrl-C, unless `nohup` has said to carry on.
        if stop.name in ("SIGTERM", "SIGHUP") and signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    # jsonschema would take half a second to load this grammar of URLs, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    for stream in sys.stdout, sys.stderr:  # Windows writes to a file in a code page that lacks γ
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    status = None

    @atexit.register  # first, so it runs last
    def leave() -> None:
        """Skip Python's teardown, in which a native library's late thread aborts the process."""
        if status is not None:
            with suppress(OSError):
                sys.stdout.flush()
            os._exit(status)

    status = main()


def _show_warning(message: Any, category: Any, filename: str, lineno: int, *_: Any) -> None:
    if issubclass(category, Notice):
        _tell(f"Note: {message}")
    else:
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno))


def _tell(message: object) -> None:
    print(f"stickiness: {message}", file=sys.stderr)
