"""What `run --dry-run` prints."""

from collections.abc import Sequence
from decimal import Decimal

from ranking_pipeline.core.calls.budget import Budget, dollars
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topics import load_topic, load_topics
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.terminal import complain, print_table, say
from ranking_pipeline.measured.topic import MeasuredSettings, MeasuredTopic
from ranking_pipeline.panel.asking.estimate import Line, estimate
from ranking_pipeline.panel.topic import PanelTopic


def print_estimate(home: Home, names: Sequence[str], offline: bool, new_evaluation: bool) -> bool:
    """Whether every topic could be planned."""
    topics, named = load_topics(home), [load_topic(home, name) for name in names]
    chosen = [topic for topic in topics.active(PanelTopic) if not offline and (not names or topic in named)]
    lines, problems = estimate(home, chosen, new_evaluation)
    problems += [] if names else topics.problems.values()
    for problem in dict.fromkeys(problems):
        complain(problem)
    if lines:
        print_table(["Partition", "For", "Model", "Calls", "Likely $", "At most $"], map(_cells, lines))
        _print_totals(home, lines)
    else:
        say("No panel, normaliser or Places call would be made.")
    agents = load_settings(home, MeasuredSettings).agents
    has_pages = any(not names or topic in named for topic in topics.active(MeasuredTopic))
    if has_pages and not offline and (agents.writer or agents.quality or agents.auditor):
        say(
            "Not estimated: the agents' calls about new or changed measured pages. The caps cover them.",
            "yellow",
        )
    return not problems


def _cells(line: Line) -> list[object]:
    costs = [None if usd is None else Decimal(f"{usd:.4f}") for usd in (line.likely_usd, line.at_most_usd)]
    return [line.partition, line.purpose, line.model, line.calls, *costs]


def _print_totals(home: Home, lines: Sequence[Line]) -> None:
    budget = Budget(home, "")
    likely, most = sum(line.likely_usd or 0 for line in lines), sum(line.at_most_usd for line in lines)
    calls, spent, caps = sum(line.calls for line in lines), budget.spent_this_month(), budget.caps
    say(
        f"\n{calls:,} calls. Estimated cost: {dollars(likely)}; at most {dollars(most)} without retries.",
        "bold",
    )
    if unpriced := sum(line.calls for line in lines if line.likely_usd is None):
        say(f"{unpriced:,} of them have no known price, and are not in the estimate.", "yellow")
    say(
        f"Caps: {dollars(caps.per_run_usd)} per run; {dollars(caps.per_month_usd)} per month, of which "
        f"{dollars(spent)} is spent."
    )
    room = min(caps.per_run_usd, max(0, caps.per_month_usd - spent))
    if likely > room or any(line.at_most_usd > room for line in lines if line.purpose == "panel"):
        say("A cap would probably stop this run. A later run resumes it.", "yellow")
    say("No model was asked, and nothing was spent.", "dim")
