"""An editor's decisions, what they imply together, and where they contradict each other."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ranking_pipeline.core.hashing import digest
from ranking_pipeline.names import spelling_key

DecisionKind = Literal["merge", "flag", "rename", "exclude", "approve"]
FLAGS = ("closed", "wrong_location", "does_not_exist", "duplicate", "wrong_category", "inaccurate", "vague")
NO_FLAG = "none"
_ID_LENGTH = 8


@dataclass(frozen=True)
class Decision:
    kind: DecisionKind
    topic: str
    subject: str
    other: str = ""
    value: str = ""
    who: str = ""
    when: str = ""
    why: str = ""
    file: str = ""
    line: int = 0

    @property
    def id(self) -> str:
        return digest(self.kind, self.topic, self.subject, self.other, self.value)[:_ID_LENGTH]

    @property
    def about(self) -> Hashable:
        """Equal for decisions of which only one can stand."""
        names = (self.subject, self.other)
        keys = frozenset(map(spelling_key, names))
        # A merge of two spellings of one name is about exactly those spellings.
        exact = self.kind in ("exclude", "approve") or len(keys) == 1
        return self.kind, self.topic, frozenset(names) if exact else keys

    @property
    def words(self) -> str:
        return {
            "merge": f"{self.value} merging '{self.subject}' and '{self.other}'",
            "flag": f"flag '{self.subject}' as {self.value}",
            "rename": f"show '{self.subject}' as '{self.value}'",
            "exclude": f"exclude {f'{self.other} in' if self.other else 'all of'} {self.subject}",
            "approve": f"approve {self.subject}",
        }[self.kind]

    @property
    def row(self) -> str:
        return f"{self.file}, line {self.line}: {self.words}" if self.file else f"now: {self.words}"


class Merges:
    """What one topic's accepts and rejections say of any two names, directly or through others."""

    def __init__(self, decisions: Iterable[Decision]) -> None:
        merges = [decision for decision in decisions if decision.kind == "merge"]
        self.rejections = [merge for merge in merges if merge.value == "reject"]
        self._told_apart = {
            key for d in self.rejections if (key := spelling_key(d.subject)) == spelling_key(d.other)
        }
        self._accepts: dict[str, dict[str, Decision]] = defaultdict(dict)
        for accept in (merge for merge in merges if merge.value == "accept"):
            left, right = self._key(accept.subject), self._key(accept.other)
            self._accepts[left][right] = self._accepts[right][left] = accept
        self._group: dict[str, str] = {}
        # The shortest name leads its group: as a rule it is the one without a suffix.
        for leader in sorted(self._accepts, key=lambda key: (len(key.encode()), key)):
            if leader not in self._group:
                self._group |= dict.fromkeys(self._chains_from(leader), leader)
        self._apart = {self._groups_of(d.subject, d.other) for d in self.rejections}

    def group(self, name: str) -> str:
        """The spelling key that leads the names accepted as one with this."""
        return self._group.get(key := self._key(name), key)

    def members(self, name: str) -> list[str]:
        """The other names accepted as one with this, as the rows spell them."""
        accepts = (accept for chain in self._chains_from(self._key(name)).values() for accept in chain)
        spelled = {self._key(each): each for accept in accepts for each in (accept.subject, accept.other)}
        return [each for key, each in spelled.items() if key != self._key(name)]

    def status(self, left: str, right: str) -> str:
        groups = self._groups_of(left, right)
        if groups in self._apart:
            return "rejected"
        return "accepted" if len(groups) == 1 and self._key(left) in self._group else "open"

    def chain(self, left: str, right: str) -> list[Decision]:
        """The fewest accepts that make the two one."""
        if self.group(left) != self.group(right):
            return []
        return self._chains_from(self._key(left))[self._key(right)]

    def _key(self, name: str) -> str:
        return name if spelling_key(name) in self._told_apart else spelling_key(name)

    def _groups_of(self, *names: str) -> frozenset[str]:
        return frozenset(map(self.group, names))

    def _chains_from(self, start: str) -> dict[str, list[Decision]]:
        chains: dict[str, list[Decision]] = {start: []}
        queue = [start]
        for key in queue:
            for other, accept in self._accepts.get(key, {}).items():
                if other not in chains:
                    chains[other] = [*chains[key], accept]
                    queue.append(other)
        return chains


def contradictions(decisions: Sequence[Decision]) -> Iterator[str]:
    """Among one topic's decisions, each with its rows."""
    merges = Merges(decisions)
    for rejection in merges.rejections:
        if chain := merges.chain(rejection.subject, rejection.other):
            cause = f"'{rejection.subject}' and '{rejection.other}' are both joined and kept apart"
            yield with_rows(cause, [*chain, rejection])
    by_name = defaultdict(list)
    for decision in decisions:
        if decision.kind in ("flag", "rename"):
            by_name[decision.about].append(decision)
    for first, *others in by_name.values():
        if any(other.value != first.value for other in others):
            what = "flag" if first.kind == "flag" else "display name"
            yield with_rows(f"'{first.subject}' has more than one {what}", [first, *others])


def with_rows(cause: str, decisions: Sequence[Decision]) -> str:
    rows = (f"  {d.row}" + (f" [{d.id}]" if d.file else "") for d in decisions)
    return "\n".join([f"{decisions[0].topic}: {cause}:", *rows])
