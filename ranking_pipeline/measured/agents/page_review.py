"""What the near-duplicate check and the agents' stored replies mean for each page. Nothing here calls.

The commit asks this itself, so no order of materialising assets goes round a verdict.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.schema import Table
from ranking_pipeline.measured.agents import tables
from ranking_pipeline.measured.agents.briefing import HASH_LENGTH, Briefing, design_of
from ranking_pipeline.measured.agents.duplicates import PageSummary, near_duplicate
from ranking_pipeline.measured.agents.judgements import ChosenWording, Judge, Judgement, Row, choose_wording
from ranking_pipeline.measured.agents.settings import AgentSettings
from ranking_pipeline.measured.agents.templates import Passage, fill
from ranking_pipeline.measured.plan import PlannedPage
from ranking_pipeline.measured.recipe import PageSettings

# All pages share one scope, so that their calls can be made side by side.
SCOPE = "measured"
STAGES = (tables.PAGE_TEXTS, tables.PAGE_CHECKS, tables.AGENT_VERDICTS)
_TITLES = {"quality": "the quality agent", "blind_audit": "the blind auditor"}


@dataclass(frozen=True)
class PageReview:
    draft: PlannedPage
    briefing: Briefing
    prose: ChosenWording
    duplicate: str | None
    refuses_duplicate: bool
    judgements: Mapping[str, Judgement | None]
    auditor_is_set: bool

    @property
    def problems(self) -> list[str]:
        """Whatever is listed keeps the page from being published. The auditor waits for the quality agent."""
        if self.refuses_duplicate:
            return [f"a near-duplicate: {self.duplicate}"]
        return [
            f"{_TITLES[role]} ({each.model}): {each.verdict.verdict}: {'; '.join(each.verdict.reasons[:3])}"
            for role, each in self.judgements.items()
            if each and not each.passed
        ]

    @property
    def warnings(self) -> list[str]:
        return (
            [f"a near-duplicate: {self.duplicate}"] if self.duplicate and not self.refuses_duplicate else []
        )

    @property
    def releases_hold(self) -> bool:
        quality = self.judgements["quality"]
        return bool(quality and quality.is_current and not self.problems)

    @property
    def passages(self) -> list[Passage]:
        return fill(self.prose.wording, self.briefing.figures)

    @property
    def key(self) -> str:
        """Goes into the revision, so that a new verdict or wording makes a new snapshot."""
        results = [result for _, result, _ in self._checks()]
        return digest(self.prose.wording_hash, self.duplicate, results, self._verdicts())[:HASH_LENGTH]

    def rows(self, table: Table) -> list[Row]:
        if table is tables.PAGE_TEXTS:
            return [
                asdict(passage) | {"position": position, "kind": "faq" if position else "introduction"}
                for position, passage in enumerate(self.passages)
            ]
        if table is tables.PAGE_CHECKS:
            return [
                {
                    "topic": self.briefing.topic,
                    "position": position,
                    "check_name": name,
                    "result": result,
                    "detail": detail,
                }
                for position, (name, result, detail) in enumerate(self._checks(), 1)
            ]
        return self._verdicts()

    def _verdicts(self) -> list[Row]:
        return [
            asdict(each.verdict)
            | {
                "topic": self.briefing.topic,
                "role": role,
                "model": each.model,
                "occasion": each.occasion,
                "judged_evaluation_id": each.reply["evaluation_id"]
                if each.reply
                else self.draft.evaluation_id,
                "judged_at": each.reply and each.reply["answered_at"],
            }
            for role, each in self.judgements.items()
            if each
        ]

    def _checks(self) -> Iterator[tuple[str, str, str]]:
        if self.duplicate:
            result = "failed" if self.refuses_duplicate else "warned"
            yield "near_duplicate", result, f"Code found this page to be a near-duplicate: {self.duplicate}."
        else:
            yield "near_duplicate", "passed", "Code found no earlier page that this one nearly duplicates."
        for role, each in self.judgements.items():
            yield role, *self._result(role, each)

    def _result(self, role: str, judgement: Judgement | None) -> tuple[str, str]:
        if judgement is None:
            if self.problems:
                return "not_run", "An earlier check stopped the page."
            if role == "blind_audit" and self.auditor_is_set:
                return "not_run", "The page was changed, and did not fall in the blind audit's sample."
            return "not_run", f"No model is set as {_TITLES[role]}."
        if not judgement.passed:
            return "failed", f"{judgement.model} did not pass the page."
        if judgement.is_current:
            return "passed", f"{judgement.model} derived the same #1 from the raw rows, and passed the page."
        return (
            "passed_earlier",
            f"{judgement.model} passed the page on earlier data. Code checked this refresh.",
        )


def stored_replies(record: Record, table: Table) -> list[Row]:
    """Oldest first."""
    rows = record.read_files(table, record.files(table))
    return rows.drop("request", "body").sort("answered_at", "attempt").to_dicts()


def review_pages(
    record: Record,
    settings: AgentSettings,
    drafts: Sequence[PlannedPage],
    is_held: Callable[[PlannedPage], bool],
) -> dict[str, PageReview]:
    """By evaluation, for the newest of each page in the home that the gate does not refuse."""
    logs = (tables.WORDING_REPLIES, tables.QUALITY_REPLIES, tables.BLIND_AUDIT_REPLIES)
    wordings, verdicts, audits = (_by_page(stored_replies(record, table)) for table in logs)
    quality_id, auditor_id = (model.id if model else "" for model in (settings.quality, settings.auditor))
    reviews, earlier = {}, list[PageSummary]()
    for since, draft in _oldest_first([d for d in drafts if d.newest and not d.page.refusals]):
        briefing = Briefing(draft.topic.id, draft.language, draft.settings.question, draft.page)
        duplicate = near_duplicate(briefing.summary, earlier)
        # Two pages that are up may come to agree on new data. That must not stop either's refresh.
        refused = bool(
            duplicate and since is None and (settings.quality or settings.near_duplicates == "refuse")
        )
        earlier += [] if refused else [briefing.summary]
        prose = choose_wording(briefing, settings.writer, wordings[draft.partition])
        held = bool(settings.quality or settings.auditor) and is_held(draft)
        judges = (
            Judge(settings.quality, verdicts[draft.partition], [draft.topic.author, auditor_id]),
            Judge(settings.auditor, audits[draft.partition], [draft.topic.author, quality_id], settings),
        )
        quality = None if refused else judges[0].judgement(briefing, prose.wording_hash, held)
        stopped = refused or (quality and not quality.passed)
        judgements = {
            "quality": quality,
            "blind_audit": None if stopped else judges[1].judgement(briefing, "", held),
        }
        reviews[draft.evaluation_id] = PageReview(
            draft, briefing, prose, duplicate, refused, judgements, bool(settings.auditor)
        )
    return reviews


def _by_page(replies: Sequence[Row]) -> defaultdict[str, list[Row]]:
    pages = defaultdict(list)
    for reply in replies:
        pages[reply["evaluation_id"].rpartition("__")[0]].append(reply)
    return pages


def _oldest_first(drafts: Sequence[PlannedPage]) -> list[tuple[datetime | None, PlannedPage]]:
    """Each with the time when its present design first passed. Of two alike, the later is the duplicate."""

    def first_passed(draft: PlannedPage) -> datetime | None:
        design = design_of(draft.settings.question, draft.settings.recipe)
        for snapshot in sorted(draft.history.passed, key=lambda each: each["sequence"]):
            frozen = PageSettings.model_validate_json(snapshot["settings"])
            if design_of(frozen.question, frozen.recipe) == design:
                passed_at: datetime = snapshot["committed_at"]
                return passed_at
        return None

    return sorted(
        ((first_passed(draft), draft) for draft in drafts), key=lambda each: (not each[0], each[0] or 0)
    )
