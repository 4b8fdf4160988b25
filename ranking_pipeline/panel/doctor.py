"""What all panel methods tell `doctor`, `run --dry-run` and the webhook."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ranking_pipeline.core.config.panels import ChatModel
from ranking_pipeline.core.config.settings import load_settings
from ranking_pipeline.core.doctor import Alert, Doctor, Note, overdue
from ranking_pipeline.core.errors import UserError
from ranking_pipeline.core.home import Home
from ranking_pipeline.core.http import read_key
from ranking_pipeline.panel.asking.collect import panel_of
from ranking_pipeline.panel.asking.due import interval
from ranking_pipeline.panel.tables import SNAPSHOTS
from ranking_pipeline.panel.topic import PanelSettings, PanelTopic


class PanelDoctor(Doctor[PanelTopic]):
    def notes(self, home: Home, topic: PanelTopic) -> Iterator[Note]:
        models, variable = panel_of(home, topic), load_settings(home, PanelSettings).places.api_key_env
        looked_up = topic.kind == "place" and topic.looks_up_places
        if looked_up and not read_key(home, variable):
            yield Note("warning", f"{variable} is not set, so places are published as unverified.")
        elif looked_up and not topic.town.strip():
            yield Note("warning", f"topics/{topic.id}.toml has no `town`, so its places are not looked up.")
        if topic.deep_research and (others := [model.id for model in models if not model.is_openrouter]):
            cannot = f"search can be attached only through OpenRouter, so not to {', '.join(others)}"
            yield Note("warning", f"topics/{topic.id}.toml asks for deep research, but {cannot}.")

    def models(self, home: Home, topics: Sequence[PanelTopic]) -> Iterator[tuple[str, ChatModel]]:
        for topic in topics:
            # The topic's notes report a panel that does not load.
            with suppress(UserError):
                yield from ((f"panels/{topic.panel}.toml", model) for model in panel_of(home, topic))

    def alerts(self, home: Home, topic: PanelTopic) -> Iterator[Alert]:
        if topic.panel:
            yield from overdue(home, topic, SNAPSHOTS, interval(topic))
