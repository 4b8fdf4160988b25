"""Fits the term weights and the trees, and turns them into plain data."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from ranking_pipeline.answers.features import ZONES, Candidates
from ranking_pipeline.answers.model import Forest, column_names, hopeful_rows, own_columns
from ranking_pipeline.answers.neighbours import neighbour_numbers
from ranking_pipeline.answers.reading import reading_or_candidates
from ranking_pipeline.answers.words import key_of
from training.examples import Example
from training.labels import UNKNOWN, YES, labels_of

SEED = 12
INNER_FOLDS = 3
_HIDDEN_WORDS = 0.2
_BINS = 48
TREES = (90, 260)
# A word is learned only if the answers on this many topics use it.
_LEAST_TOPICS = 4
# Of the spans that are plainly no picks, the trees see one in this many, at that many times the weight.
_THINNING, _PLAINLY_NOT = 4, -4000
# More of these can only count for a span, or only against it. That keeps the trees from learning accidents.
_ONLY_FOR = re.compile(r"\.terms$|^first_look|^list\.(mean|best|same_form)$|^mentions\.best_other")
_ONLY_AGAINST = re.compile(r"^(before|after|heading|below)\.(warning|sources)|^boundary\.best|^name\.warns")


@dataclass(frozen=True)
class Lesson:
    example: Example
    candidates: Candidates
    labels: NDArray[np.int8]


class _Rows(NamedTuple):
    """Each holds one value for each span."""

    labels: NDArray
    weights: NDArray
    folds: NDArray
    generated: NDArray


def lessons_from(examples: Iterable[Example]) -> Iterator[Lesson]:
    """Each answer is learned with its question and kind, and without. Generated ones already vary."""
    for n, example in enumerate(examples):
        bare = replace(
            example,
            question=example.question if n % 4 == 0 else None,
            kind=example.kind if n % 4 == 1 else None,
        )
        # The keyless and noisy files are large and alike, so each of their answers is learned one way only.
        ways = (
            [example]
            if example.source == "generated"
            else [example, bare]
            if example.complete
            else [(example, bare)[n % 3 > 0]]
        )
        if example.source == "answers/products" and n % 2:
            continue
        labels = None
        for way in ways:
            found = reading_or_candidates(way.text, way.question, way.kind)
            if isinstance(found, Candidates) and found.spans:
                labels = labels_of(example, found.spans) if labels is None else labels
                yield Lesson(way, found, labels)


def folds_of(examples: Iterable[Example], count: int) -> dict[str, int]:
    """Deals out whole topics, so that each fold has some from each source."""
    topics = {
        (one.source, zlib.crc32(one.topic.encode()), one.topic)
        for one in examples
        if one.source != "generated"
    }
    return {topic: n % count for n, (_, _, topic) in enumerate(sorted(topics))}


def fit(lessons: Sequence[Lesson]) -> dict:
    """Each stage learns from what the stage before says of topics that it has not seen, as it will in use."""
    folds = folds_of((lesson.example for lesson in lessons), INNER_FOLDS)
    sizes = [len(lesson.labels) for lesson in lessons]
    rows = _Rows(
        np.concatenate([lesson.labels for lesson in lessons]),
        np.repeat([lesson.example.weight for lesson in lessons], sizes),
        np.repeat([folds.get(one.example.topic, n % INNER_FOLDS) for n, one in enumerate(lessons)], sizes),
        np.repeat([lesson.example.source == "generated" for lesson in lessons], sizes),
    )
    terms, zones = _fit_terms(lessons, rows)
    parts = zip(lessons, np.split(zones, np.cumsum(sizes)[:-1]), strict=True)
    parts = [(lesson.candidates, own) for lesson, own in parts if hopeful_rows(own)]
    own = np.vstack([own_columns(*part) for part in parts])
    spans = [[candidates.spans[n] for n in hopeful_rows(own)] for candidates, own in parts]
    hopeful = hopeful_rows(zones)
    rows, scores, passes = _Rows(*(column[hopeful] for column in rows)), zones.sum(axis=1)[hopeful], []
    columns = column_names(lessons[0].candidates)
    for count in TREES:
        by_answer = np.split(scores, np.cumsum([len(some) for some in spans])[:-1])
        neighbours = [
            neighbour_numbers(some, theirs.tolist()) for some, theirs in zip(spans, by_answer, strict=True)
        ]
        table = np.hstack([own, np.vstack(neighbours)])
        easy = (scores < _PLAINLY_NOT) & (rows.labels != YES)
        used = (rows.labels != UNKNOWN) & (~easy | (np.arange(len(scores)) % _THINNING == 0))
        data = (table, rows.labels, np.where(easy, _THINNING, 1) * rows.weights)
        passes.append(_trees(*(part[used] for part in data), count, columns))
        for fold in range(INNER_FOLDS) if len(passes) < len(TREES) else ():
            forest = Forest(_trees(*(part[used & (rows.folds != fold)] for part in data), count, columns))
            scores[rows.folds == fold] = forest.scores(table[rows.folds == fold])
    return {"columns": columns, "terms": terms, "passes": passes}


def _fit_terms(lessons: Sequence[Lesson], rows: _Rows) -> tuple[dict[str, dict[str, int]], NDArray]:
    """The weights of the terms, and each span's sums by zone from weights that never saw its topic."""
    vocabulary, matrix = _term_matrix(lessons)
    # Generated answers repeat their phrases. Hiding some words keeps the model from relying on them.
    is_word = np.array(["=" in term for _, term in vocabulary])[matrix.indices]
    is_generated = np.repeat(rows.generated, np.diff(matrix.indptr))
    matrix.data[is_word & is_generated & (np.random.default_rng(SEED).random(matrix.nnz) < _HIDDEN_WORDS)] = 0
    matrix.eliminate_zeros()

    def learned_from(used: NDArray) -> NDArray:
        used = used & (rows.labels != UNKNOWN)
        # The term `kind:` stands in every row, and so takes the place of an intercept.
        learner = LogisticRegression(
            C=0.3, solver="liblinear", dual=True, fit_intercept=False, tol=0.1, random_state=SEED
        )
        learner.fit(matrix[used], rows.labels[used], rows.weights[used])
        return np.rint(1000 * learner.coef_[0]).astype(np.int64)

    in_zone = np.array([[zone == n for n in range(len(ZONES))] for zone, _ in vocabulary])
    zones = np.zeros((len(rows.labels), len(ZONES)), np.int64)
    for fold in range(INNER_FOLDS):
        zones[rows.folds == fold] = matrix[rows.folds == fold] @ (
            learned_from(rows.folds != fold)[:, None] * in_zone
        )
    terms: dict[str, dict[str, int]] = {zone: {} for zone in ZONES}
    for (zone, term), weight in zip(vocabulary, learned_from(rows.folds >= 0).tolist(), strict=True):
        if abs(weight) >= 10:
            terms[ZONES[zone]][term] = weight
    return terms, zones


