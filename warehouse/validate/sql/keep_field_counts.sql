-- One row per layout and field.
from field_counts
