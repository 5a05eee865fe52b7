-- Whether a signature narrows its error down. Those told in words, and those that many different faults end in, do not.
create macro is_specific(signature) as not regexp_matches(
    signature,
    '(?i)author''s words|out of (gpu )?memory|OOM|allocat|assert triggered|illegal memory access|memory access fault'
    || '|unknown error|unspecified|invalid argument|same device|unhandled|error building|could not be loaded'
    || '|is_available|no (GPU|CUDA-capable)|abort|EXECUTION_FAILED|INTERNAL_ERROR|NOT_INITIALIZED|^\w+ error$'
);
