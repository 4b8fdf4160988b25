"""Finding the pairs worth comparing, without looking at every pair."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ranking_pipeline.names.profile import Profile

# Names that share a word are all compared while there are no more of them than this.
_SMALL_GROUP = 6
_DIGITS = re.compile(r"\d+")


def candidate_pairs(profiles: Sequence[Profile]) -> set[tuple[int, int]]:
    """Positions, the lower first. A name is always paired with those that hold all its core words."""
    holders: dict[str, set[int]] = defaultdict(set)
    marks = [set(_marks(profile)) for profile in profiles]
    for position, profile in enumerate(profiles):
        for key in marks[position].union(profile.every, profile.pairs):
            holders[key].add(position)

    pairs = set()
    for position, profile in enumerate(profiles):
        groups = sorted((holders[word] for word in profile.core or profile.words), key=len)
        # Leaving out the rarest word finds the names that misspell or lack it.
        others = _narrowed(groups) | _if_small(_narrowed(groups[1:]))
        if profile.model_name:
            others |= _narrowed(sorted((holders[word] for word in profile.model_name), key=len))
        for mark in marks[position]:
            others |= holders[mark] if mark.startswith("=") else _if_small(holders[mark])
        pairs.update((min(position, other), max(position, other)) for other in others if other != position)
    return pairs


def _marks(profile: Profile) -> Iterator[str]:
    """Keys that survive other spacing and typos. Names that share one marked `=` are always compared."""
    core = "".join(profile.core)
    yield from (f"={core}", f"{core[:4]}…", f"…{core[-4:]}") if core else ()
    yield from profile.initials
    if profile.model:
        yield f"={profile.brand} {profile.model}"
    for code in profile.part_numbers:
        yield from (code, f"#{'-'.join(_DIGITS.findall(code))}")


def _narrowed(groups: list[set[int]]) -> set[int]:
    found = groups[0] if groups else set()
    for group in groups[1:]:
        if len(found) <= _SMALL_GROUP:
            break
        found = found & group
    return found


def _if_small(group: set[int]) -> set[int]:
    return group if len(group) <= _SMALL_GROUP else set()
