"""`run`."""

from typing import Annotated

import typer

from ranking_pipeline.cli.terminal import HomeOption, say
from ranking_pipeline.home import Home

app = typer.Typer()

PRINTED_ROWS = 10


@app.command()
def run(
    names: Annotated[list[str] | None, typer.Argument(metavar="[TOPIC]...", help="By default, all.")] = None,
    offline: Annotated[
        bool, typer.Option("--offline", help="Make no call; use the newest stored data.")
    ] = False,
    new_evaluation: Annotated[
        bool, typer.Option("--new-evaluation", help="Ask or download again even if no refresh is due.")
    ] = False,
    folder: HomeOption = None,
) -> None:
    """Collect what is due, score it, publish, and print the rankings."""
    from ranking_pipeline.cli.rankings import print_rankings
    from ranking_pipeline.cli.refresh import refresh

    home = Home.find(folder)
    topics, succeeded = refresh(home, names or [], offline=offline, new_evaluation=new_evaluation)
    if home.warehouse.exists():
        print_rankings(home, topics, PRINTED_ROWS)
        say(f"\nDuckDB file: {home.warehouse}", "bold")
        say("Open it read-only. You see a refresh once you have closed all your connections to it.", "dim")
    if (home.site / "index.html").exists():
        say(f"Site: {home.site / 'index.html'}", "bold")
    raise typer.Exit(0 if succeeded else 1)
