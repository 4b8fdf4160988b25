"""Everything beside the replies that decides a panel topic's result."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ranking_pipeline.names.model import Kind, MergeRules, NamePair

# Raise this whenever parsing, merging or scoring can give another result: every evaluation is then re-scored.
RULES_VERSION = 1

PanelMethod = str


class Choices(BaseModel):
    """The numbers and choices that a user may set, for a whole home or for one topic."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    full_from: float = Field(0.9, gt=0, le=1)
    partial_from: float = Field(0.7, gt=0, le=1)
    overlap: float = Field(0.85, gt=0, le=1)
    cleanup: float = Field(0.8, gt=0, le=1)
    vague_rule: Literal["default", "literal"] = "default"
    bonus_size: Literal["list_size", "own_list"] = "list_size"
    lone_pick_cutoff: int | None = Field(None, ge=0)
    index_divisor: Literal["usable", "panel"] = "usable"

    @model_validator(mode="after")
    def _grades_are_in_order(self) -> Self:
        if self.partial_from > self.full_from:
            raise ValueError("partial_from is above full_from")
        return self


class Rules(Choices):
    method: PanelMethod
    kind: Kind
    vocabulary: dict[str, list[str]] = Field(default_factory=dict)
    accepted: tuple[NamePair, ...] = ()
    rejected: tuple[NamePair, ...] = ()
    flags: tuple[tuple[str, str], ...] = ()
    version: int = RULES_VERSION

    def for_merging(self, question: str) -> MergeRules:
        return MergeRules(
            kind=self.kind,
            question=question,
            overlap=self.overlap,
            cleanup=self.cleanup,
            vague_rule=self.vague_rule,
            vocabulary=self.vocabulary,
            accepted=self.accepted,
            rejected=self.rejected,
        )
