"""Which evaluations the measured topics call for, and which of them lack their current revision."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ranking_pipeline.core.config.review_files import load_decisions
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topic_base import partition_key
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.ids import evaluation_id
from ranking_pipeline.core.record import Record
from ranking_pipeline.measured.datasets import PRICES, load_dataset
from ranking_pipeline.measured.downloads import Download, current_price, downloads_of
from ranking_pipeline.measured.page import Page, evaluate
from ranking_pipeline.measured.recipe import PageSettings, Recipe
from ranking_pipeline.measured.tables import MEASURED_SNAPSHOTS
from ranking_pipeline.measured.topic import MeasuredSettings, MeasuredTopic

Snapshot = dict[str, Any]


class NoDownloadError(UserError):
    def __init__(self, dataset: str) -> None:
        super().__init__(
            f"no list of {dataset} is stored yet. An online run must download one, or use "
            f"`import-products FILE --dataset {dataset} --retrieved DATE`"
        )


class Evidence:
    """The stored downloads as they stood when each was first asked for, so that one step sees one state."""

    def __init__(self, home: Home) -> None:
        self.home, self.record = home, Record(home)
        self._downloads: dict[str, list[Download]] = {}
        self._data: dict[Download, bytes] = {}

    @cached_property
    def price(self) -> Download | None:
        return current_price(self.record)

    def downloads(self, dataset: str) -> list[Download]:
        if dataset not in self._downloads:
            self._downloads[dataset] = downloads_of(self.record, dataset)
        return self._downloads[dataset]

    def data(self, download: Download) -> bytes:
        if download not in self._data:
            self._data[download] = download.data(self.record)
        return self._data[download]

    def recipe(self, topic: MeasuredTopic, download: Download) -> Recipe:
        return Recipe(
            dataset=load_dataset(self.home, topic.dataset),
            where=topic.where,
            select=topic.select,
            criteria=topic.criteria,
            list_sha256=download.sha256,
            price_sha256=self.price.sha256 if self.price else None,
        )

    def page(self, recipe: Recipe, *downloads: Download | None) -> Page:
        return evaluate(recipe, {download.sha256: self.data(download) for download in downloads if download})


@dataclass(frozen=True)
class PageHistory:
    """A partition's snapshots, oldest evaluation first, and what an editor has decided about them."""

    snapshots: list[Snapshot]
    approved: Collection[str]
    excluded: Collection[str]

    @cached_property
    def current(self) -> dict[str, Snapshot]:
        return {snapshot["evaluation_id"]: snapshot for snapshot in self.snapshots}

    @cached_property
    def passed(self) -> list[Snapshot]:
        return [s for s in self.snapshots if s["passed"] and s["evaluation_id"] not in self.excluded]

    @cached_property
    def published(self) -> list[Snapshot]:
        """The last is what readers see."""
        return [s for s in self.passed if not s["waits_for"] or s["content_hash"] in self.approved]


@dataclass
class PlannedPage:
    """An evaluation at the revision that it should have. If not `newest`, it is withdrawn or restored."""

    topic: MeasuredTopic
    language: str
    settings: PageSettings
    download: Download
    price: Download | None
    history: PageHistory
    evidence: Evidence
    newest: bool = True

    @property
    def evaluation_id(self) -> str:
        return self.settings.evaluation_id

    @property
    def partition(self) -> str:
        return partition_key(self.topic.id, self.language)

    @cached_property
    def is_pending(self) -> bool:
        return self.history.current.get(self.evaluation_id, {}).get("revision") != self.settings.revision

    @cached_property
    def page(self) -> Page:
        return self.evidence.page(self.settings.recipe, self.download, self.price)


@dataclass
class Plan:
    """`drafts` covers every page of the home; the other fields, only those that were asked for."""

    drafts: list[PlannedPage] = field(default_factory=list)
    chosen: list[PlannedPage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    without_data: list[str] = field(default_factory=list)

    @property
    def pending(self) -> list[PlannedPage]:
        return [draft for draft in self.chosen if draft.is_pending]


def plan(home: Home, only: Collection[str] = ()) -> Plan:
    topics, evidence, result = load_topics(home).active(MeasuredTopic), Evidence(home), Plan()
    decisions = load_decisions(home) if topics else []
    approved = {decision.subject for decision in decisions if decision.kind == "approve"}
    excluded = {
        decision.subject for decision in decisions if decision.kind == "exclude" and not decision.other
    }
    default_days = load_settings(home, MeasuredSettings).measured.refresh_days
    for topic in topics:
        is_chosen = not only or topic.id in only
        try:
            drafts = list(_drafts(topic, evidence, approved, excluded, topic.refresh_days or default_days))
            # Here, so that a damaged download stops only the pages that rest on it.
            for download in filter(
                None, (each for draft in drafts for each in (draft.download, draft.price))
            ):
                evidence.data(download)
        except UserError as error:
            # A page that was not asked for by name may wait for its data without failing every run.
            can_wait = isinstance(error, NoDownloadError) and not only
            if is_chosen:
                (result.without_data if can_wait else result.problems).append(f"{topic.id}: {error}")
        else:
            result.drafts += drafts
            result.chosen += drafts if is_chosen else []
    return result


def _drafts(
    topic: MeasuredTopic, evidence: Evidence, approved: set[str], excluded: set[str], refresh_days: int
) -> Iterator[PlannedPage]:
    downloads = evidence.downloads(load_dataset(evidence.home, topic.dataset).id)
    if not downloads:
        raise NoDownloadError(topic.dataset)
    for language, question in topic.question.items():
        stored = evidence.record.read(MEASURED_SNAPSHOTS, partition_key(topic.id, language))
        history = PageHistory(stored.sort("label", "sequence").to_dicts(), approved, excluded)
        by_id = {evaluation_id(topic.id, language, download.label): download for download in downloads}
        newest = next((each for each in reversed(by_id) if each not in excluded), None)
        if newest:
            settings = PageSettings(
                evaluation_id=newest,
                question=question,
                approval=topic.approval,
                retrieved_on=by_id[newest].retrieved_at.date(),
                refresh_days=refresh_days,
                excluded=False,
                recipe=evidence.recipe(topic, by_id[newest]),
            )
            yield PlannedPage(topic, language, settings, by_id[newest], evidence.price, history, evidence)
        for evaluation, snapshot in history.current.items():
            if evaluation != newest and snapshot["withdrawn"] != (evaluation in excluded):
                frozen = PageSettings.model_validate_json(snapshot["settings"])
                settings = frozen.model_copy(update={"excluded": evaluation in excluded})
                download, price = (
                    next(
                        (d for d in evidence.downloads(name) if d.record_file in snapshot["evidence_files"]),
                        None,
                    )
                    for name in (frozen.recipe.dataset.id, PRICES)
                )
                if download is None:
                    raise UserError(f"the download behind {evaluation} is no longer in the record")
                yield PlannedPage(topic, language, settings, download, price, history, evidence, newest=False)
