CREATE VIEW methods AS
{{method_traits}};
COMMENT ON VIEW methods IS 'One row per ranking method, with its traits. A trait that does not apply is null.';

CREATE VIEW topics AS
SELECT * EXCLUDE (sequence, recorded_at)
FROM topic_log
QUALIFY sequence = max(sequence) OVER (PARTITION BY topic);
COMMENT ON VIEW topics IS 'One row per topic, as it stands now.';

CREATE VIEW former_topic_ids AS
SELECT former_id, arg_max(new_id, sequence) AS topic, arg_max(ids[1], sequence) AS first_id
FROM (SELECT unnest(ids) AS former_id, * FROM topic_renames)
GROUP BY former_id
HAVING topic <> former_id;
COMMENT ON VIEW former_topic_ids IS 'One row per id that a renamed topic no longer has, with its present id.';

CREATE VIEW decisions AS
SELECT * EXCLUDE (in_force, sequence)
FROM decision_log
QUALIFY in_force AND sequence = max(sequence) OVER (PARTITION BY topic, kind, subject, other, value);
COMMENT ON VIEW decisions IS 'One row per review decision that is in force.';

CREATE VIEW excluded_answers AS
SELECT
    topic, subject AS evaluation_id, nullif(other, '') AS model, nullif(value, '') AS sample,
    who, why, recorded_at AS removed_at
FROM decisions
WHERE kind = 'exclude';
COMMENT ON VIEW excluded_answers IS
    'One row per exclusion in force. With no sample it covers all of the model''s answers, and with no model the whole evaluation.';
