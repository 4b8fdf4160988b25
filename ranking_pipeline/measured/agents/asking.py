"""Asks the writer and the judges about the pages that are due, and about no others."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import polars as pl

from ranking_pipeline.core.calls.asking import ask
from ranking_pipeline.core.calls.request import Request
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.measured.agents import tables
from ranking_pipeline.measured.agents.judgements import Row
from ranking_pipeline.measured.agents.judging import VERDICT_SCHEMA, blind_prompt, quality_prompt
from ranking_pipeline.measured.agents.page_review import SCOPE, PageReview
from ranking_pipeline.measured.agents.settings import AgentSettings
from ranking_pipeline.measured.agents.writing import WORDING_SCHEMA, writer_prompt
from ranking_pipeline.measured.commit import Batch
from ranking_pipeline.measured.topic import MeasuredSettings

MAX_OTHER_PAGES = 50
_LOGS = {"quality": tables.QUALITY_REPLIES, "blind_audit": tables.BLIND_AUDIT_REPLIES}


@dataclass(frozen=True)
class Asked:
    """The attempts that this step stored, and what went wrong. No trouble here stops the other pages."""

    attempts: pl.DataFrame
    trouble: list[str]


def ask_writer(home: Home, only: Collection[str], run: str) -> Asked:
    settings = load_settings(home, MeasuredSettings).agents
    if settings.writer is None:
        return Asked(tables.WORDING_REPLIES.frame(), [])
    writer = settings.served(settings.writer)

    def due() -> list[PageReview]:
        # New wording would be judged afresh, which is no way to be rid of a FAIL.
        pages = _chosen(Batch(home, only))
        return [page for page in pages if page.prose.is_due and not _has_failed(page)]

    def request(page: PageReview) -> Request:
        faults = page.prose.faults if page.prose.rejected else []
        messages = writer_prompt(page.briefing.brief, page.briefing.figures, faults)
        columns = _page_columns(page) | {"brands": page.briefing.brands}
        return Request(writer, messages, WORDING_SCHEMA, columns, first_attempt=page.prose.attempts + 1)

    def step() -> list[str]:
        replies = ask_all(home, [request(page) for page in due()], tables.WORDING_REPLIES, run)
        # Rejected wording gets a second try at once, with the reasons. An outage waits for the next run.
        if answered := {row["evaluation_id"] for row in replies if row["outcome"] == "answered"}:
            again = [page for page in due() if page.draft.evaluation_id in answered]
            ask_all(home, [request(page) for page in again], tables.WORDING_REPLIES, run)
        return [
            f"{page.briefing.topic}: built-in wording is used: {writer.id}: "
            + "; ".join(page.prose.faults[:5])
            for page in _chosen(Batch(home, only))
            if page.prose.faults
        ]

    return locked_step(home, tables.WORDING_REPLIES, step)


def ask_judge(home: Home, role: str, only: Collection[str], run: str) -> Asked:
    settings = load_settings(home, MeasuredSettings).agents
    if (settings.quality if role == "quality" else settings.auditor) is None:
        return Asked(_LOGS[role].frame(), [])

    def step() -> list[str]:
        batch = Batch(home, only)
        everyone = list(batch.reviews.values())
        requests = (_judge_request(settings, role, page, everyone) for page in _chosen(batch))
        replies = ask_all(home, list(filter(None, requests)), _LOGS[role], run)
        return [f"{row['topic']}: {row['model']}: {row['problem']}" for row in replies if row["problem"]]

    return locked_step(home, _LOGS[role], step)


def verdict_due(home: Home) -> bool:
    """Whether a run would ask a judge, as it does after an outage."""
    settings = load_settings(home, MeasuredSettings).agents
    pages = _chosen(Batch(home)) if settings.quality or settings.auditor else []
    return any(each and each.is_due for page in pages for each in page.judgements.values())


def locked_step(home: Home, table: Table, step: Callable[[], list[str]]) -> Asked:
    """The lock keeps two runs from paying for one request."""
    record = Record(home)
    with record.lock(table.name):
        before = set(record.files(table))
        try:
            trouble = step()
        except UserError as error:
            trouble = [str(error)]
        return Asked(record.read_files(table, set(record.files(table)) - before), trouble)


def ask_all(home: Home, requests: Sequence[Request], table: Table, run: str, scope: str = SCOPE) -> list[Row]:
    return ask(home, requests, table, scope, run) if requests else []


def _chosen(batch: Batch) -> list[PageReview]:
    """Nothing is paid for a page that code refuses anyway."""
    pages = filter(None, (batch.reviews.get(draft.evaluation_id) for draft in batch.plan.chosen))
    return [page for page in pages if not page.refuses_duplicate and not page.draft.page.problems]


def _has_failed(page: PageReview) -> bool:
    return any(each and each.verdict.verdict == "FAIL" for each in page.judgements.values())


def _page_columns(page: PageReview) -> Row:
    return {
        "evaluation_id": page.draft.evaluation_id,
        "topic": page.briefing.topic,
        "design": page.briefing.design,
    }


def _judge_request(
    settings: AgentSettings, role: str, page: PageReview, everyone: Sequence[PageReview]
) -> Request | None:
    judgement, briefing, draft = page.judgements[role], page.briefing, page.draft
    model = settings.quality if role == "quality" else settings.auditor
    if model is None or judgement is None or not judgement.is_due:
        return None
    evidence = briefing.evidence(str(draft.settings.retrieved_on), draft.price.url if draft.price else "")
    if role == "quality":
        shown = briefing.as_published(page.passages) | {"near_duplicate_found_by_code": page.duplicate}
        messages = quality_prompt(evidence | {"other_pages": _other_pages(page, everyone)}, shown)
    else:
        messages = blind_prompt(evidence)
    columns = _page_columns(page) | {
        "wording": page.prose.wording_hash if role == "quality" else "",
        "rows_hash": briefing.rows_hash,
        "row_names": [each.name for each in briefing.shown],
        "computed_winners": [each.name for each in briefing.winners],
        "occasion": judgement.occasion,
    }
    return Request(
        settings.served(model), messages, VERDICT_SCHEMA, columns, first_attempt=judgement.attempts + 1
    )


def _other_pages(page: PageReview, everyone: Sequence[PageReview]) -> list[Row]:
    own = page.briefing.summary
    return [
        {"question": other.question, "first": [scored.model.name for scored in other.page.ranking[:3]]}
        for other in (each.briefing for each in everyone if each is not page and not each.refuses_duplicate)
        if (other.language, other.summary.dataset) == (own.language, own.dataset)
    ][:MAX_OTHER_PAGES]
