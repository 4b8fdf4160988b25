"""What a snapshot of a page freezes. Its hash is the revision."""

from datetime import date

from ranking_pipeline.core.config.toml import Strict
from ranking_pipeline.core.hashing import canonical_json, digest
from ranking_pipeline.measured.datasets import Dataset
from ranking_pipeline.measured.topic import Criterion, Measure, Selection

# Raise it when a change of the rules can change a result: every current page is then worked out again.
RULES_VERSION = 2


class Recipe(Strict):
    """All that a page's results depend on. The checksums name its evidence."""

    rules_version: int = RULES_VERSION
    dataset: Dataset
    where: str
    select: Selection
    criteria: list[Criterion]
    list_sha256: str
    price_sha256: str | None

    @property
    def selects_by_score(self) -> bool:
        return self.dataset.means_score(self.select)

    @property
    def measures(self) -> list[Measure]:
        """The selection number, then the criteria. With selection by score, the first cut keeps everybody."""
        everybody = Measure(value="1", best="highest")
        return [everybody if self.selects_by_score else self.select, *self.criteria]


class PageSettings(Strict):
    """What a snapshot freezes. Links, category and notice are joined only when a page is drawn."""

    evaluation_id: str
    question: str
    approval: str
    retrieved_on: date
    refresh_days: int
    excluded: bool
    recipe: Recipe
    # A hash of the page's wording, near-duplicate finding and agents' verdicts.
    agents: str = ""

    def is_same_page(self, frozen_json: str) -> bool:
        """Whatever the agents have said since."""
        return self.model_validate_json(frozen_json).model_copy(update={"agents": self.agents}) == self

    @property
    def as_json(self) -> str:
        return canonical_json(self.model_dump())

    @property
    def revision(self) -> str:
        return digest(self.as_json)
