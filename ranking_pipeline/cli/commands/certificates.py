"""`certify` and `verify`."""

from typing import Annotated

import typer

from ranking_pipeline.cli.terminal import HomeOption, say
from ranking_pipeline.home import Home

app = typer.Typer()


@app.command()
def certify(
    topic: Annotated[str, typer.Argument(help="A topic's id.")],
    name: Annotated[str, typer.Argument(help="An item of its published ranking, in any spelling.")],
    language: Annotated[
        str | None, typer.Option(help="By default, the topic's first language that ranks the item.")
    ] = None,
    folder: HomeOption = None,
) -> None:
    """Issue a certificate of an item's published rank and score, and print its number last."""
    from ranking_pipeline.pipeline.certificates import issue

    home = Home.find(folder)
    certificate = issue.certify(home, topic, name, language)
    say("{name}: rank {rank}, score {score:.2f}, in {evaluation_id}".format_map(certificate))
    say(certificate["number"], "bold")
