"""Topic files. A bad one is reported by name and takes down nothing else."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from ranking_pipeline.config.measured import MeasuredTopic
from ranking_pipeline.config.settings import Settings, load_settings
from ranking_pipeline.config.toml import ID_PATTERN, Text, checked, read_toml
from ranking_pipeline.config.topic_base import TopicBase
from ranking_pipeline.errors import UserError, did_you_mean
from ranking_pipeline.home import Home
from ranking_pipeline.methods.panel.rules import Choices, PanelMethod
from ranking_pipeline.names.model import Kind


class PanelTopic(TopicBase, Choices):
    method: PanelMethod
    kind: Kind = "brand"
    list_size: int = Field(10, ge=1, le=100)
    panel: Text | None = None
    deep_research: bool = False
    town: str = ""
    dataset: Text | None = None

    @model_validator(mode="after")
    def _keys_fit_the_method(self) -> Self:
        if self.deep_research and self.method == "brand_index":
            raise ValueError("a brand index measures what models remember, so deep_research cannot be on")
        if self.dataset and (self.method, self.kind) != ("consensus", "product"):
            raise ValueError("only a consensus topic of kind 'product' can name a dataset")
        return self

    @property
    def partitions(self) -> list[str]:
        return [partition_key(self.id, language) for language in self.question]


Topic = PanelTopic | MeasuredTopic


@dataclass(frozen=True)
class Topics:
    """The topics that load, and why each of the others does not."""

    by_id: dict[str, Topic]
    problems: dict[str, str]

    @property
    def panel(self) -> list[PanelTopic]:
        return [topic for topic in self.by_id.values() if isinstance(topic, PanelTopic) and not topic.retired]

    @property
    def measured(self) -> list[MeasuredTopic]:
        return [t for t in self.by_id.values() if isinstance(t, MeasuredTopic) and not t.retired]


def partition_key(topic: str, language: str) -> str:
    return f"{topic}__{language}"


def topic_ids(home: Home) -> list[str]:
    return sorted(path.stem for path in home.topics.glob("[!.]*.toml"))


def load_topic(home: Home, topic_id: str) -> Topic:
    path = home.topics / f"{topic_id}.toml"
    if path.parent != home.topics or not path.is_file():
        raise UserError(
            f"unknown topic '{topic_id}'{did_you_mean(topic_id, topic_ids(home))} in {home.topics}"
        )
    return _read_topic(path, load_settings(home))


def load_partition(home: Home, partition: str) -> tuple[PanelTopic, str]:
    """The topic and the language of a partition key."""
    topic_id, _, language = partition.rpartition("__")
    topic = load_topic(home, topic_id)
    if not isinstance(topic, PanelTopic) or language not in topic.question:
        raise UserError(f"{home.topics / topic_id}.toml: no question for a model panel in '{language}'")
    return topic, language


def load_topics(home: Home) -> Topics:
    settings, topics = load_settings(home), Topics({}, {})
    for topic_id in topic_ids(home):
        try:
            topics.by_id[topic_id] = _read_topic(home.topics / f"{topic_id}.toml", settings)
        except UserError as error:
            topics.problems[topic_id] = str(error)
    return topics


def _read_topic(path: Path, settings: Settings) -> Topic:
    if not re.fullmatch(ID_PATTERN, path.stem):
        raise UserError(f"{path}: a topic's file name is letters and digits, joined by single hyphens")
    values = read_toml(path)
    if values.setdefault("id", path.stem) != path.stem:
        raise UserError(f"{path}: a topic's id is its file name. Remove the key 'id'.")
    method = values.get("method")
    if method is not None and method not in ("consensus", "brand_index", "measured"):
        raise UserError(f"{path}: method is 'consensus', 'brand_index' or 'measured', not {method!r}")
    if method == "measured" or (method is None and "criteria" in values):
        return checked(MeasuredTopic, values, path)
    return checked(PanelTopic, settings.rules.model_dump() | values, path)
