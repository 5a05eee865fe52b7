"""Reads one record: what it is, whether it is valid, and when it was seen."""
