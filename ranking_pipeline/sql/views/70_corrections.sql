CREATE VIEW corrections AS
WITH log AS (
    SELECT
        *,
        list_sort([lower(subject), lower(other)]) AS about,
        lag(struct_pack(who, decided_on, why)) OVER (
            PARTITION BY topic, kind, subject, other, value ORDER BY sequence
        ) AS earlier
    FROM decision_log
)
SELECT
    old.topic, old.kind, old.subject, old.other,
    old.value AS old_value,
    new.value AS new_value,
    old.recorded_at AS corrected_at,
    coalesce(new.who, old.who) AS who,
    coalesce(new.why, old.why) AS why,
    old.earlier.who AS old_who,
    old.earlier.decided_on AS old_decided_on,
    old.earlier.why AS old_why
FROM log AS old
LEFT JOIN log AS new
    ON new.in_force AND new.sequence = old.sequence
    AND new.topic = old.topic AND new.kind = old.kind AND new.about = old.about
-- A row that was only retyped, with its names swapped or in another case, corrects nothing.
WHERE NOT old.in_force AND new.value IS DISTINCT FROM old.value
QUALIFY row_number() OVER (PARTITION BY old.sequence, old.topic, old.kind, old.about ORDER BY old.subject, new.subject) = 1
ORDER BY old.sequence DESC, old.topic, old.kind, old.subject, old.other;
COMMENT ON VIEW corrections IS
    'One row per review decision that was reversed, newest first. new_value is null if it was only taken back.';
