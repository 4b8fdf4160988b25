"""What people decided: which spellings must end up together, and which never may."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from ranking_pipeline.names.items import Spelling, unique_names
from ranking_pipeline.names.model import MergeRules
from ranking_pipeline.names.spelling import spelling_key


class Decisions:
    """Spellings bound for one item form a family. A rejection keeps two whole families apart."""

    def __init__(self, spellings: Sequence[Spelling], rules: MergeRules) -> None:
        self._parent: dict[Hashable, Hashable] = {}
        self._enemies: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._shown_as: dict[str, list[Spelling]] = defaultdict(list)
        self._by_key: dict[str, list[Spelling]] = defaultdict(list)
        self.decided: set[Hashable] = set()
        if rules.accepted or rules.rejected:
            for spelling, name in unique_names(spellings).items():
                self._shown_as[name.strip()].append(spelling)
                for key in {spelling_key(name), spelling_key(spelling.name)}:
                    self._by_key[key].append(spelling)
        for left, right in rules.rejected:
            for one in self._named(left):
                for other in self._named(right):
                    if one is not other:
                        self._enemies[one].add(other)
                        self._enemies[other].add(one)
        for left, right in sorted(rules.accepted):
            first, *others = (*self._named(left), *self._named(right))
            self.decided.update((first, *others))
            for other in others:
                self.unite(first, other)

    def _named(self, typed: str) -> Sequence[Hashable]:
        """A name that this evaluation lacks stands for itself, so that decisions can pass through it."""
        key = spelling_key(typed)
        alike = self._by_key.get(key, [])
        as_typed = [each for each in alike if any(m.name.strip() == typed.strip() for m in each.mentions)]
        return self._shown_as.get(typed.strip()) or as_typed or alike or [key]

    def family(self, spelling: Hashable) -> Hashable:
        while spelling in self._parent:
            spelling = self._parent[spelling]
        return spelling

    def unite(self, one: Hashable, other: Hashable) -> None:
        one, other = self.family(one), self.family(other)
        if one != other:
            self._parent[other] = one
            if enemies := self._enemies.pop(other, None):
                self._enemies[one] |= enemies

    def forbid(self, one: Spelling, other: Spelling) -> bool:
        family = self.family(other)
        return any(self.family(enemy) == family for enemy in self._enemies.get(self.family(one), ()))
