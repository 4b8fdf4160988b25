CREATE VIEW all_snapshots AS
{{snapshot_tables}};
COMMENT ON VIEW all_snapshots IS 'One row per snapshot of any method, as it is stored.';

CREATE VIEW snapshot_status AS
WITH judged AS (
    SELECT
        * EXCLUDE (settings, evidence_files, stage_files),
        sequence = max(sequence) OVER (PARTITION BY evaluation_id) AS is_current,
        passed AND (waits_for = '' OR content_hash IN (SELECT subject FROM decisions WHERE kind = 'approve'))
            AS cleared
    FROM all_snapshots
)
SELECT
    * EXCLUDE (cleared),
    CASE
        WHEN bool_or(withdrawn AND is_current) OVER evaluation THEN 'withdrawn'
        WHEN NOT passed THEN 'refused'
        WHEN sequence = max(sequence) FILTER (cleared) OVER evaluation THEN 'published'
        WHEN is_current THEN 'waiting'
        ELSE 'superseded'
    END AS status
FROM judged
WINDOW evaluation AS (PARTITION BY evaluation_id);
COMMENT ON VIEW snapshot_status IS
    'One row per snapshot of any method: published, waiting, refused (with its problems), superseded or withdrawn.';

CREATE VIEW published_snapshots AS
SELECT
    snapshot_id, evaluation_id, topic, language, method, label, evaluated_at, content_hash,
    row_number() OVER (PARTITION BY topic, language ORDER BY evaluated_at DESC, label DESC) - 1 AS age
FROM snapshot_status
WHERE status = 'published';
COMMENT ON VIEW published_snapshots IS
    'One row per published evaluation. Age is 0 for the newest of a topic and language, 1 for the one before.';
