CREATE VIEW paid_calls AS
SELECT
    coalesce(renamed.topic, split_part(evaluation_id, '__', 1)) AS topic,
    split_part(evaluation_id, '__', 2) AS language, evaluation_id,
    purpose, model, answered_at AS called_at, problem <> '' AS failed, prompt_tokens, completion_tokens, cost_usd
FROM ({{paid_calls}})
LEFT JOIN former_topic_ids AS renamed ON former_id = split_part(evaluation_id, '__', 1);
COMMENT ON VIEW paid_calls IS
    'One row per attempt at a call that can cost money. cost_usd is null if not known; research has no topic.';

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
