"""Merging ten times the names must take little more than ten times as long."""

import random
from itertools import count

from ranking_pipeline.names import Mention, MergeRules, match_known, merge_mentions
from ranking_pipeline_tests.benchmarks.timing import cpu_seconds, report

SMALL, LARGE, TYPICAL = 500, 5000, 60
MAX_RATIO = 15
MAX_SECONDS = 2
ROUNDS = 5


def word(rng):
    return "".join(
        rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 4))
    ).title()


def products(rng):
    # The brands and lines stay few, so that each gets ten times the models.
    brands, lines = [word(rng) for _ in range(20)], [word(rng) for _ in range(30)]
    while True:
        code = f"{rng.choice('ABDKX')}{rng.choice('CFHLT')}-{rng.randint(100, 9999)}"
        name = f"{rng.choice(brands)} {rng.choice(lines)} {code} {rng.choice(['', 'Pro', 'Max'])}".strip()
        yield from rng.sample([name, name.upper(), f"{name} Air Fryer", f"{name} 5.8 qt"], rng.randint(1, 3))


def places(rng):
    while True:
        name = f"{word(rng)} {word(rng)}"
        yield from rng.sample([name, f"{name} Pizzeria", f"The {name}", f"{name}'s Bar"], rng.randint(1, 3))


def tips(rng):
    verbs, nouns = [word(rng) for _ in range(40)], [word(rng) for _ in range(300)]
    while True:
        tip = f"{rng.choice(verbs)} your {' and '.join(rng.sample(nouns, 2))}"
        yield from rng.sample([tip, f"{tip} every day", f"Never {tip}"], rng.randint(1, 2))


def numbered_brands(rng):
    stem = word(rng)
    for number in count():
        yield from (f"{stem} Works {number}", f"{stem} Works {number} Inc.")


SHAPES = {"product": products, "place": places, "tip": tips, "brand": numbered_brands}
_seeds = count()


def fresh_names(kind, size):
    """New names on every call, so that no cache has seen them."""
    names = {}
    source = SHAPES[kind](random.Random(next(_seeds)))
    while len(names) < size:
        names[next(source)] = None
    return list(names)


def merging_seconds(kind, size):
    rounds = ([Mention(name) for name in fresh_names(kind, size)] for _ in range(ROUNDS))
    return min(cpu_seconds(merge_mentions, mentions, MergeRules(kind)) for mentions in rounds)


def main():
    for kind in SHAPES:
        typical, small, large = (merging_seconds(kind, size) for size in (TYPICAL, SMALL, LARGE))
        met = large < MAX_SECONDS and large <= MAX_RATIO * small
        figure = f"{LARGE} names in {large:.2f} s, {large / small:.1f} times as long as {SMALL}"
        report(kind, figure, f"under {MAX_SECONDS} s, at most {MAX_RATIO} times", met)
        names = fresh_names(kind, LARGE + TYPICAL)
        recognising = cpu_seconds(match_known, names[LARGE:], names[:LARGE], MergeRules(kind))
        print(f"  {TYPICAL} names: {1000 * typical:.1f} ms; sought among {LARGE} in {recognising:.2f} s")


if __name__ == "__main__":
    main()
