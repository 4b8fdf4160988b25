-- Second half of the independent audit: a page's counts, cut, scores, ranks and costs, from the listings
-- that audit_listings.sql typed. The topic's own expressions are put in where the dollar signs are.
-- The selection number is measure 0, with no weight; the criteria follow.
WITH passing AS (
    SELECT *, trim(brand || ' ' || model_number) COLLATE C AS _name FROM listings WHERE $filter
), models AS (
    SELECT
        _model AS model,
        _name AS name,
        list_sort(list(_record_id) OVER (PARTITION BY _model)) AS record_ids,
        $measures AS measures,
        CASE WHEN $electric THEN $kwh END AS kwh,
        $plausible AND (($electric) IS NOT TRUE OR $plausible_kwh) AS plausible
    FROM passing
    QUALIFY row_number() OVER (PARTITION BY _model ORDER BY lower(_name), _name, _record_id) = 1
), measured AS (
    SELECT model, position, lowest, weight, printf('%.11e', measures[position + 1])::DOUBLE AS value
    FROM models, (VALUES $rules) AS rules(position, lowest, weight)
    WHERE plausible
), usable AS (
    FROM measured
    QUALIFY bool_and(coalesce(isfinite(value) AND (value > 0 OR (value = 0 AND NOT lowest)), false))
        OVER (PARTITION BY model)
), kept AS (
    SELECT model FROM usable WHERE position = 0
    QUALIFY rank() OVER (ORDER BY CASE WHEN lowest THEN value ELSE -value END) <= $top
), points AS (
    SELECT model, weight * CASE
        WHEN lowest THEN min(value) OVER criterion / value
        WHEN max(value) OVER criterion = 0 THEN 1
        ELSE value / max(value) OVER criterion
    END AS points
    FROM usable SEMI JOIN kept USING (model)
    WHERE position > 0
    WINDOW criterion AS (PARTITION BY position)
), scored AS (
    SELECT model, sum(points) AS score FROM points GROUP BY model
)
SELECT
    (SELECT count(*) FROM passing) AS listings,
    (SELECT count(*) FROM models) AS models,
    1 + count(*) OVER (ORDER BY score DESC RANGE BETWEEN UNBOUNDED PRECEDING AND 1e-9 PRECEDING) AS rank,
    name,
    record_ids,
    score,
    5 * kwh * $cents_per_kwh / 100 AS five_year_cost_usd
FROM scored JOIN models USING (model)
