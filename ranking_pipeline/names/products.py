"""When a product that holds another's name is the same one."""

from itertools import pairwise, takewhile

from ranking_pipeline.names.conflicts import LONGEST_MODEL_NAME, share_part_number
from ranking_pipeline.names.model import Doubt
from ranking_pipeline.names.profile import Profile
from ranking_pipeline.names.rarity import is_rare
from ranking_pipeline.names.vocabulary import Vocabulary
from ranking_pipeline.names.words import has_digit


def product_doubt(short: Profile, long: Profile, extra: list[str], vocabulary: Vocabulary) -> Doubt | None:
    """Why the names may be two products. `extra` holds the core words that only the longer has."""
    sizes = _unshared_sizes(short, long)
    words = [word for word in extra if word not in long.numbers and word not in vocabulary.choices]
    named = set(takewhile(lambda word: word != "with", long.sequence))
    if not sizes and words == extra and named.isdisjoint(extra):
        # The longer name only adds a feature, such as `with Pump`.
        return None
    if len(short.core) == 1 and not short.numbers:
        # The one word is the brand, unless the other name puts a maker before it.
        return Doubt.WORD_IN_FRONT if long.core[-1] == short.core[0] != long.core[0] else Doubt.BRAND_ONLY
    words = [word for word in words if word not in vocabulary.topic_words]
    # One size, colour or code says more about the same product. With more, the shorter name may be a range.
    colour, code = not vocabulary.choices.isdisjoint(extra), any(word in long.numbers for word in extra)
    details = len(sizes) + colour
    described = code or len(long.core) > LONGEST_MODEL_NAME + 1
    if details + code > 1 or (details and words) or (described and len(words) > 1):
        return Doubt.MORE_DETAILS
    return Doubt.LONGER_MODEL_NAME if _names_another_model(short, long, words) else None


def _names_another_model(short: Profile, long: Profile, added: list[str]) -> bool:
    """A word after `Lucid Air` names a model, and so does one before the 5 of `IdeaPad 5`."""
    if short.numbers:
        return any(
            word in added
            and word != long.core[0]
            and after in short.numbers
            and after.isdigit()
            and len(after) < 3
            for word, after in pairwise(long.sequence)
        )
    if len(short.core) == 2:
        return any(long.word_after(word) in added for word in short.core)
    # A name such as `Theragun Prime Plus` is complete, so what follows it is a description.
    return short.core[-1] not in short.variants and long.word_after(short.core[-1]) in added


def names_an_edition(one: Profile, other: Profile, vocabulary: Vocabulary) -> bool:
    """`Forerunner 255 Music`. A rare word there is only a trademark, and `Mixer` says what the thing is."""
    after = one.word_after(other.numbers[0]) if other.numbers and len(one.core) <= LONGEST_MODEL_NAME else ""
    if one.words[:-1] == other.words and "with" not in one.every:
        after = one.words[-1]
    if (
        not after
        or after not in one.beyond(other)
        or has_digit(after)
        or share_part_number(one, other, vocabulary)
    ):
        return False
    says_what = after in vocabulary.topic_words or after in vocabulary.choices or after.endswith(("er", "or"))
    return not (says_what or is_rare(after))


def describe_two_things(short: Profile, long: Profile) -> bool:
    """Where two long titles each have words of their own, a short model number is not enough."""
    own_short, own_long = (set(a.beyond(b)).difference(a.numbers) for a, b in ((short, long), (long, short)))
    return len(long.core) > LONGEST_MODEL_NAME and bool(own_short and own_long)


def only_describes(short: Profile, long: Profile, vocabulary: Vocabulary) -> bool:
    """Whether a name only adds ordinary words that lead up to the sort of thing: `Mint Foam Mattress`."""
    added, last = long.core[len(short.core) :], long.words[-1]
    continues = long.core[: len(short.core)] == short.core and not has_digit(short.core[-1])
    ends_in_sort = last not in added or last in vocabulary.topic_words
    ordinary = all(len(word) > 2 and not is_rare(word) for word in added)
    return continues and ends_in_sort and ordinary and not _unshared_sizes(short, long)


def _unshared_sizes(one: Profile, other: Profile) -> set[str]:
    """What only one name measures. Beside a size that both give, a count (`6-in-1`) is only a feature."""
    left, right = ({unit.base for _, unit in each.measures} for each in (one, other))
    counts = {unit.base for _, unit in (*one.measures, *other.measures) if unit.is_count}
    return (left ^ right) - counts if (left & right) - counts else left ^ right
