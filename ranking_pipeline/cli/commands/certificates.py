"""`certify` and `verify`."""

from pathlib import Path
from typing import Annotated

import typer

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.rounding import rounded
from ranking_pipeline.core.terminal import HomeOption, say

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
    from ranking_pipeline.publish.certificates import issue
    from ranking_pipeline.publish.site import build

    home = Home.find(folder)
    certificate = issue.certify(home, topic, name, language)
    say(
        "{name}: rank {rank}, score {}, in {evaluation_id}".format(
            rounded(certificate["score"]), **certificate
        )
    )
    if others := issue.merged_with(home, certificate):
        say(f"This is its own stored score. The ranking shows it merged with {', '.join(others)}.", "yellow")
    try:
        build(home)
        say(f"Page, badge and bundle: {home.site / 'certificates' / certificate['number']}")
    finally:
        # It is issued, whether or not the site could be drawn.
        say(certificate["number"], "bold")


@app.command()
def verify(
    number: Annotated[
        str | None, typer.Argument(help="By default: every certificate, published snapshot and record file.")
    ] = None,
    bundle: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Check a downloaded bundle. It needs no home.")
    ] = None,
    folder: HomeOption = None,
) -> None:
    """Recompute results from the raw evidence and the frozen settings. A mismatch gives exit status 1."""
    from ranking_pipeline.publish.certificates.numbers import as_issued
    from ranking_pipeline.publish.certificates.verify import verify_bundle, verify_certificate, verify_home

    number = None if number is None else as_issued(number)
    if bundle:
        report = verify_bundle(bundle, number)
    else:
        report = verify_certificate(Home.find(folder), number) if number else verify_home(Home.find(folder))
    for line in report.passed:
        say(line)
    for note in dict.fromkeys(report.notes):
        say(note, "yellow")
    if report.problems:
        raise UserError("\n".join(report.problems))
    say("Verified, as far as the notes above say." if report.notes else "Verified.", "bold")
