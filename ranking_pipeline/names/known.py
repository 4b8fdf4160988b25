"""Recognising today's names among those that a topic has had before."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from ranking_pipeline.names.candidates import candidate_pairs
from ranking_pipeline.names.comparing import Match, are_rivals, compare
from ranking_pipeline.names.conflicts import conflict
from ranking_pipeline.names.decisions import Decisions
from ranking_pipeline.names.items import Spelling, spellings_of
from ranking_pipeline.names.model import Mention, MergeRules
from ranking_pipeline.names.vocabulary import Vocabulary, vocabulary_for


def match_known(names: Iterable[str], known: Iterable[str], rules: MergeRules) -> dict[str, str]:
    """For each name that is the same entity as a known one, that one. None if it fits two that conflict."""
    vocabulary = vocabulary_for(rules)
    earlier, wanted = set(known), set(names)
    found = {name: name for name in sorted(wanted & earlier)}
    if wanted <= earlier:
        return found
    spellings = spellings_of([Mention(name) for name in wanted | earlier], rules, vocabulary)
    decisions = Decisions(spellings, rules)
    known_as = {s: m.name for s in spellings for m in reversed(s.mentions) if m.name in earlier}
    accepted_as = {decisions.family(spelling): name for spelling, name in reversed(known_as.items())}

    fits: dict[Spelling, dict[Spelling, Match]] = defaultdict(dict)
    for first, second in candidate_pairs([spelling.profile for spelling in spellings]):
        new, old = spellings[first], spellings[second]
        if new in known_as:
            new, old = old, new
        if new not in known_as and old in known_as and not decisions.forbid(new, old):
            match = compare(new.profile, old.profile, rules, vocabulary)
            if match and match.sure:
                fits[new][old] = match

    for spelling in spellings:
        same = known_as.get(spelling) or accepted_as.get(decisions.family(spelling))
        if same is None and (best := _best_fit(spelling, fits[spelling], vocabulary)):
            same = known_as[best]
        if same is not None:
            found |= {mention.name: same for mention in spelling.mentions if mention.name not in earlier}
    return found


def _best_fit(new: Spelling, fits: dict[Spelling, Match], vocabulary: Vocabulary) -> Spelling | None:
    options = [old for old, match in fits.items() if match.equivalent] or list(fits)
    for one, other in combinations((old.profile for old in options), 2):
        if conflict(one, other, vocabulary) or are_rivals(new.profile, one, other, vocabulary):
            return None
    return min(
        options, key=lambda old: (-fits[old].similarity, abs(len(old.name) - len(new.name))), default=None
    )
