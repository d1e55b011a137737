"""Expands a stage's options into a Typer command."""

import functools
import gc
import inspect
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from segassess_common import __version__
from segassess_common.allocator import keep_freed_memory
from segassess_common.cli import polus
from segassess_common.cli.arguments import normalise
from segassess_common.cli.console import console_log
from segassess_common.cli.stage import Stage
from segassess_common.declare import Option
from segassess_common.errors import InputError

# Typer imports pydantic, which takes longer than importing Typer itself, to convert any value that is no plain
# boolean. Left alone, its own --help would be such a value.
SETTINGS = {"default_map": {"help": False}}


def show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"segassess {__version__}")
        raise typer.Exit


Version = Annotated[
    bool, typer.Option("--version", help="Show the version and exit.", callback=show_version, is_eager=True)
]


def command_for(stage: Stage) -> Any:
    """The Typer command of a stage."""

    def run(version: bool, **values: Any) -> None:
        _execute(stage, {name: value for name, value in values.items() if value is not None})

    version = inspect.Parameter("version", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Version)
    run.__signature__ = inspect.Signature([*map(_parameter, stage.options), version])  # type: ignore[attr-defined]
    run.__annotations__ = {}

    class Command(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            return super().parse_args(ctx, normalise(args, stage.options))

        def format_options(self, ctx: Any, formatter: Any) -> None:
            for section, rows in _help_sections(stage.options).items():
                with formatter.section(section):
                    formatter.write_dl(rows)

    # Plain help: rich's takes longer to draw than all the rest of the start.
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(stage.name, cls=Command, help=stage.description, short_help=stage.title, context_settings=SETTINGS)(run)
    command = typer.main.get_command(app)
    for parameter in command.params:
        if not getattr(parameter, "is_flag", False):
            parameter.process_value = functools.partial(_as_given, parameter)  # type: ignore[method-assign]
    return command


def _as_given(parameter: Any, ctx: Any, value: Any) -> Any:
    """Pass text on without Typer's conversion, for the reason given at `SETTINGS`."""
    if isinstance(value, str) or (isinstance(value, list | tuple) and value):
        return value
    if parameter.required:
        ctx.fail(f"Missing option '{parameter.opts[0]}'.")
    return None


def run_program(command: Any, name: str) -> None:
    """Run a command as the whole process."""
    # Imports make a million lasting objects; searching them for cycles, then and at exit, costs 0.3 s.
    gc.set_threshold(200_000)
    # Work is already spread over the cores, and starting OpenBLAS's own threads slows the import of numpy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_freed_memory()
    try:
        command(prog_name=name, **SETTINGS)
    finally:
        gc.freeze()


def _execute(stage: Stage, values: dict[str, Any]) -> None:
    if "table_format" in values:
        values["table_format"] = polus.table_format(values["table_format"])
    try:
        with console_log(quiet=values["quiet"]) as warnings:
            summary = stage.run(stage.arguments(**values), warnings)
    except (InputError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2 if isinstance(error, InputError) else 1) from None
    if summary and not values["quiet"]:
        typer.echo(summary)


def _parameter(declared: Option) -> inspect.Parameter:
    """Typer gets text; the options' dataclass converts and checks it, as it does for Python callers."""
    kind: Any = bool if declared.kind is bool else list[str] | None if declared.many else str | None
    default = inspect.Parameter.empty if declared.required else False if kind is bool else None
    annotation = Annotated[kind, typer.Option(declared.flag, envvar=declared.env)]
    return inspect.Parameter(declared.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _help_sections(options: tuple[Option, ...]) -> dict[str, list[tuple[str, str]]]:
    sections: dict[str, list[tuple[str, str]]] = {"Input": [], "Output": []}
    for declared in options:
        note = " [required]" if declared.required else declared.default_text and f" [default: {declared.default_text}]"
        sections.setdefault(declared.section, []).append((declared.usage, declared.help + note))
    sections["Other"] = [("--version", "Show the version and exit."), ("--help", "Show this and exit.")]
    return {section: rows for section, rows in sections.items() if rows}
