"""Loads Parquet into DuckDB as a new generation, and publishes it."""
