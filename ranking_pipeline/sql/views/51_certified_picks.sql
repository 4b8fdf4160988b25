CREATE VIEW certified_picks AS
WITH picks AS (
    SELECT
        topic, language, evaluation_id, rank, item_id, name, dataset,
        -- The scored name, which an editor's display name does not replace.
        trim(regexp_replace(upper(strip_accents(members[1])), '[^A-Z0-9]+', ' ', 'g')) AS plain_name
    FROM published_rankings JOIN (SELECT topic, dataset FROM topics) USING (topic)
    WHERE method = 'consensus' AND dataset IS NOT NULL
),
listings AS (
    FROM certified_listings QUALIFY prepared_at = max(prepared_at) OVER (PARTITION BY dataset)
),
-- Brands go first, so that few of the model patterns have to be compiled.
branded AS MATERIALIZED (
    SELECT dataset, plain_name, brand_pattern
    FROM (SELECT DISTINCT dataset, plain_name FROM picks)
    JOIN (SELECT DISTINCT dataset, brand_pattern FROM listings) USING (dataset)
    WHERE regexp_matches(plain_name, brand_pattern)
),
closest AS (
    SELECT * FROM branded JOIN listings USING (dataset, brand_pattern)
    WHERE regexp_matches(plain_name, model_pattern)
    QUALIFY fixed_characters = max(fixed_characters) OVER (PARTITION BY dataset, plain_name)
),
-- Of listings that fit equally well, the figures are those of the one that uses most.
matches AS (
    SELECT *, list_sort(list(record_id) OVER (PARTITION BY dataset, plain_name)) AS record_ids
    FROM closest
    QUALIFY row_number() OVER (
        PARTITION BY dataset, plain_name ORDER BY kwh_per_year DESC, efficiency_percentile, record_id
    ) = 1
)
SELECT
    topic, language, evaluation_id, rank, item_id, name, dataset, record_id IS NOT NULL AS found,
    brand, model_number, record_ids, kwh_per_year, five_year_cost_usd, efficiency_percentile, peer_group,
    retrieved_on, price_month
FROM picks LEFT JOIN matches USING (dataset, plain_name)
ORDER BY topic, language, rank, lower(name), name;
COMMENT ON VIEW certified_picks IS
    'One row per published pick of a consensus topic that names a dataset, with its certified figures if it is found there. Not found is no flag.';
