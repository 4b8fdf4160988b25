"""Finding the pairs worth comparing, without looking at every pair."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.words import is_unspaced

# Names that share only one word, or the start or end of one, are compared while they are no more than this.
_SMALL_GROUP = 6
# Among more names than this that hold all of a name's words, it is compared with its alphabetical neighbours.
_LARGE_GROUP = 40
_DIGITS = re.compile(r"\d+")


def candidate_pairs(profiles: Sequence[Profile]) -> list[tuple[int, int]]:
    """Positions of names that may match, the lower first."""
    holders: dict[str, list[int]] = defaultdict(list)
    hints = [tuple(_hints(profile)) for profile in profiles]
    identities = [tuple(_identities(profile)) for profile in profiles]
    for position, profile in enumerate(profiles):
        for key in profile.every.union(profile.pairs, hints[position], identities[position]):
            holders[key].append(position)

    @cache
    def set_of(key: str) -> frozenset[int]:
        return frozenset(holders[key])

    @cache
    def holding(words: tuple[str, ...]) -> list[int]:
        """The names that have these words, rarest first; once few are left, the rest are skipped."""
        found = holders[words[0]]
        for word in words[1:]:
            if len(found) <= _SMALL_GROUP:
                break
            found = sorted(set_of(word).intersection(found))
        return found

    def rarest_first(words: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(words, key=lambda word: len(holders[word])))

    pairs: set[tuple[int, int]] = set()
    for position, profile in enumerate(profiles):
        words = rarest_first(profile.core or profile.words)
        sure = [holding(each) for each in (words, rarest_first(profile.model_name)) if each]
        sure += [holders[key] for key in identities[position]]
        # Leaving out the rarest word finds the names that misspell or lack it.
        likely = [holders[key] for key in hints[position]] + ([holding(words[1:])] if words[1:] else [])
        others = {other for group in sure for other in _around(position, group)}
        others.update(*(group for group in likely if len(group) <= _SMALL_GROUP))
        others.discard(position)
        pairs.update((other, position) if other < position else (position, other) for other in others)
    return sorted(pairs)


def _identities(profile: Profile) -> Iterator[str]:
    if profile.core:
        yield "=" + "".join(profile.core)
    if profile.model:
        yield f"={profile.brand} {''.join(profile.model)}"
    yield from profile.part_numbers


def _hints(profile: Profile) -> Iterator[str]:
    """Keys that survive a typo, other spacing, or other letters around a part number's digits."""
    if core := "".join(profile.core):
        width = 2 if is_unspaced(core) else 4
        yield from (f"{core[:width]}…", f"…{core[-width:]}")
    yield from profile.initials
    yield from ("#" + "".join(_DIGITS.findall(code)) for code in profile.part_numbers)


def _around(position: int, group: list[int]) -> list[int]:
    if len(group) <= _LARGE_GROUP:
        return group
    at = bisect_left(group, position)
    return group[max(0, at - _LARGE_GROUP // 2) : at + _LARGE_GROUP // 2]
