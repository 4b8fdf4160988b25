CREATE VIEW all_snapshots AS
{{snapshot_tables}};
COMMENT ON VIEW all_snapshots IS 'One row per snapshot of any method, as it is stored.';

-- The windows name the topic, so that DuckDB applies a query's filter on it before them.
CREATE VIEW snapshot_status AS
WITH judged AS (
    SELECT
        * EXCLUDE (settings, evidence_files, stage_files),
        sequence = max(sequence) OVER (PARTITION BY topic, evaluation_id) AS is_current,
        -- A day's grace allows for time zones and for clocks that are slightly off.
        evaluated_at > committed_at + INTERVAL 1 DAY AS misdated,
        passed AND NOT misdated
            AND (waits_for = '' OR content_hash IN (SELECT subject FROM decisions WHERE kind = 'approve'))
            AS passed_and_approved
    FROM all_snapshots
)
SELECT
    * REPLACE (
        CASE WHEN misdated
            THEN list_append(problems, 'its date, ' || evaluated_at::DATE || ', was in the future when it was scored')
            ELSE problems
        END AS problems
    ),
    CASE
        WHEN bool_or(withdrawn AND is_current) OVER evaluation THEN 'withdrawn'
        WHEN (topic, evaluation_id) IN (SELECT (topic, evaluation_id) FROM excluded_answers WHERE model IS NULL)
            THEN 'withdrawn'
        WHEN NOT passed OR misdated THEN 'refused'
        WHEN sequence = max(sequence) FILTER (passed_and_approved) OVER evaluation
            THEN CASE WHEN snapshot_id IN (SELECT snapshot_id FROM removals) THEN 'withheld' ELSE 'published' END
        WHEN is_current THEN 'waiting'
        ELSE 'superseded'
    END AS status
FROM judged
WINDOW evaluation AS (PARTITION BY topic, evaluation_id);
COMMENT ON VIEW snapshot_status IS
    'One row per snapshot of any method: published, waiting, refused (with its problems), superseded, withdrawn (its evaluation is excluded) or withheld (it holds something that a person removed).';

CREATE VIEW published_snapshots AS
SELECT
    snapshot_id, evaluation_id, topic, language, method, label, evaluated_at, content_hash,
    row_number() OVER (PARTITION BY topic, language ORDER BY evaluated_at DESC, label DESC) - 1 AS age
FROM snapshot_status
WHERE status = 'published';
COMMENT ON VIEW published_snapshots IS
    'One row per published evaluation. Age is 0 for the newest of a topic and language, 1 for the one before.';
