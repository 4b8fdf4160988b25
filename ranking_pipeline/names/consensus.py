"""Merging one evaluation's names into items."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ranking_pipeline.names.levels import compare, conflict
from ranking_pipeline.names.model import Assignment, Kind, Mention, MergeRules, Merging
from ranking_pipeline.names.ordering import in_order
from ranking_pipeline.names.profile import profile_of
from ranking_pipeline.names.spelling import commonest_spelling, spelling_key
from ranking_pipeline.names.vocabulary import vocabulary_for


def merge_mentions(mentions: Sequence[Mention], rules: MergeRules) -> Merging:
    vocabulary = vocabulary_for(rules)
    spellings: dict[str, list[Mention]] = defaultdict(list)
    for mention in in_order(mentions):
        spellings[spelling_key(mention.name)].append(mention)
    profiles = {key: profile_of(vocabulary, group[0].name) for key, group in spellings.items()}
    rejected = {frozenset(map(spelling_key, pair)) for pair in rules.rejected}
    items: dict[str, dict[str, str]] = {}
    for key in sorted(spellings, key=lambda key: (-sum(m.picks for m in spellings[key]), len(key), key)):
        for head, members in items.items():
            verdict = compare(profiles[key], profiles[head], rules, vocabulary)
            if verdict.outcome == "match" and not any(
                conflict(profiles[key], profiles[other], vocabulary) or {key, other} in rejected
                for other in members
            ):
                members[key] = verdict.rule
                break
        else:
            items[key] = {key: "spelling"}
    for pair in rules.accepted:
        heads = [head for head, members in items.items() if set(map(spelling_key, pair)) & set(members)]
        if len(heads) == 2:
            items[heads[0]] |= dict.fromkeys(items.pop(heads[1]), "accepted")
    assignments = []
    for head, members in items.items():
        name = commonest_spelling(spellings[head])
        assignments += [
            Assignment(m, name, "canonical" if m.name == name else rule, vague=not profiles[key].core)
            for key, rule in members.items()
            for m in spellings[key]
        ]
    return Merging(tuple(assignments), ())


def same_entity(left: str, right: str, kind: Kind = "product") -> bool:
    merging = merge_mentions([Mention(left), Mention(right)], MergeRules(kind))
    return len({assignment.canonical_name for assignment in merging.assignments}) == 1


def match_known(names: Iterable[str], known: Iterable[str], rules: MergeRules) -> dict[str, str]:
    by_key = {spelling_key(name): name for name in sorted(known)}
    return {name: by_key[spelling_key(name)] for name in names if spelling_key(name) in by_key}
