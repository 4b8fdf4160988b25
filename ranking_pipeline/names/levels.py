"""Comparing two names: conflicts first, then the match levels in order."""

from dataclasses import dataclass
from typing import Literal

from ranking_pipeline.names.codes import is_part_number, is_year, occurs, sizes_differ
from ranking_pipeline.names.model import MergeRules
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Literal["match", "near", "apart"]
    rule: str = ""
    similarity: float = 0.0


APART = Verdict("apart")


def addresses_differ(left, right):
    a, b = left.address, right.address
    return bool(a and b) and a[:2] != b[:2]


def field_conflict(left, right):
    return addresses_differ(left, right) or sizes_differ(left.measures, right.measures)


def conflict(left: Profile, right: Profile, vocabulary: Vocabulary) -> str:
    if field_conflict(left, right):
        return "size"
    if left.negated != right.negated:
        return "negation"
    if left.variants != right.variants:
        return "variant"
    a = [c for c in left.codes.numbers if not occurs(c, right.codes, vocabulary.model_suffixes)]
    b = [c for c in right.codes.numbers if not occurs(c, left.codes, vocabulary.model_suffixes)]
    if (a and b) or any(not is_part_number(c) and not is_year(c) for c in a + b):
        return "number"
    return ""


def compare(left: Profile, right: Profile, rules: MergeRules, vocabulary: Vocabulary) -> Verdict:
    if conflict(left, right, vocabulary) or not left.core or not right.core:
        return APART
    a, b = set(left.core), set(right.core)
    overlap = len(a & b) / min(len(a), len(b))
    if a == b or (overlap >= rules.overlap and (rules.kind != "product" or min(len(a), len(b)) > 1)):
        return Verdict("match", "overlap", overlap)
    return APART
