"""`run`."""

from typing import Annotated

import typer

from ranking_pipeline.core.home import Home
from ranking_pipeline.core.terminal import HomeOption, complain, say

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
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="List the paid calls and their estimated cost, and make none.")
    ] = False,
    folder: HomeOption = None,
) -> None:
    """Collect what is due, score it, publish, and print the rankings."""
    from ranking_pipeline.core.calls.caller import COMMAND, Caller

    # Before the slow imports, since two commands started together are told apart by this time.
    caller = Caller(progress=lambda message: complain(f"  {message}", "dim"))
    home = Home.find(folder)
    if dry_run:
        from ranking_pipeline.cli.dry_run import print_estimate

        raise typer.Exit(0 if print_estimate(home, names or [], offline, new_evaluation) else 1)

    from ranking_pipeline.cli.rankings import print_rankings, why_no_ranking
    from ranking_pipeline.cli.refresh import refresh

    token = COMMAND.set(caller)
    try:
        topics, succeeded = refresh(home, names or [], offline=offline, new_evaluation=new_evaluation)
    finally:
        COMMAND.reset(token)
    if home.warehouse.exists():
        for topic in sorted(set(topics) - print_rankings(home, topics, PRINTED_ROWS)):
            say(why_no_ranking(home, topic), "yellow")
        say(f"\nDuckDB file: {home.warehouse}", "bold")
        say("Open it read-only. You see a refresh once you have closed all your connections to it.", "dim")
    if (home.site / "index.html").exists():
        say(f"Site: {home.site / 'index.html'}", "bold")
    raise typer.Exit(0 if succeeded else 1)
