"""The agents. Those of the measured pages only warn: it is the commit that refuses a page with no PASS."""

from collections.abc import Callable

import dagster as dg

from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.schema import Table
from ranking_pipeline.core.stages import Check
from ranking_pipeline.defs.resources import RunOptions, caller_of
from ranking_pipeline.defs.tables import Outcome, table_asset
from ranking_pipeline.measured.agents import tables
from ranking_pipeline.measured.agents.asking import Asked, ask_judge, ask_writer
from ranking_pipeline.measured.agents.proposals import decide_proposals
from ranking_pipeline.measured.agents.research import ask_council, ask_researcher, collect_searches
from ranking_pipeline.measured.tables import MEASURED_SCORES
from ranking_pipeline.measured.topic import MeasuredSettings

REPLIED = Check("replies_are_usable", "Everything that this run asked got a usable reply.", blocking=False)
DECIDED = Check("drafts_are_decided", "No draft waits for a vote or for data.", blocking=False)

RESEARCH_JOB = dg.define_asset_job(
    "research",
    dg.AssetSelection.groups("research"),
    description="Proposes measured pages. No schedule starts it, and it repeats no paid call.",
)


def _asking(
    table: Table, group: str, after: Table | None, step: Callable[[RunOptions, str], Asked]
) -> dg.AssetsDefinition:
    @table_asset(table, group=group, deps=[after] if after else [], checks=[REPLIED])
    def asking(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
        asked = (
            Asked(table.frame(), [])
            if options.offline
            else step(options, caller_of(context.instance, context.run, context.log).run)
        )
        notice = "Nothing was asked: the run is offline, no model is set, or nothing is due."
        return Outcome(asked.attempts, {REPLIED: asked.trouble}, "" if asked.attempts.height else notice)

    return asking


wording_replies = _asking(
    tables.WORDING_REPLIES,
    "measured",
    MEASURED_SCORES,
    lambda options, run: ask_writer(options.home, options.topics, run),
)
quality_replies = _asking(
    tables.QUALITY_REPLIES,
    "measured",
    tables.WORDING_REPLIES,
    lambda options, run: ask_judge(options.home, "quality", options.topics, run),
)
blind_audit_replies = _asking(
    tables.BLIND_AUDIT_REPLIES,
    "measured",
    tables.QUALITY_REPLIES,
    lambda options, run: ask_judge(options.home, "blind_audit", options.topics, run),
)

search_suggestions = _asking(
    tables.SEARCH_SUGGESTIONS,
    "research",
    None,
    lambda options, _: collect_searches(
        options.home,
        load_settings(options.home, MeasuredSettings).agents.seed_phrases,
        again=options.new_evaluation,
    ),
)
research_replies = _asking(
    tables.RESEARCH_REPLIES,
    "research",
    tables.SEARCH_SUGGESTIONS,
    lambda options, run: ask_researcher(options.home, run, again=options.new_evaluation),
)
council_replies = _asking(
    tables.COUNCIL_REPLIES,
    "research",
    tables.RESEARCH_REPLIES,
    lambda options, run: ask_council(options.home, run),
)


@table_asset(tables.PROPOSALS, group="research", deps=[tables.COUNCIL_REPLIES], checks=[DECIDED])
def proposals(context: dg.AssetExecutionContext, options: RunOptions) -> Outcome:
    rows = decide_proposals(options.home, offline=options.offline)
    waiting = rows.filter(status="waiting").select("topic", "reasons").rows()
    return Outcome(rows, {DECIDED: [f"{topic}: {reasons[0]}" for topic, reasons in waiting]})
