"""`rebuild`."""

import typer

from ranking_pipeline.cli.terminal import HomeOption, complain, say
from ranking_pipeline.errors import UserError
from ranking_pipeline.home import Home

app = typer.Typer()


@app.command()
def rebuild(folder: HomeOption = None) -> None:
    """Make the warehouse again from the record. It calls nothing and scores nothing."""
    from ranking_pipeline.pipeline.publishing.publisher import publish

    home = Home.find(folder)
    if not home.record.exists():
        raise UserError(f"{home.record} is not there, so there is nothing to rebuild from.")
    for problem in publish(home, from_scratch=True):
        complain(problem, "yellow")
    say(f"Rebuilt {home.warehouse}")
