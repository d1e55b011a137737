"""The Typer command of a stage, its help, and the process around it."""

import gc
import io
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from segassess_common import __version__
from segassess_common.declare import Option
from segassess_common.errors import InputError
from segassess_common.program import become_the_program
from segassess_common.shell import as_meant

# Without a default for --help, Typer imports pydantic to find its value, which doubles the time to start.
SETTINGS = {"default_map": {"help": False}}


def show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"segassess {__version__}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", help="Show the version and exit.", callback=show_version, is_eager=True)
]


def make_command(
    name: str, description: str, options: Sequence[Option], first: Sequence[str], work: Callable[[list[str]], None]
) -> Any:
    """A command that hands its words to `work`. Its help lists `options`, starting with those named in `first`."""

    def run(context: typer.Context, version: Version = False) -> None:
        try:
            work(context.args)
        except (InputError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            raise typer.Exit(2 if isinstance(error, InputError) else 1) from None

    class Command(TyperCommand):
        def format_options(self, ctx: Any, formatter: Any) -> None:
            for section, rows in _help_sections(options, first).items():
                with formatter.section(section):
                    formatter.write_dl(rows)

    # Plain help: rich's takes longer to draw than all the rest of the start.
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    settings = SETTINGS | {"allow_extra_args": True, "ignore_unknown_options": True}
    app.command(name, cls=Command, help=description, context_settings=settings)(run)
    return typer.main.get_command(app)


def run_program(command: Any, name: str) -> None:
    """Run a command as the whole process."""
    become_the_program()
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe or a file gets a code page, which lacks letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Given no words, Typer would expand a pattern such as *_gt.tif on Windows, quoted or not.
        command(list(map(as_meant, sys.argv[1:])), prog_name=name, **SETTINGS)
    finally:
        gc.freeze()


def _help_sections(options: Sequence[Option], first: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    by_name = {declared.name: declared for declared in options}
    sections = {"Main options": [_help_row(by_name.pop(name)) for name in first], "Input": [], "Output": []}
    for declared in by_name.values():
        sections.setdefault(declared.section, []).append(_help_row(declared))
    sections["Other"] = [("--version", "Show the version and exit."), ("--help", "Show this and exit.")]
    return {section: rows for section, rows in sections.items() if rows}


def _help_row(declared: Option) -> tuple[str, str]:
    if declared.required:
        return declared.usage, f"{declared.help} [required]"
    if declared.default_text:
        return declared.usage, f"{declared.help} [default: {declared.default_text}]"
    return declared.usage, declared.help
