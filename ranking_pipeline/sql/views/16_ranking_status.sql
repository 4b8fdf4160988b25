CREATE VIEW taken_down AS
WITH down AS (
    FROM snapshot_status
    WHERE status IN ('withdrawn', 'withheld') AND passed_and_approved
    QUALIFY sequence = max(sequence) OVER (PARTITION BY evaluation_id)
),
causes AS (
    SELECT down.evaluation_id, 'evaluation_excluded' AS cause, why, removed_at, NULL AS correction
    FROM down
    LEFT JOIN (FROM excluded_answers WHERE model IS NULL) USING (topic, evaluation_id)
    WHERE status = 'withdrawn'
    UNION ALL
    SELECT
        down.evaluation_id, cause, why, removed_at,
        CASE WHEN newest.snapshot_id IN (SELECT snapshot_id FROM removals) THEN 'not_scored' ELSE newest.status END
    FROM down
    JOIN removals USING (snapshot_id)
    JOIN snapshot_status AS newest ON newest.evaluation_id = down.evaluation_id AND newest.is_current
    WHERE down.status = 'withheld'
)
SELECT
    topic, language, evaluation_id, label, evaluated_at, snapshot_id, cause, correction,
    CASE
        WHEN status = 'withdrawn' THEN 'An editor excluded this evaluation'
        WHEN cause = 'item_flagged' THEN 'An editor flagged an item'
        WHEN cause = 'pick_dropped' THEN 'An editor dropped a pick'
        WHEN cause = 'answer_excluded' THEN 'An editor excluded an answer'
        WHEN cause = 'answer_replaced' THEN 'An imported answer was corrected'
        ELSE 'An editor excluded an evaluation that this one rests on'
    END || CASE correction
        WHEN 'refused' THEN ', and what is left does not pass the checks.'
        WHEN 'waiting' THEN ', and the corrected ranking waits for approval.'
        WHEN 'not_scored' THEN ', and the ranking has not been scored again yet.'
        ELSE '.'
    END AS reason,
    why, removed_at
FROM down JOIN causes USING (evaluation_id)
QUALIFY row_number() OVER (PARTITION BY evaluation_id ORDER BY removed_at DESC, cause, why) = 1;
COMMENT ON VIEW taken_down IS
    'One row per evaluation that would be published but for a person''s removal, with the latest such removal. The correction is refused, waiting or not_scored; it is null if the evaluation itself is excluded.';

CREATE VIEW ranking_status AS
WITH newest AS (
    SELECT topic, language, method, snapshot_id FROM snapshot_status
    WHERE is_current
    QUALIFY row_number() OVER (PARTITION BY topic, language ORDER BY misdated, evaluated_at DESC, label DESC) = 1
),
shown AS (FROM published_snapshots WHERE age = 0),
down AS (
    SELECT taken_down.* FROM taken_down LEFT JOIN shown USING (topic, language)
    WHERE shown.label IS NULL OR (taken_down.evaluated_at, taken_down.label) > (shown.evaluated_at, shown.label)
    QUALIFY row_number() OVER (
        PARTITION BY taken_down.topic, taken_down.language ORDER BY taken_down.evaluated_at DESC, taken_down.label DESC
    ) = 1
)
SELECT
    newest.topic, newest.language, newest.method, question,
    CASE
        WHEN coalesce(retired OR NOT list_contains(languages, newest.language), true) THEN 'retired'
        WHEN down.label IS NOT NULL THEN CASE WHEN shown.label IS NULL THEN 'withdrawn' ELSE 'fallback' END
        WHEN shown.label IS NULL THEN 'unpublished'
        ELSE 'current'
    END AS state,
    CASE WHEN state <> 'retired' THEN shown.evaluation_id END AS evaluation_id,
    CASE WHEN state <> 'retired' THEN shown.snapshot_id END AS snapshot_id,
    down.evaluation_id AS taken_down_evaluation_id, down.evaluated_at AS taken_down_evaluated_at,
    cause, correction, reason, why, removed_at
FROM newest
LEFT JOIN topics USING (topic)
LEFT JOIN shown ON shown.topic = newest.topic AND shown.language = newest.language
LEFT JOIN down ON down.topic = newest.topic AND down.language = newest.language
LEFT JOIN evaluations ON evaluations.snapshot_id = newest.snapshot_id
ORDER BY newest.topic, newest.language;
COMMENT ON VIEW ranking_status IS
    'One row per topic and language that has been scored. Its state is current, fallback (a newer evaluation was taken down), withdrawn (none is left to show), unpublished (none has passed yet) or retired.';
