-- Second half of the independent audit: a page's counts, cut, scores, ranks and costs, from the listings
-- that audit_listings.sql typed. The topic's own expressions are put in where the dollar signs are.
-- The selection number is measure 0, with no weight; the criteria follow. A page that selects by its score has
-- the same selection number for every model, so that all are scored against each other, and is cut by rank.
WITH passing AS (
    FROM listings WHERE $filter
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
), valued AS (
    SELECT model, position, lowest, weight, to_12_digits(measures[position + 1]) AS value
    FROM models, (VALUES $rules) AS rules(position, lowest, weight)
    WHERE plausible
), usable AS (
    FROM valued
    QUALIFY bool_and(coalesce(value > 0 OR (value = 0 AND NOT lowest), false))
        OVER (PARTITION BY model)
), kept AS (
    SELECT model FROM usable WHERE position = 0
    QUALIFY rank() OVER (ORDER BY CASE WHEN lowest THEN value ELSE -value END) <= $top
), bests AS (
    SELECT position, min(value) AS least_value, max(value) AS most_value
    FROM usable SEMI JOIN kept USING (model)
    GROUP BY position
), scored AS (
    SELECT model, model IN (FROM kept) AS is_kept, sum(weight * CASE
        WHEN lowest THEN least_value / value
        WHEN most_value = 0 THEN 1
        ELSE value / most_value
    END) AS score
    FROM usable JOIN bests USING (position)
    WHERE position > 0
    GROUP BY model
), page AS (
    SELECT model, score,
        1 + count(*) OVER (ORDER BY score DESC RANGE BETWEEN UNBOUNDED PRECEDING AND 1e-9 PRECEDING) AS rank
    FROM scored
    WHERE is_kept
    QUALIFY rank <= $top OR NOT $by_score
), outscoring AS (
    SELECT model, score, 0 AS rank
    FROM scored
    WHERE NOT is_kept AND score > (SELECT min(score) FROM page) + 1e-9
)
SELECT
    (SELECT count(*) FROM passing) AS listings,
    (SELECT count(*) FROM models) AS models,
    rank,
    name,
    record_ids,
    score,
    5 * kwh * $cents_per_kwh / 100 AS five_year_cost_usd
FROM (FROM page UNION ALL FROM outscoring) JOIN models USING (model)
