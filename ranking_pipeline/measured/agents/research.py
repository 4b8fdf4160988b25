"""From searches to drafts, and from drafts to the council's votes. Nothing is asked twice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ranking_pipeline.core import clock
from ranking_pipeline.core.calls.request import Request
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.measured.agents.asking import Asked, ask_all, locked_step
from ranking_pipeline.measured.agents.briefing import describe_dataset
from ranking_pipeline.measured.agents.judgements import MAX_UNUSABLE, Row, was_answered
from ranking_pipeline.measured.agents.page_review import stored_replies
from ranking_pipeline.measured.agents.research_prompts import (
    DRAFTS_SCHEMA,
    MARKS_SCHEMA,
    PageDraft,
    Vote,
    council_prompt,
    read_drafts,
    read_vote,
    research_prompt,
)
from ranking_pipeline.measured.agents.tables import COUNCIL_REPLIES, RESEARCH_REPLIES, SEARCH_SUGGESTIONS
from ranking_pipeline.measured.catalogue import stored_catalogue
from ranking_pipeline.measured.datasets import Dataset, dataset_ids, load_dataset
from ranking_pipeline.measured.expressions import FUNCTIONS
from ranking_pipeline.measured.plan import Evidence
from ranking_pipeline.measured.sources.suggestions import distinct, fetch_suggestions, read_searches
from ranking_pipeline.measured.topic import MeasuredSettings, MeasuredTopic

SCOPE = "research"
SEARCHES_PER_CALL = 100
SHOWN_VALUES = 12
_ID_LENGTH = 12


@dataclass(frozen=True)
class CheckedDraft:
    """`topic` is None if the draft is malformed, and `faults` then say how."""

    proposal_id: str
    author: str
    draft: PageDraft
    topic: MeasuredTopic | None
    faults: list[str]


def import_searches(home: Home, path: Path) -> None:
    _store_searches(home, "", read_searches(path), path.name.encode(errors="replace").decode())


def collect_searches(home: Home, seeds: Sequence[str], *, again: bool = False) -> Asked:
    """Fetches the suggestions of each seed phrase that has none stored."""
    url = load_settings(home, MeasuredSettings).agents.suggestions_url

    def step() -> list[str]:
        known = set() if again else set(Record(home).read(SEARCH_SUGGESTIONS)["seed"].str.to_lowercase())
        for seed in distinct(seeds):
            if seed.lower() not in known:
                _store_searches(home, seed, fetch_suggestions(url, seed) or [""], url.partition("?")[0])
        return []

    return locked_step(home, SEARCH_SUGGESTIONS, step)


def ask_researcher(home: Home, run: str, *, again: bool = False) -> Asked:
    """Asks about the searches that no readable reply has covered."""
    settings = load_settings(home, MeasuredSettings).agents
    if settings.researcher is None:
        return Asked(RESEARCH_REPLIES.frame(), [])
    researcher = settings.served(settings.researcher)

    def step() -> list[str]:
        searches = stored_searches(home) if again else _open_searches(home, researcher.id)
        if not searches:
            return []
        datasets, pages = _offered_datasets(home), existing_pages(home)
        pages += [{"question": each.draft.statements["question"], "drafted": True} for each in drafts(home)]
        batches = (searches[at : at + SEARCHES_PER_CALL] for at in range(0, len(searches), SEARCHES_PER_CALL))
        requests = [
            Request(
                researcher,
                research_prompt(batch, datasets, pages, settings.drafts_per_call),
                DRAFTS_SCHEMA,
                {"searches": batch},
            )
            for batch in batches
        ]
        replies = ask_all(home, requests, RESEARCH_REPLIES, run, SCOPE)
        return [_unusable(row) for row in replies if _drafts_in(row) is None]

    return locked_step(home, RESEARCH_REPLIES, step)


def ask_council(home: Home, run: str) -> Asked:
    """Each member is asked about each draft alone. A member's vote is final."""
    settings = load_settings(home, MeasuredSettings).agents

    def step() -> list[str]:
        replies, pages, requests = stored_replies(Record(home), COUNCIL_REPLIES), existing_pages(home), []
        for each in drafts(home):
            own = [row for row in replies if row["proposal_id"] == each.proposal_id]
            # Once enough have voted the council has spoken, whoever joins it later.
            if each.topic is None or len(votes(own)) >= len(settings.council):
                continue
            dataset = describe_dataset(load_dataset(home, each.topic.dataset))
            requests += [
                Request(
                    settings.served(member),
                    council_prompt(each.draft, dataset, pages),
                    MARKS_SCHEMA,
                    {"proposal_id": each.proposal_id},
                )
                for member in settings.council
                if may_yet_vote(member.id, own)
            ]
        asked = ask_all(home, requests, COUNCIL_REPLIES, run, SCOPE)
        return list(dict.fromkeys(_unusable(row) for row in asked if not votes([row])))

    return locked_step(home, COUNCIL_REPLIES, step)


