-- A regular expression that matches any whole word of a query, in any case, without the commonest English words.
-- Only letters, digits, underscores and a version's dots are kept, so no query can inject syntax.
create macro search_pattern(query) as
    '(?i)' || regexp_replace(
        nullif(array_to_string(regexp_extract_all(
            regexp_replace(
                lower(query),
                '\b(an?|and|are|can|do|does|for|how|i|in|is|it|my|of|on|so|the|to|what|when|why|with)\b', ' ', 'g'
            ),
            '[\pL\pN_]+(?:\.\pN+)*'
        ), '|'), '').replace('.', '[.]'),
        '\b', '\\b', 'g'
    );
