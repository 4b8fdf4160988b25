"""A home's `settings.toml`. Every key has a default, so the file may be absent."""

from pydantic import Field, field_validator

from ranking_pipeline.config.agents import AgentSettings
from ranking_pipeline.config.live import LiveSettings
from ranking_pipeline.config.measured import MeasuredSettings
from ranking_pipeline.config.site import SiteSettings
from ranking_pipeline.config.toml import checked, read_toml
from ranking_pipeline.home import Home
from ranking_pipeline.methods.panel.rules import Choices
from ranking_pipeline.names import VOCABULARY_LISTS


class Settings(LiveSettings):
    site: SiteSettings = Field(default_factory=SiteSettings)
    rules: Choices = Field(default_factory=Choices)
    vocabulary: dict[str, list[str]] = Field(default_factory=dict)
    measured: MeasuredSettings = Field(default_factory=MeasuredSettings)
    agents: AgentSettings = Field(default_factory=AgentSettings)

    @field_validator("vocabulary")
    @classmethod
    def _lists_are_known(cls, lists: dict[str, list[str]]) -> dict[str, list[str]]:
        if unknown := sorted(set(lists) - set(VOCABULARY_LISTS)):
            raise ValueError(f"unknown list '{unknown[0]}'; the lists are {', '.join(VOCABULARY_LISTS)}")
        return lists


def load_settings(home: Home) -> Settings:
    path = home.root / "settings.toml"
    return checked(Settings, read_toml(path), path) if path.exists() else Settings()
