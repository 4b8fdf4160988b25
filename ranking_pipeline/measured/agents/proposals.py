"""What becomes of each draft: the council's votes, then a trial on the real data, then a topic file."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl
import tomli_w

from ranking_pipeline.core import clock
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topics import topic_ids
from ranking_pipeline.core.errors import UserError, did_you_mean
from ranking_pipeline.core.files import write_whole
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.record import Record
from ranking_pipeline.core.rounding import rounded
from ranking_pipeline.measured.agents.briefing import Briefing
from ranking_pipeline.measured.agents.duplicates import PageSummary, near_duplicate
from ranking_pipeline.measured.agents.judgements import Row
from ranking_pipeline.measured.agents.page_review import stored_replies
from ranking_pipeline.measured.agents.research import SCOPE, CheckedDraft, drafts, may_yet_vote, votes
from ranking_pipeline.measured.agents.research_prompts import Vote, council_objections, council_score
from ranking_pipeline.measured.agents.settings import MIN_COUNCIL, AgentSettings
from ranking_pipeline.measured.agents.tables import COUNCIL_REPLIES, PROPOSALS
from ranking_pipeline.measured.collect import download_products
from ranking_pipeline.measured.datasets import load_dataset
from ranking_pipeline.measured.downloads import downloads_of
from ranking_pipeline.measured.plan import NoDownloadError, plan
from ranking_pipeline.measured.topic import MeasuredSettings, MeasuredTopic
from ranking_pipeline.measured.trial import try_page

PREVIEW_ROWS = 5


@dataclass(frozen=True)
class ProposalStatus:
    status: str
    reasons: list[str] = field(default_factory=list)
    preview: list[str] = field(default_factory=list)


def current_proposals(home: Home) -> list[Row]:
    """The latest row of each, best first."""
    rows = Record(home).read(PROPOSALS).sort("decided_at").unique("proposal_id", keep="last")
    return rows.sort("council_score", "topic", descending=[True, False], nulls_last=True).to_dicts()


def decide_proposals(home: Home, *, offline: bool = True) -> pl.DataFrame:
    """Costs nothing, so it is done afresh on the newest data. Only a change is stored."""
    record, settings = Record(home), load_settings(home, MeasuredSettings).agents
    with record.lock(PROPOSALS.name):
        before = {row["proposal_id"]: row for row in current_proposals(home)}
        replies = stored_replies(record, COUNCIL_REPLIES)
        heard = [
            (each, [row for row in replies if row["proposal_id"] == each.proposal_id])
            for each in drafts(home)
            if before.get(each.proposal_id, {}).get("status") != "accepted"
        ]
        stopped = {each.proposal_id: _stopped_early(each, own, settings) for each, own in heard}
        needed = {each.topic.dataset for each, _ in heard if each.topic and not stopped[each.proposal_id]}
        failed_downloads = {} if offline else {each: _fetch_first_list(home, each) for each in sorted(needed)}
        pages = _summaries(home) if heard else []
        taken, changed = {*topic_ids(home), *(row["topic"] for row in before.values())}, []
        # Of two drafts that are alike, the one that the council prefers is kept.
        for each, own in sorted(heard, key=lambda pair: -(_score(votes(pair[1])) or 0)):
            known = before.get(each.proposal_id)
            name = known["topic"] if known else _free_name(each.draft.topic, taken)
            taken.add(name)
            topic = each.topic and each.topic.model_copy(update={"id": name})
            status = (
                stopped[each.proposal_id]
                or failed_downloads.get(each.draft.design["dataset"])
                or _tried(home, topic, pages)
            )
            row = _row(home, each, name, votes(own)) | vars(status)
            if known is None or known | row != known:
                changed.append(row | {"decided_at": clock.now()})
        if changed:
            record.append(PROPOSALS, SCOPE, PROPOSALS.frame(changed))
    return PROPOSALS.frame(current_proposals(home))


def accept(home: Home, name: str) -> str:
    """Writes the topic file of a proposal that still passes its trial, and returns the topic's id."""
    rows = decide_proposals(home).to_dicts()
    proposal = next((row for row in rows if name.casefold() in (row["topic"], row["proposal_id"])), None)
    if proposal is None:
        hint = did_you_mean(name, [row["topic"] for row in rows])
        raise UserError(f"there is no proposal '{name}'{hint}. `ranking-pipeline research` lists them.")
    path, record = home.topics / f"{proposal['topic']}.toml", Record(home)
    if path.exists():
        raise UserError(f"{path} exists already, and is left as it is.")
    if proposal["status"] not in ("proposed", "accepted"):
        raise UserError(f"{proposal['topic']} is {proposal['status']}: {'; '.join(proposal['reasons'])}")
    write_whole(path, proposal["topic_file"].encode())
    record.append(
        PROPOSALS, SCOPE, PROPOSALS.frame([proposal | {"status": "accepted", "decided_at": clock.now()}])
    )
    return str(proposal["topic"])


