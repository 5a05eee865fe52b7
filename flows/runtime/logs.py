"""Sends our own log lines, and no library's, to standard error."""

import logging
import sys


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Most commands log nothing, and rich is slow to import.
        from cuda_triage.flows.cli.terminal import printable

        label = "Warning: " if record.levelno == logging.WARNING else ""
        # sys.stderr is looked up each time, since the progress bar replaces it to keep lines above itself.
        print(label + printable(record.getMessage()), file=sys.stderr, flush=True)


def log_to_standard_error() -> None:
    logger = logging.getLogger("cuda_triage")
    logger.handlers = [_StandardError()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
