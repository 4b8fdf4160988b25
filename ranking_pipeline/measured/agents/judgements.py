"""Where one page stands with the writer and each judge, going by their stored replies alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ranking_pipeline.core.config.panels import ChatModel
from ranking_pipeline.core.hashing import digest
from ranking_pipeline.measured.agents.briefing import HASH_LENGTH, Briefing
from ranking_pipeline.measured.agents.judging import JudgeVerdict, is_sampled, read_verdict
from ranking_pipeline.measured.agents.settings import AgentSettings, same_model
from ranking_pipeline.measured.agents.templates import PageWording, built_in
from ranking_pipeline.measured.agents.writing import read_wording, wording_faults

Row = dict[str, Any]

# Replies that are paid for and of no use. After this many, the same request is not made again.
MAX_UNUSABLE = 2


@dataclass(frozen=True)
class ChosenWording:
    """`faults` say why the wording is the built-in one although a writer is set."""

    wording: PageWording
    faults: list[str] = field(default_factory=list)
    attempts: int = 0
    rejected: int = 0
    is_due: bool = False

    @property
    def wording_hash(self) -> str:
        wording = self.wording
        return digest(wording.introduction, wording.faq)[:HASH_LENGTH] if wording.author else ""


@dataclass(frozen=True)
class Judgement:
    """`reply` is the stored attempt behind the verdict. `is_current` says that it saw the present rows."""

    model: str
    verdict: JudgeVerdict
    occasion: str
    reply: Row | None = None
    is_current: bool = True
    attempts: int = 0
    is_due: bool = False

    @property
    def passed(self) -> bool:
        return self.verdict.verdict == "PASS"


def was_answered(reply: Row) -> bool:
    return bool(reply["outcome"] == "answered")


def choose_wording(briefing: Briefing, writer: ChatModel | None, replies: Sequence[Row]) -> ChosenWording:
    own = [row for row in replies if writer and (row["design"], row["model"]) == (briefing.design, writer.id)]
    answered, faults = list(filter(was_answered, own)), [row["problem"] for row in own[-1:]]
    for row in answered:
        wording = read_wording(row["text"], row["finish_reason"], briefing.language, row["model"])
        if not (faults := wording_faults(wording, row["brands"], briefing.own_words)):
            return ChosenWording(wording)
    is_due = writer is not None and len(answered) < MAX_UNUSABLE
    return ChosenWording(built_in(briefing.language), faults, len(own), len(answered), is_due)


@dataclass(frozen=True)
class Judge:
    """`barred` are the models that had a hand in the page. `sampling` makes it the blind auditor."""

    model: ChatModel | None
    replies: Sequence[Row]
    barred: Sequence[str]
    sampling: AgentSettings | None = None

    def judgement(self, briefing: Briefing, wording_hash: str, held: bool) -> Judgement | None:
        """None if the page neither has nor needs this judge's verdict.

        A PASS stands whichever model gave it. A FAIL stands for as long as that model is the judge.
        """
        heard = [(row, _verdict(row)) for row in self.replies if not self._is_barred(row["model"])]
        of_design = [
            (row, v) for row, v in heard if (row["design"], row["wording"]) == (briefing.design, wording_hash)
        ]
        of_rows = [(row, v) for row, v in of_design if row["rows_hash"] == briefing.rows_hash]
        own = [(row, v) for row, v in of_rows if self.model and same_model(row["model"], self.model.id)]
        if final := _those("FAIL", own) or _those("PASS", of_rows):
            return _as_given(*final[0])
        # A PASS is carried over to new data only until the judge has been asked again.
        carried = _as_given(*of_design[-1], is_current=False) if _ends_in_pass(of_design) else None
        if self.model is None or (carried and not held):
            return carried
        occasion = "held" if _those("PASS", of_design) else "redesigned" if _those("PASS", heard) else "new"
        if self.sampling and _ends_in_pass(heard):
            # A redesign is drawn once, not again at each refresh.
            draws = [
                *([] if carried else [briefing.design]),
                *([briefing.design + briefing.rows_hash] if held else []),
            ]
            if not any(
                is_sampled(draw, self.sampling.audit_seed, self.sampling.audit_share) for draw in draws
            ):
                return carried
        if self._is_barred(self.model.id):
            reason = (
                f"{self.model.id} is the page's author. Set another model under [agents] in settings.toml"
            )
            return Judgement(self.model.id, JudgeVerdict("MISSING", [reason]), occasion)
        last, verdict = own[-1] if own else (None, JudgeVerdict("MISSING", [_NOT_ASKED]))
        is_due = len(_those("UNREADABLE", own)) < MAX_UNUSABLE
        if not is_due:
            verdict = JudgeVerdict("UNREADABLE", [*verdict.reasons, _GIVEN_UP])
        return Judgement(
            self.model.id, verdict, last["occasion"] if last else occasion, last, True, len(own), is_due
        )

    def _is_barred(self, model: str) -> bool:
        return any(same_model(model, other) for other in self.barred)


_NOT_ASKED = "it has not been asked yet; a run that is not offline asks it"
_GIVEN_UP = f"after {MAX_UNUSABLE} such replies it is not asked again: set another model"

Heard = Sequence[tuple[Row, JudgeVerdict]]


def _verdict(row: Row) -> JudgeVerdict:
    if not was_answered(row):
        return JudgeVerdict("MISSING", [f"{row['problem']}; the next run asks again"])
    return read_verdict(row["text"], row["finish_reason"], row["row_names"], row["computed_winners"])


def _those(verdict: str, heard: Heard) -> Heard:
    return [each for each in heard if each[1].verdict == verdict]


def _ends_in_pass(heard: Heard) -> bool:
    return bool(_those("PASS", heard[-1:]))


def _as_given(row: Row, verdict: JudgeVerdict, is_current: bool = True) -> Judgement:
    return Judgement(row["model"], verdict, row["occasion"], row, is_current)
