CREATE VIEW snapshot_rankings AS
SELECT snapshot_id, rank, coalesce(display_name, name) AS name, score, [ranked_items.name] AS members, item_id
FROM ranked_items
WHERE NOT has_display_merges
UNION ALL BY NAME
{{merged_rankings}};
COMMENT ON VIEW snapshot_rankings IS
    'One row per item of any snapshot, published or not, as it is shown: with renames and display merges.';
