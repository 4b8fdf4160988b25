"""Posts failed runs and overdue refreshes to a webhook, each once."""

import asyncio
import html
import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import dagster as dg

from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.config.topics import load_topics
from ranking_pipeline.core.doctor import Alert, doctors
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import Exchange, exchange, in_brief, new_client
from ranking_pipeline.defs.resources import RunOptions

# How long a failed run is still worth reporting, if the daemon or the webhook was down.
LOOK_BACK = timedelta(days=3)
ALERTS_PER_POST = 20
_DEADLINE_S = 20


@dg.sensor(
    description="Posts failed runs and overdue refreshes to the webhook, if one is set.",
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=300,
)
def webhook_alerts(context: dg.SensorEvaluationContext, options: RunOptions) -> dg.SkipReason:
    variable = load_settings(options.home).alerts.webhook_url_env
    if not (url := options.home.secret(variable)):
        return dg.SkipReason(f"{variable} is not set.")
    if urlsplit(url).scheme not in ("http", "https"):
        raise UserError(f"{variable} must start with https://")
    failed = dg.RunsFilter(
        statuses=[dg.DagsterRunStatus.FAILURE], updated_after=datetime.now(UTC) - LOOK_BACK
    )
    runs = {run.run_id: run for run in context.instance.get_runs(failed, ascending=True)}
    late = {alert.key: alert.text for alert in _method_alerts(options.home)}
    posted = set(json.loads(context.cursor or "[]"))
    new = [key for key in (*runs, *late) if key not in posted][:ALERTS_PER_POST]
    if new:
        lines = [late[key] if key in late else _failure(context.instance, runs[key]) for key in new]
        got = asyncio.run(_post(url, lines))
        if got.status is None or got.status >= 300:
            # The cursor stays, so the next tick tries again.
            raise UserError(
                f"The webhook in {variable} took no alert: {got.failure or f'status {got.status}'}"
            )
    context.update_cursor(json.dumps([key for key in (*runs, *late) if key in posted or key in new]))
    return dg.SkipReason(f"Alerts posted: {len(new)}.")


def _method_alerts(home: Home) -> Iterator[Alert]:
    for doctor, topics in doctors(load_topics(home)):
        for topic in topics:
            yield from doctor.alerts(home, topic)


def _failure(instance: dg.DagsterInstance, run: dg.DagsterRun) -> str:
    kinds = {dg.DagsterEventType.STEP_FAILURE, dg.DagsterEventType.RUN_FAILURE}
    events = [entry.get_dagster_event() for entry in instance.all_logs(run.run_id, of_type=kinds)]
    why = events[0].message if events else None
    if events and events[0].is_step_failure:
        failure = events[0].step_failure_data
        error = (failure.error.cause or failure.error).message if failure.error else None
        why = failure.user_failure_data.description if failure.user_failure_data else error
    subject = run.tags.get("dagster/partition", run.job_name)
    return f"{subject} failed (run {run.run_id[:8]}): {in_brief(why or 'see its log')}"


async def _post(url: str, lines: list[str]) -> Exchange:
    # Chat tools read <...> as a link or a mention, and an error can quote a server or a model.
    text = html.escape("\n".join(lines), quote=False).replace("@", "@\u200b")
    async with new_client() as client:
        body = json.dumps({"text": text})
        return await exchange(client, url, headers={}, key=url, deadline_s=_DEADLINE_S, body=body)
