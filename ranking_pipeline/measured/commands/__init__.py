"""The method's commands. They import the heavy libraries only when they run, so that `--help` is quick."""

import typer

from ranking_pipeline.measured.commands import pages, research

app = typer.Typer()
app.add_typer(pages.app)
app.add_typer(research.app, name="research")