def _term_matrix(lessons: Sequence[Lesson]) -> tuple[list[tuple[int, str]], csr_matrix]:
    topics: dict[tuple[int, str], set[str]] = defaultdict(set)
    for lesson in lessons:
        for zone, lists in enumerate(zip(*lesson.candidates.terms, strict=True)):
            for term in set().union(*lists):
                topics[zone, term].add(lesson.example.topic)
    names = _words_of_names(lesson.example for lesson in lessons)
    vocabulary = sorted(
        (zone, term)
        for (zone, term), used_in in topics.items()
        if "=" not in term or (len(used_in) >= _LEAST_TOPICS and term.partition("=")[2] not in names)
    )
    columns: list[dict[str, int]] = [{} for _ in ZONES]
    for n, (zone, term) in enumerate(vocabulary):
        columns[zone][term] = n
    indices, starts = [], [0]
    for zones in (zones for lesson in lessons for zones in lesson.candidates.terms):
        indices += sorted(
            known[term]
            for known, terms in zip(columns, zones, strict=True)
            for term in terms
            if term in known
        )
        starts.append(len(indices))
    shape = (len(starts) - 1, len(vocabulary))
    return vocabulary, csr_matrix(
        (np.ones(len(indices)), np.array(indices, np.int32), np.array(starts, np.int32)), shape
    )


def _words_of_names(examples: Iterable[Example]) -> set[str]:
    """Words that the weights must not hold: whole names of picks, and words that are seldom in lower case."""
    names: set[str] = set()
    counts: Counter[str] = Counter()
    for example in examples:
        names.update("".join(key_of(name)) for name in example.picks if example.source != "generated")
        counts.update(re.findall(r"\w+", re.sub(r"https?://\S+|\w+\.[a-z]+", "", example.text)))
    capitalised = {word.lower() for word in counts if word != word.lower() and len(word) > 1}
    return names | {
        word
        for word in capitalised
        if 20 * counts[word] < counts[word.title()] + counts[word.upper()] or not counts[word]
    }


def _trees(
    table: NDArray, labels: NDArray, weights: NDArray, count: int, columns: list[str]
) -> list[list[list[float]]]:
    # The columns are binned here, since scikit-learn is slow to do it for weighted rows.
    edges = [_bin_edges(column) for column in table.T]
    bins = np.column_stack([np.searchsorted(*pair) for pair in zip(edges, table.T, strict=True)])
    signs = [bool(_ONLY_FOR.search(name)) - bool(_ONLY_AGAINST.search(name)) for name in columns]
    learner = HistGradientBoostingClassifier(
        max_iter=count,
        learning_rate=min(0.25, 30 / count),
        max_leaf_nodes=40,
        max_depth=8,
        min_samples_leaf=20,
        l2_regularization=3,
        max_features=0.3,
        max_bins=_BINS + 1,
        early_stopping=False,
        monotonic_cst=signs,
        random_state=SEED,
    ).fit(bins, labels, weights)
    # scikit-learn has no public way to read these trees.
    trees = [_plain_tree(predictor.nodes, edges) for (predictor,) in learner._predictors]
    return [[[round(1000 * float(learner._baseline_prediction[0, 0]))]], *trees]


def _bin_edges(column: NDArray) -> NDArray:
    """Each lies halfway between two values, so that no rounding can move a value across it."""
    values = np.unique(column)
    tops = (
        np.unique(np.quantile(column, np.linspace(0, 1, _BINS), method="lower"))
        if len(values) > _BINS
        else values
    )
    return np.round((tops[:-1] + values[np.searchsorted(values, tops[:-1]) + 1]) / 2, 5)


def _plain_tree(nodes: NDArray, edges: list[NDArray]) -> list[list[float]]:
    """A branching node's value is the mean of its leaves, by which a score can be explained."""
    values = nodes["value"].copy()
    for n in reversed(range(len(nodes))):
        if not nodes["is_leaf"][n]:
            branches = [nodes["left"][n], nodes["right"][n]]
            values[n] = np.average(values[branches], weights=nodes["count"][branches])
    tree: list[list[float]] = [[round(1000 * value)] for value in values.tolist()]
    for n in np.flatnonzero(nodes["is_leaf"] == 0):
        column, left, right = (int(nodes[field][n]) for field in ("feature_idx", "left", "right"))
        tree[n] += [column, float(edges[column][int(nodes["num_threshold"][n])]), left, right]
    return tree
