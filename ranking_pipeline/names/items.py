"""An item while it is being put together, and the name that it ends up with."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations, count

from ranking_pipeline.names.conflicts import conflict
from ranking_pipeline.names.model import Mention, MergeRules, NamePair
from ranking_pipeline.names.profile import Profile, profile_of
from ranking_pipeline.names.spelling import commonest_spelling, in_order, spelling_key
from ranking_pipeline.names.vocabulary import Vocabulary


@dataclass(eq=False, slots=True)
class Spelling:
    """Mentions that are written alike and whose fields agree, and the rule by which they joined an item."""

    mentions: list[Mention]
    profiles: list[Profile]
    """One for each different set of fields, the fullest first."""
    name: str
    picks: int
    named_by: frozenset[str]
    rule: str = "spelling"
    similarity: float = 1.0

    @property
    def profile(self) -> Profile:
        return self.profiles[0]


@dataclass(eq=False, slots=True)
class Item:
    head: Spelling
    """The most-picked spelling."""
    others: list[Spelling] = field(default_factory=list)

    @property
    def spellings(self) -> list[Spelling]:
        return [self.head, *self.others]


def spellings_of(mentions: Sequence[Mention], rules: MergeRules, vocabulary: Vocabulary) -> list[Spelling]:
    by_key: dict[str, list[Mention]] = defaultdict(list)
    for mention in in_order(mentions):
        by_key[spelling_key(mention.name)].append(mention)
    return [
        _spelling(group, vocabulary)
        for alike in by_key.values()
        for agreeing in _split_by_fields(alike, vocabulary)
        for group in _split_by_rejections(agreeing, rules.rejected)
    ]


def _spelling(mentions: list[Mention], vocabulary: Vocabulary) -> Spelling:
    if len(mentions) == 1:
        only = mentions[0]
        return Spelling(mentions, [profile_of(only, vocabulary)], only.name, only.picks, only.named_by)
    name = commonest_spelling(mentions)
    mentions = sorted(mentions, key=lambda m: (-sum(map(bool, _fields(m))), m.name != name, -m.picks))
    profiles = [profile_of(mention, vocabulary) for mention in _respelled(mentions, name)]
    named_by = frozenset[str]().union(*(mention.named_by for mention in mentions))
    return Spelling(mentions, list(dict.fromkeys(profiles)), name, sum(m.picks for m in mentions), named_by)


def _respelled(mentions: Iterable[Mention], name: str) -> list[Mention]:
    """Under one spelling, so that only their fields can differ."""
    return [Mention(name, m.brand, m.model, m.capacity, m.address) for m in mentions]


def _split_by_fields(mentions: list[Mention], vocabulary: Vocabulary) -> list[list[Mention]]:
    """One name at two addresses is two places, and that name with no address is neither."""
    if len(mentions) == 1 or len(set(map(_fields, mentions))) == 1:
        return [mentions]
    profiles = [profile_of(each, vocabulary) for each in _respelled(mentions, commonest_spelling(mentions))]
    clashes = {
        pair
        for pair in combinations(range(len(mentions)), 2)
        if conflict(profiles[pair[0]], profiles[pair[1]], vocabulary)
    }
    groups: dict[frozenset[int], list[Mention]] = defaultdict(list)
    for at, mention in enumerate(mentions):
        groups[frozenset(sum(pair) - at for pair in clashes if at in pair)].append(mention)
    return list(groups.values())


def _split_by_rejections(mentions: list[Mention], rejected: Sequence[NamePair]) -> list[list[Mention]]:
    """Split mentions of one spelling where a person rejected two of them, letter for letter."""
    if len(mentions) == 1 or not rejected:
        return [mentions]
    apart = {
        frozenset((left.strip(), right.strip())) for left, right in rejected if left.strip() != right.strip()
    }
    groups: list[list[Mention]] = []
    for mention in sorted(mentions, key=lambda m: -m.picks):
        for group in groups:
            if not any({mention.name.strip(), other.name.strip()} in apart for other in group):
                group.append(mention)
                break
        else:
            groups.append([mention])
    return groups


def _fields(mention: Mention) -> tuple[str, ...]:
    return mention.address, mention.capacity, mention.model, mention.brand


def unique_names(heads: Sequence[Spelling]) -> dict[Spelling, str]:
    """Each spelling's name, with the field that sets it apart in brackets where two are written alike."""
    alike: dict[str, list[Spelling]] = defaultdict(list)
    for head in heads:
        alike[spelling_key(head.name)].append(head)
    names = {head: head.name for head in heads}
    taken = Counter(names.values())
    for namesakes in (group for group in alike.values() if len(group) > 1):
        columns = [
            column
            for column in zip(*(_fields(h.mentions[0]) for h in namesakes), strict=True)
            if len(set(column)) > 1
        ]
        columns = next(([column] for column in columns if len(set(column)) == len(column)), columns)
        for at, head in enumerate(namesakes):
            detail = ", ".join(column[at].strip() for column in columns if column[at].strip())
            taken[head.name] -= 1
            name = f"{head.name} ({detail})" if detail else head.name
            if detail and taken[name]:
                name = next(numbered for n in count(2) if not taken[numbered := f"{name} ({n})"])
            names[head] = name
            taken[name] += 1
    return names
