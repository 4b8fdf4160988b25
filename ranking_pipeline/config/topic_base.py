"""The keys that topics of every method have."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from ranking_pipeline.config.toml import Language, Strict, Text

Link = Annotated[str, StringConstraints(pattern=r"^https?://\S+$")]


class TopicBase(Strict):
    id: str
    question: dict[Language, Text] = Field(min_length=1)
    category: str = ""
    notice: str = ""
    approval: Literal["automatic", "editor"] = "automatic"
    retired: bool = False
    refresh_days: int | None = Field(None, ge=1)
    links: dict[Text, Link] = Field(default_factory=dict)