def _stopped_early(
    drafted: CheckedDraft, replies: Sequence[Row], settings: AgentSettings
) -> ProposalStatus | None:
    if drafted.faults:
        return ProposalStatus("dropped", drafted.faults)
    cast = votes(replies)
    awaited = [member.id for member in settings.council if may_yet_vote(member.id, replies)]
    if awaited and len(cast) < len(settings.council):
        return ProposalStatus(
            "waiting", [f"no vote yet from {', '.join(awaited)}; `research --new` asks again"]
        )
    if len(cast) < MIN_COUNCIL:
        return ProposalStatus(
            "waiting",
            [f"it has {len(cast)} readable votes and needs {MIN_COUNCIL}; add a model to the council"],
        )
    objections = council_objections(list(cast.values()), settings.pass_mark)
    return ProposalStatus("dropped", objections) if objections else None


def _fetch_first_list(home: Home, dataset_id: str) -> ProposalStatus | None:
    """A list that is stored is left to the measured job, whose refreshes are checked."""
    if load_dataset(home, dataset_id).energy_star_id and not downloads_of(Record(home), dataset_id):
        try:
            download_products(home, dataset_id)
        except UserError as error:
            return ProposalStatus("waiting", [str(error)])
    return None


def _tried(home: Home, topic: MeasuredTopic | None, pages: list[PageSummary]) -> ProposalStatus:
    """One that passes joins `pages`."""
    assert topic
    try:
        page = try_page(home, topic)
    except NoDownloadError:
        advice = "`research --new` downloads it, or `import-products` takes in a file"
        return ProposalStatus("waiting", [f"no list of {topic.dataset} is stored yet; {advice}"])
    if page.problems:
        return ProposalStatus("dropped", page.problems)
    summary = Briefing(topic.id, "en", topic.question["en"], page).summary
    preview = [
        f"{each.rank}. {each.model.name} ({rounded(each.score)})" for each in page.ranking[:PREVIEW_ROWS]
    ]
    if duplicate := near_duplicate(summary, pages):
        return ProposalStatus("dropped", [f"a near-duplicate: {duplicate}"], preview)
    pages.append(summary)
    return ProposalStatus("proposed", [], preview)


def _summaries(home: Home) -> list[PageSummary]:
    return [
        Briefing(draft.topic.id, draft.language, draft.settings.question, draft.page).summary
        for draft in plan(home).drafts
        if draft.newest and not draft.page.refusals
    ]


def _free_name(wanted: str, taken: set[str]) -> str:
    names = (wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _score(cast: dict[str, Vote]) -> float | None:
    return council_score(list(cast.values())) if cast else None


def _row(home: Home, drafted: CheckedDraft, name: str, cast: dict[str, Vote]) -> Row:
    topic = drafted.topic
    return drafted.draft.statements | {
        "proposal_id": drafted.proposal_id,
        "topic": name,
        "author": drafted.author,
        "dataset": drafted.draft.design["dataset"],
        "licence": load_dataset(home, topic.dataset).licence if topic else "",
        "searches": drafted.draft.searches,
        "topic_file": _topic_file(topic, drafted) if topic else "",
        "council_score": _score(cast),
        "criticisms": [
            f"{model} ({vote.mean:.2f}): {vote.criticism}" for model, vote in sorted(cast.items())
        ],
    }


def _topic_file(topic: MeasuredTopic, drafted: CheckedDraft) -> str:
    # The statements are single lines with no control characters, so each stays a comment.
    notes = [
        f"# {name.replace('_', ' ').capitalize()}: {text}\n"
        for name, text in drafted.draft.statements.items()
        if name != "question"
    ]
    return "".join(notes) + tomli_w.dumps(topic.model_dump(exclude={"id"}, exclude_unset=True))
