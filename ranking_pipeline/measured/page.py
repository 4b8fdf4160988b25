"""One page, worked out from its frozen settings and the raw bytes, with nothing else to go by."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, lru_cache

from ranking_pipeline.core.config.toml import Strict
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import canonical_json, digest
from ranking_pipeline.measured.audit import Derived, audit
from ranking_pipeline.measured.catalogue import Catalogue, stored_catalogue
from ranking_pipeline.measured.datasets import KWH, Dataset
from ranking_pipeline.measured.rules import scoring
from ranking_pipeline.measured.rules.explanation import Explanation, explain
from ranking_pipeline.measured.rules.gate import MIN_PRODUCTS, refusals
from ranking_pipeline.measured.rules.models import Model, distinct_models, value_fault
from ranking_pipeline.measured.rules.scoring import Candidate, Scored, Weighted
from ranking_pipeline.measured.sources.eia import Price, read_prices
from ranking_pipeline.measured.topic import Criterion, Measure, Selection

# Raise it when a change of the rules can change a result: every current page is then worked out again.
RULES_VERSION = 1


class Recipe(Strict):
    """All that a page's results depend on. The checksums name its evidence."""

    rules_version: int = RULES_VERSION
    dataset: Dataset
    where: str
    select: Selection
    criteria: list[Criterion]
    list_sha256: str
    price_sha256: str | None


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


@dataclass
class Page:
    """`models` pass the filter. `left_out` also has those that the filter could not judge."""

    recipe: Recipe
    price: Price | None
    catalogue: Catalogue | None = None
    models: list[Model] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    left_out: list[tuple[Model, str]] = field(default_factory=list)
    ranking: list[Scored] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    @property
    def listings(self) -> int:
        return sum(len(model.listings) for model in self.models)

    @property
    def cents_per_kwh(self) -> float | None:
        return self.price.cents_per_kwh if self.price else None

    @property
    def problems(self) -> list[str]:
        """The gate's verdict: a page with none may be published."""
        return [*self.refusals, *(self.audit_findings or [])]

    def cost(self, scored: Scored) -> float | None:
        return scoring.five_year_cost(scored.candidate.kwh_per_year, self.cents_per_kwh)

    @cached_property
    def explanation(self) -> Explanation | None:
        return explain(self.ranking, [criterion.weight for criterion in self.recipe.criteria])

    @cached_property
    def audit_findings(self) -> list[str] | None:
        """None if there is nothing to audit, since the page is refused already."""
        if self.refusals or self.catalogue is None:
            return None
        rows = [
            (each.rank, each.model.name, sorted(each.model.record_ids), each.score, self.cost(each))
            for each in self.ranking
        ]
        recipe, claimed = self.recipe, Derived(self.listings, len(self.models), rows)
        return audit(
            self.catalogue, recipe.where, recipe.select, recipe.criteria, self.cents_per_kwh, claimed
        )


def evaluate(recipe: Recipe, evidence: Mapping[str, bytes]) -> Page:
    """`evidence` is the raw bytes by checksum. A mistake in the topic is a refusal, not an error."""
    prices = evidence[recipe.price_sha256] if recipe.price_sha256 else None
    return _evaluate(recipe.model_dump_json(), evidence[recipe.list_sha256], prices)


@lru_cache(maxsize=512)
def _evaluate(recipe_json: str, listings: bytes, prices: bytes | None) -> Page:
    """Remembered, as each stage and each language of a page asks for the same one."""
    recipe = Recipe.model_validate_json(recipe_json)
    page = Page(recipe, None)
    try:
        page.price = national_price(prices) if prices else None
        page.catalogue = stored_catalogue(listings, recipe.dataset)
        _find_candidates(page, page.catalogue)
    except UserError as error:
        page.refusals = [str(error)]
        return page
    criteria = [Weighted(criterion.best, criterion.weight) for criterion in recipe.criteria]
    page.ranking = scoring.rank(scoring.cut(page.candidates, recipe.select.best, recipe.select.top), criteria)
    weights, month = [each.weight for each in criteria], page.price.month if page.price else None
    page.refusals = refusals(page.ranking, weights, month, recipe.dataset.source_url)
    if len(page.ranking) < MIN_PRODUCTS:
        page.refusals[0] += _why_so_few(page)
    return page


@lru_cache(maxsize=4)
def national_price(data: bytes) -> Price:
    return read_prices(data, "the stored price file").newest_national


def _find_candidates(page: Page, catalogue: Catalogue) -> None:
    recipe = page.recipe
    measures: list[Measure] = [recipe.select, *recipe.criteria]
    passes, electric = catalogue.conditions(recipe.where), catalogue.electric()
    numbers = {
        expression: catalogue.numbers(expression) for expression in dict.fromkeys(m.value for m in measures)
    }
    needed = catalogue.columns_in(numbers)
    filtered_by = catalogue.columns_in([recipe.where])
    listings = [product.listing for product in catalogue.products.values()]
    page.models = distinct_models(listing for listing in listings if passes[listing.line])
    for model in page.models:
        line = model.first.line
        reported = catalogue.products[line].numbers
        # With OR, a filter can be true without one of its columns; those that are there must be sound.
        columns = [*needed, *(name for name in filtered_by if reported.get(name) is not None)]
        values = [numbers[measure.value][line] for measure in measures]
        faults = [
            catalogue.fault(line, [*columns, KWH] if electric[line] else columns),
            *(value_fault(m.value, value, m.best) for m, value in zip(measures, values, strict=True)),
        ]
        if fault := next(filter(None, faults), None):
            page.left_out.append((model, fault))
        else:
            selection, *scored = (value for value in values if value is not None)
            page.candidates.append(
                Candidate(model, selection, tuple(scored), reported[KWH] if electric[line] else None)
            )
    passing = {model.first.model_id for model in page.models}
    for model in distinct_models(
        each for each in listings if passes[each.line] is None and each.model_id not in passing
    ):
        fault = catalogue.fault(model.first.line, filtered_by) or "no value"
        page.left_out.append((model, f"the filter cannot judge it: {fault}"))


def _why_so_few(page: Page) -> str:
    if page.left_out:
        model, reason = page.left_out[0]
        return f" ({len(page.left_out)} models were left out, such as {model.name}: {reason})"
    return f" ({page.listings} listings pass the filter)"
