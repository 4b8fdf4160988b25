CREATE VIEW paid_calls AS
SELECT topic, language, evaluation_id, purpose, model, called_at, failed, prompt_tokens, completion_tokens, cost_usd
FROM (
    SELECT
        evaluation_id, 'panel' AS purpose, model, answered_at AS called_at, problem <> '' AS failed,
        prompt_tokens, completion_tokens, cost_usd
    FROM replies WHERE request IS NOT NULL
    UNION ALL
    SELECT evaluation_id, 'normaliser', model, answered_at, problem <> '', prompt_tokens, completion_tokens, cost_usd
    FROM normaliser_replies
    UNION ALL
    SELECT evaluation_id, 'places', 'Google Places', looked_up_at, problem <> '', NULL, NULL, cost_usd
    FROM place_lookups
)
LEFT JOIN (SELECT evaluation_id, topic, language FROM openings) USING (evaluation_id);
COMMENT ON VIEW paid_calls IS
    'One row per attempt at a call that can cost money, published or not. cost_usd is null if it is not known.';

CREATE VIEW cost_by_topic_and_model AS
SELECT
    date_trunc('month', called_at)::DATE AS month, topic, model, purpose,
    count(*) AS calls,
    count(*) FILTER (failed) AS failed_calls,
    count(*) FILTER (cost_usd IS NULL) AS calls_of_unknown_cost,
    sum(prompt_tokens)::BIGINT AS prompt_tokens,
    sum(completion_tokens)::BIGINT AS completion_tokens,
    coalesce(sum(cost_usd::DECIMAL(28, 12)), 0)::DOUBLE AS cost_usd
FROM paid_calls
GROUP BY ALL
ORDER BY month DESC, cost_usd DESC, topic, model, purpose;
COMMENT ON VIEW cost_by_topic_and_model IS 'One row per UTC month, topic, model and purpose, with what its calls cost.';
