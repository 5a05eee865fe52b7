"""The care of processes and servers: the private Prefect server, schedules, workers, logs and the webhook."""
