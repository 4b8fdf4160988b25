CREATE VIEW snapshot_rankings AS
WITH items AS (
    SELECT snapshot_id, item_id, name, score, rank, position_points FROM every_revision.scores WHERE published
    UNION ALL
    SELECT snapshot_id, item_id, name, score, rank, NULL FROM every_revision.measured_scores
),
shown AS (
    SELECT
        items.*, topic, display_name,
        CASE WHEN method = 'brand_index' THEN coalesce(shown_as, item_id) ELSE item_id END AS row_id,
        method = 'brand_index' AND topic IN (SELECT topic FROM display_items WHERE shown_as <> item_id) AS merging
    FROM items
    JOIN (
        SELECT snapshot_id, topic, method FROM snapshots
        UNION ALL
        SELECT snapshot_id, topic, method FROM measured_snapshots
    ) USING (snapshot_id)
    LEFT JOIN display_items USING (topic, item_id)
),
-- A merged row counts each model once, at its best rank among the members. Decimals keep ties exact.
merged_points AS (
    SELECT snapshot_id, row_id, sum(points) AS points
    FROM (
        SELECT snapshot_id, row_id, max(picks.position_points)::DECIMAL(18, 9) AS points
        FROM shown JOIN every_revision.picks USING (snapshot_id, name)
        WHERE merging
        GROUP BY snapshot_id, row_id, model
    )
    GROUP BY ALL
),
merged_rows AS (
    SELECT
        snapshot_id, row_id,
        coalesce(arg_min(display_name, (rank, name)), arg_min(name, (rank, name))) AS row_name,
        list(name ORDER BY rank, name) AS members,
        arg_min(score, (rank, name)) AS best_score,
        arg_min(position_points, (rank, name)) AS best_points
    FROM shown
    WHERE merging
    GROUP BY snapshot_id, row_id
)
SELECT snapshot_id, rank, coalesce(display_name, name) AS name, score, [shown.name] AS members, row_id AS item_id
FROM shown
WHERE NOT merging
UNION ALL
SELECT
    snapshot_id,
    rank() OVER (PARTITION BY snapshot_id ORDER BY points DESC),
    row_name,
    CASE WHEN len(members) = 1 THEN best_score ELSE least(points * best_score / best_points, 100) END,
    members,
    row_id
FROM merged_rows JOIN merged_points USING (snapshot_id, row_id);
COMMENT ON VIEW snapshot_rankings IS
    'One row per item of any snapshot, published or not, as it is shown: with renames and display merges.';
