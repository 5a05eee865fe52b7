"""Valid records to merged topics, to rows, to Parquet."""
