"""The `ranking-pipeline` command: the `app` of every module in `commands`."""

import pkgutil
import sys
from importlib import import_module

import typer

from ranking_pipeline.cli import commands
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.terminal import complain


def build_app() -> typer.Typer:
    root = typer.Typer(
        help="Rankings that anyone can check.",
        no_args_is_help=True,
        add_completion=False,
        # Typer's own tracebacks can print local variables, and with them a key.
        pretty_exceptions_enable=False,
    )
    for module in pkgutil.iter_modules(commands.__path__):
        root.add_typer(import_module(f"{commands.__name__}.{module.name}").app)
    return root


def main() -> None:
    try:
        build_app()()
    except (UserError, OSError) as error:
        complain(str(error))
        sys.exit(1)


if __name__ == "__main__":
    main()