def stored_searches(home: Home) -> list[str]:
    rows = Record(home).read(SEARCH_SUGGESTIONS).sort("collected_at", maintain_order=True)
    return distinct(rows["suggestion"])


def unresearched(home: Home) -> list[str]:
    replies = stored_replies(Record(home), RESEARCH_REPLIES)
    covered = {search for row in replies if _drafts_in(row) is not None for search in row["searches"]}
    return [search for search in stored_searches(home) if search not in covered]


def drafts(home: Home) -> list[CheckedDraft]:
    """Every draft in the stored replies, oldest first. The same page drafted again counts once."""
    found: dict[str, CheckedDraft] = {}
    most = load_settings(home, MeasuredSettings).agents.drafts_per_call
    for row in stored_replies(Record(home), RESEARCH_REPLIES):
        for draft in (_drafts_in(row) or [])[:most]:
            proposal_id = digest(draft.statements["question"], draft.design)[:_ID_LENGTH]
            found.setdefault(
                proposal_id,
                CheckedDraft(proposal_id, row["model"], draft, *_as_topic(home, draft, row["model"])),
            )
    return list(found.values())


def votes(replies: Sequence[Row]) -> dict[str, Vote]:
    """By member, from one draft's replies."""
    read = (
        (row["model"], read_vote(row["text"], row["finish_reason"])) for row in replies if was_answered(row)
    )
    return {model: vote for model, vote in read if vote}


def may_yet_vote(member: str, replies: Sequence[Row]) -> bool:
    own = [row for row in replies if row["model"] == member and was_answered(row)]
    return not votes(own) and len(own) < MAX_UNUSABLE


def existing_pages(home: Home) -> list[Row]:
    return [
        {"question": next(iter(topic.question.values())), "dataset": topic.dataset, "where": topic.where}
        for topic in load_topics(home).active(MeasuredTopic)
    ]


def _store_searches(home: Home, seed: str, searches: Sequence[str], source: str) -> None:
    record, now = Record(home), clock.now()
    stored = set(record.read(SEARCH_SUGGESTIONS).filter(seed=seed)["suggestion"])
    rows = [
        {"seed": seed, "suggestion": s, "source": source, "collected_at": now}
        for s in searches
        if s not in stored
    ]
    if rows:
        record.append(SEARCH_SUGGESTIONS, SCOPE, SEARCH_SUGGESTIONS.frame(rows))


def _open_searches(home: Home, researcher: str) -> list[str]:
    answered = list(filter(was_answered, stored_replies(Record(home), RESEARCH_REPLIES)))
    tries = Counter(search for row in answered if row["model"] == researcher for search in row["searches"])
    return [search for search in unresearched(home) if tries[search] < MAX_UNUSABLE]


def _drafts_in(row: Row) -> list[PageDraft] | None:
    return read_drafts(row["text"], row["finish_reason"], row["searches"]) if was_answered(row) else None


def _unusable(row: Row) -> str:
    return f"{row['model']}: {row['problem'] or 'the reply is not the JSON that was asked for'}"


def _as_topic(home: Home, draft: PageDraft, author: str) -> tuple[MeasuredTopic | None, list[str]]:
    if unstated := [name.replace("_", " ") for name, text in draft.statements.items() if not text]:
        return None, [f"the draft states no {' and no '.join(unstated)}"]
    keys = {"id": draft.topic, "method": "measured", "question": {"en": draft.statements["question"]}}
    try:
        topic = MeasuredTopic.model_validate(keys | draft.design | {"author": author})
        if not load_dataset(home, topic.dataset).licence:
            return None, [f"the dataset '{topic.dataset}' states no licence"]
    except ValidationError as error:
        return None, [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]
    except UserError as error:
        return None, [str(error)]
    return topic, []


def _offered_datasets(home: Home) -> list[Row]:
    """Those with a licence. Where a list is stored, the values that a filter can name come with it."""
    offered, evidence = [], Evidence(home)
    for dataset in (load_dataset(home, dataset_id) for dataset_id in dataset_ids(home)):
        if dataset.licence:
            described = describe_dataset(dataset)
            if downloads := evidence.downloads(dataset.id):
                _add_values(described["columns"], dataset, evidence.data(downloads[-1]))
            offered.append(described | {"is_stored": bool(downloads), "sql_functions": FUNCTIONS})
    return offered


def _add_values(columns: dict[str, Row], dataset: Dataset, data: bytes) -> None:
    products = stored_catalogue(data, dataset).products.values()
    for name, column in columns.items():
        if name in dataset.numbers:
            values = [value for each in products if (value := each.numbers.get(name)) is not None]
            column["range"] = [min(values), max(values)] if values else None
        else:
            counts = Counter(each.texts.get(name) for each in products)
            column["listings_per_value"] = dict(counts.most_common(SHOWN_VALUES))
