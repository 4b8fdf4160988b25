"""What a run is told: which home, and what it may do."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import Field

from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home


class RunOptions(dg.ConfigurableResource):  # type: ignore[type-arg]
    home_folder: str = Field(default="", description="The home. By default RANKING_HOME, or else ./data.")
    offline: bool = Field(default=False, description="Make no call or download; use the newest stored data.")
    new_evaluation: bool = Field(
        default=False, description="Ask or download again even if no refresh is due."
    )
    topics: list[str] = Field(default=[], description="The measured pages to refresh. By default all.")

    @property
    def home(self) -> Home:
        return Home.find(self.home_folder)


def run_config(**options: object) -> dict[str, object]:
    return {"resources": {"options": {"config": options}}}


@contextmanager
def user_errors_fail_the_step() -> Iterator[None]:
    """Makes a user's mistake the step's own message in the UI and the terminal."""
    try:
        yield
    except UserError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
