"""An evaluation's rows of each stage table, less the evaluation's id."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import timedelta

from ranking_pipeline.core.schema import Table
from ranking_pipeline.core.tables import EVALUATIONS
from ranking_pipeline.measured import tables
from ranking_pipeline.measured.changes import Changes
from ranking_pipeline.measured.plan import PlannedPage
from ranking_pipeline.measured.results import (
    Row,
    criterion_rows,
    figures_row,
    left_out_rows,
    model_row,
    score_rows,
)
from ranking_pipeline.measured.rules.hold import top_three_names
from ranking_pipeline.measured.rules.scoring import outscored


def evaluation_row(draft: PlannedPage) -> Row:
    return {
        "evaluation_id": draft.evaluation_id,
        "topic": draft.topic.id,
        "language": draft.language,
        "method": "measured",
        "label": draft.download.label,
        "question": draft.settings.question,
        "evaluated_at": draft.download.retrieved_at,
        "kind": "product",
        "normalisation_state": "off",
    }


def verdict_row(draft: PlannedPage, problems: Sequence[str]) -> Row:
    findings = draft.page.audit_findings
    audit = "not_run" if findings is None else "disagrees" if findings else "agrees"
    return {
        "evaluation_id": draft.evaluation_id,
        "topic": draft.topic.id,
        "passed": not problems,
        "problems": list(problems),
        "audit": audit,
    }


def _distinct_models(draft: PlannedPage, _: Changes) -> Iterator[Row]:
    page = draft.page
    scored = {each.model.first.line: ("on_page", each) for each in page.ranking}
    scored |= {each.model.first.line: ("below_cut", each) for each in page.below_cut}
    outscores = {each.model.first.line: outscored(each, page.ranking) for each in page.outscoring}
    for model in page.models:
        status, each = scored.get(model.first.line, ("left_out", None))
        yield model_row(model) | {
            "status": status,
            "selection_value": each and page.selection_value(each),
            "score": each and each.score,
            "criterion_values": each and list(each.candidate.values),
            "outscores": outscores.get(model.first.line, 0) if status == "below_cut" else None,
        }


def _scores(draft: PlannedPage, changes: Changes) -> Iterator[Row]:
    for row, item in zip(score_rows(draft.page), changes.item_ids(draft), strict=True):
        yield row | {"item_id": item}


def _criterion_scores(draft: PlannedPage, changes: Changes) -> Iterator[Row]:
    items = changes.item_ids(draft)
    return (row | {"item_id": items[row["place"] - 1]} for row in criterion_rows(draft.page))


def _criteria(draft: PlannedPage, _: Changes) -> Iterator[Row]:
    recipe, why = draft.page.recipe, draft.page.explanation
    candidates = [scored.candidate for scored in draft.page.ranking]
    bests = draft.page.bests
    for index, criterion in enumerate(recipe.criteria):
        yield {
            "position": index + 1,
            "criterion": criterion.value,
            "label": recipe.dataset.label_of(criterion),
            "best": criterion.best,
            "weight": criterion.weight,
            "best_value": bests[index] if bests else None,
            "best_model": draft.page.best_models[index].name if bests else None,
            "winner_value": candidates[0].values[index] if candidates else None,
            "runner_up_value": why.runner_up.candidate.values[index] if why else None,
            "margin": why.margins[index] if why else None,
            "deciding": why is not None and why.deciding == index,
            "overturning_weight": why.change.weights[index] if why and why.change else None,
        }


def _explanation(draft: PlannedPage, _: Changes) -> Iterator[Row]:
    ranking, why = draft.page.ranking, draft.page.explanation
    if ranking:
        yield {
            "winner": ranking[0].model.name,
            "tied_with": [scored.model.name for scored in ranking[1:] if scored.rank == 1],
            "runner_up": why and why.runner_up.model.name,
            "margin": why and (0.0 if why.runner_up.rank == 1 else ranking[0].score - why.runner_up.score),
            "deciding_position": why.deciding + 1 if why and why.deciding is not None else None,
            "weight_change": why.change.points_moved if why and why.change else None,
        }


def _facts(draft: PlannedPage, _: Changes) -> Iterator[Row]:
    page, recipe = draft.page, draft.page.recipe
    yield figures_row(page, draft.settings) | {
        "topic": draft.topic.id,
        "dataset": recipe.dataset.id,
        "filter": recipe.where,
        "selection": recipe.select.value,
        "selection_label": recipe.dataset.label_of(recipe.select),
        "selection_best": recipe.select.best,
        "selection_top": recipe.select.top,
        "selected_by_score": recipe.selects_by_score,
        "models_outscoring": len(page.outscoring),
        "listings_in_file": draft.download.row_count,
        "listings_in_us": len(page.catalogue.products) if page.catalogue else 0,
        "models_left_out": len(page.left_out),
        "models_on_page": len(page.ranking),
        "download_id": draft.download.download_id,
        "source_name": recipe.dataset.name,
        "source_url": recipe.dataset.source_url,
        "next_refresh_on": draft.settings.retrieved_on + timedelta(days=draft.settings.refresh_days),
        "price_url": draft.price and draft.price.url,
        "price_download_id": draft.price and draft.price.download_id,
    }


def _changes(draft: PlannedPage, changes: Changes) -> Iterator[Row]:
    if change := changes.change(draft):
        yield {
            "topic": draft.topic.id,
            "previous_evaluation_id": change.previous_evaluation_id,
            "changed": change.changed,
            "top_before": top_three_names(change.before),
            "top_after": top_three_names(change.after),
            "changed_pages": changes.refresh.changed_pages,
            "refreshed_pages": changes.refresh.refreshed_pages,
            "held": changes.is_held(draft),
        }


ROWS: dict[Table, Callable[[PlannedPage, Changes], Iterable[Row]]] = {
    EVALUATIONS: lambda draft, _: [evaluation_row(draft)],
    tables.DISTINCT_MODELS: _distinct_models,
    tables.LEFT_OUT_MODELS: lambda draft, _: left_out_rows(draft.page),
    tables.MEASURED_SCORES: _scores,
    tables.CRITERION_SCORES: _criterion_scores,
    tables.PAGE_CRITERIA: _criteria,
    tables.WINNER_EXPLANATIONS: _explanation,
    tables.PAGE_FACTS: _facts,
    tables.REFRESH_CHANGES: _changes,
}
