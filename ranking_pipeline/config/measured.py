"""Measured topics, and the settings of their sources."""

from typing import Literal

from ranking_pipeline.config.toml import Strict, Text
from ranking_pipeline.config.topic_base import TopicBase


class MeasuredTopic(TopicBase):
    method: Literal["measured"]
    dataset: Text


class MeasuredSettings(Strict):
    energy_star_url: str = "https://data.energystar.gov"
    eia_url: str = "https://api.eia.gov/v2"
