"""Tells a webhook that a run failed."""

import json
import logging
import os
from pathlib import Path

import httpx

WEBHOOK_VARIABLE = "CUDA_TRIAGE_WEBHOOK_URL"

_HEADERS = {"Content-Type": "application/json", "User-Agent": "cuda-triage"}
_TIMEOUT_SECONDS = 10
_LONGEST_MESSAGE = 1500

logger = logging.getLogger(__name__)


def notify_failure(message: str, *, run_id: str | None, data: Path) -> None:
    """Post to the webhook, if one is set. This never raises: the failure that it reports matters more."""
    url = os.environ.get(WEBHOOK_VARIABLE, "").strip()
    if not url:
        return
    if not url.lower().startswith(("http://", "https://")):
        logger.warning("%s is not an http:// or https:// address, so no notice was sent.", WEBHOOK_VARIABLE)
        return
    # These would log the address, which is a secret. An error's text can quote it too.
    for library in ("httpx", "httpcore"):
        logging.getLogger(library).setLevel(logging.WARNING)
    # Not `json=`, which cannot encode a file name that is not UTF-8.
    body = json.dumps(_notice(message[:_LONGEST_MESSAGE], run_id, data))
    try:
        with httpx.stream("POST", url, content=body, headers=_HEADERS, timeout=_TIMEOUT_SECONDS) as reply:
            reply.raise_for_status()
    except Exception as error:
        cause = f"HTTP {reply.status_code}" if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        logger.warning("The webhook in %s did not take the notice (%s).", WEBHOOK_VARIABLE, cause)


def _notice(message: str, run_id: str | None, data: Path) -> dict[str, str | None]:
    text = f"cuda-triage failed in {data.absolute()}: {message}"
    # Chat services read `text` as markup, and a message can quote the forum.
    inert = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@\u200b")
    return {"text": inert, "message": message, "run_id": run_id, "data": str(data.absolute())}
