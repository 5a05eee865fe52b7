"""Tells a webhook that a run failed."""

import json
import logging
import os
import urllib.error
import urllib.request
from pathlib import Path

WEBHOOK_VARIABLE = "CUDA_TRIAGE_WEBHOOK_URL"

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
    try:
        _post(url, _notice(message[:_LONGEST_MESSAGE], run_id, data))
    except Exception as error:
        # An error's text can hold the address, which is a secret.
        cause = f"HTTP {error.code}" if isinstance(error, urllib.error.HTTPError) else type(error).__name__
        logger.warning("The webhook in %s did not take the notice (%s).", WEBHOOK_VARIABLE, cause)


def _notice(message: str, run_id: str | None, data: Path) -> dict[str, str | None]:
    text = f"cuda-triage failed in {data.absolute()}: {message}"
    # Chat services read `text` as markup, and a message can quote the forum.
    inert = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace("@", "@\u200b")
    return {"text": inert, "message": message, "run_id": run_id, "data": str(data.absolute())}


def _post(url: str, notice: dict[str, str | None]) -> None:
    # httpx would log the address. This opener also follows no redirect, which would drop the body.
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.HTTPDefaultErrorHandler(),
    ):
        opener.add_handler(handler)
    headers = {"Content-Type": "application/json", "User-Agent": "cuda-triage"}
    opener.open(urllib.request.Request(url, json.dumps(notice).encode(), headers), timeout=_TIMEOUT_SECONDS).close()
