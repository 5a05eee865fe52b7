"""Bytes to typed records, or to quarantine: what each record is, whether it is valid, and when it was seen."""
