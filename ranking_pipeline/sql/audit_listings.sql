-- First half of the independent audit: types the raw cells of a product list and tells which listings
-- are one model. It shares no code with the reader or the scorer.
--   raw_listings(line, cells)   cells is a JSON object of the text in each filled cell
--   reported(header)            the headers that are reported fields
--   spelling(decimal_comma)     how the file writes 1,234; null if it does not show
CREATE TABLE cells AS
SELECT line, unnest(map_keys(filled)) AS header, unnest(map_values(filled)) AS cell
FROM (SELECT line, cells::JSON::MAP(TEXT, TEXT) AS filled FROM raw_listings);

CREATE MACRO tidy(cell) AS coalesce(regexp_replace(cell, '[\s\pZ]+', ' ', 'g'), '');

-- An id that was written as a number, such as 2,229,666 or 2229666.0, is its digits.
CREATE MACRO plain_id(id) AS CASE
    WHEN regexp_full_match(id, '(\d+|\d{1,3}(,\d{3})+|\d{1,3}([. ''’]\d{3}){2,})([.,]00?)?')
        THEN regexp_replace(id, '[.,]00?$$|\D', '', 'g')
    ELSE id
END;

CREATE TABLE meanings AS
WITH spelled AS (
    SELECT cell, translate(tidy(regexp_replace(cell, '[\s\pZ]*%$$', '')), '−－＋，．０１２３４５６７８９', '--+,.0123456789') AS text
    FROM (SELECT DISTINCT cell FROM cells)
), parsed AS (
    SELECT cell, try_cast(CASE
        WHEN regexp_full_match(text, '[+-]?[1-9]\d{0,2}[.,]\d{3}') THEN CASE contains(text, ',') = decimal_comma
            WHEN true THEN replace(text, ',', '.')
            WHEN false THEN translate(text, ',.', '')
        END
        WHEN regexp_full_match(text, '[+-]?((\d*|\d{1,3}([. ''’]\d{3})+),\d+([eE][+-]?\d+)?|\d{1,3}(\.\d{3}){2,})')
            THEN translate(text, ',. ''’', '.')
        WHEN regexp_full_match(text, '[+-]?(\d*|\d{1,3}([, ''’]\d{3})+)(\.\d*)?([eE][+-]?\d+)?')
            THEN translate(text, ', ''’', '')
    END AS DOUBLE) AS value
    FROM spelled, spelling
)
SELECT cell, CASE WHEN isfinite(value) THEN value + 0 END AS number,
    coalesce(number::TEXT, nfc_normalize(lower(cell))) AS meaning
FROM parsed;

CREATE MACRO to_12_digits(number) AS CASE WHEN isfinite(number) THEN printf('%.11e', number)::DOUBLE END;

-- The limits that come from a listing's other columns count only where those columns are filled.
CREATE MACRO is_plausible(number, low, high, at_least, at_most) AS
    number BETWEEN greatest(low, to_12_digits(at_least)) AND least(high, to_12_digits(at_most));

-- A name says the brand once, also where the model number starts with it or the brand's cell lists its lines.
CREATE MACRO words(text) AS regexp_extract_all(lower(text), '[\pL\pN]+');
CREATE MACRO listing_name(brand, number) AS CASE
    WHEN length(words(brand)[1]) > 1 AND words(number)[1] = words(brand)[1] THEN number
    WHEN length(words(brand)[1]) > 1 AND list_contains(words(brand)[2:], words(brand)[1])
        THEN trim(trim(regexp_replace(brand, '([,/]|\bor\b).*', ''), ' "“”') || ' ' || number)
    ELSE trim(brand || ' ' || number)
END;

CREATE TABLE listings (_record_id TEXT, _model HUGEINT, _name TEXT, $column_definitions);

INSERT INTO listings
WITH typed AS (
    SELECT
        plain_id(tidy($record_id)) AS record_id,
        coalesce(sum(hash(header || '=' || meaning)) FILTER (header IN (FROM reported)), 0) AS model,
        tidy($brand) AS brand,
        regexp_replace(tidy($model_number), '^(\d{4,})\.0$$', '\1') AS model_number,
        $column_values
    FROM cells JOIN meanings USING (cell)
    GROUP BY line
    HAVING regexp_matches($markets, '(?i)(^|[,;])\s*(united states|usa?)\s*([,;]|$$)')
)
SELECT record_id, model, listing_name(brand, model_number), * EXCLUDE (record_id, model) FROM typed;

DROP TABLE cells;
