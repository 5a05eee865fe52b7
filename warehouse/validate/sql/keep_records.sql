-- One row per archived record.
from records
