"""`import-answers FILE`"""

from pathlib import Path
from typing import Annotated

import typer

from ranking_pipeline.core.home import Home
from ranking_pipeline.core.terminal import HomeOption, say

app = typer.Typer()


@app.command("import-answers")
def import_answers(
    file: Annotated[Path, typer.Argument(help="JSON Lines, CSV or .xlsx, of up to 1 GiB.")],
    home: HomeOption = None,
) -> None:
    """Check a file of model answers whole, then take it in.

    Each answer has topic, language, model, answered_at and text. It may have weight, searched,
    finish_reason and evaluation (a label; by default the UTC day). Importing it again adds nothing.
    """
    from ranking_pipeline.panel.imports import importing as imports

    summary = imports.import_answers(Home.find(home), file)
    say(
        f"Answers in {file}: {summary.answers:,}. New: {summary.new_answers:,}. "
        f"Already there: {summary.answers - summary.new_answers:,}. "
        f"New evaluations: {summary.new_evaluations:,}."
    )
    if summary.new_answers:
        say("Rank them with `ranking-pipeline run`.")
