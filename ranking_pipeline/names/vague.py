"""Names that name nothing in particular."""

from collections import Counter
from collections.abc import Sequence

from ranking_pipeline.names.items import Item, Spelling
from ranking_pipeline.names.model import MergeRules
from ranking_pipeline.names.words import has_digit


def vague_spellings(items: Sequence[Item], rules: MergeRules) -> set[Spelling]:
    spellings = [spelling for item in items for spelling in item.spellings]
    if rules.vague_rule == "literal":
        return {each for each in spellings if len(each.name.split()) <= 3 and not _has_model_number(each)}
    # A name of signs alone (an emoji) has no words to be generic.
    empty = {each for each in spellings if each.profile.sequence and not each.profile.core}
    vague = [item for item in items if empty.issuperset(item.spellings)]
    if rules.kind == "product":
        brands = {each.profile.brand for each in spellings}
        first_words = Counter(word for item in items for word in item.head.profile.core[:1])
        brands.update(word for word, times in first_words.items() if times > 1)
        vague += [
            i for i in items if _voters(i) == 1 and all(_only_a_brand(each, brands) for each in i.spellings)
        ]
    return {spelling for item in vague for spelling in item.spellings}


def _has_model_number(spelling: Spelling) -> bool:
    return has_digit(spelling.name) or has_digit(spelling.profile.model)


def _voters(item: Item) -> int:
    models = frozenset[str]().union(*(spelling.named_by for spelling in item.spellings))
    return len(models) or sum(spelling.picks for spelling in item.spellings)


def _only_a_brand(spelling: Spelling, brands: set[str]) -> bool:
    """`Sony Headphones`. A word by itself (`Kindle`) counts only where other names show it to be a brand."""
    profile = spelling.profile
    if profile.numbers or profile.measures or profile.aside or not profile.core:
        return False
    if "".join(profile.core) in brands:
        return True
    one_name = len(profile.core) == 1 or profile.sequence[:3] == (profile.core[0], "and", *profile.core[1:])
    return one_name and not profile.brand and len(profile.words) > len(profile.core)
