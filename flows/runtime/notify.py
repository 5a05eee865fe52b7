"""Tells a webhook that a run failed or, if it asks for that, what a run changed."""

import json
import logging
import os
from pathlib import Path

import httpx
import msgspec

from cuda_triage.warehouse.answers.digest import Digest

WEBHOOK_VARIABLE = "CUDA_TRIAGE_WEBHOOK_URL"
DIGEST_VARIABLE = "CUDA_TRIAGE_WEBHOOK_DIGEST"

_HEADERS = {"Content-Type": "application/json", "User-Agent": "cuda-triage"}
_TIMEOUT_SECONDS = 10
_LONGEST_MESSAGE = 1500

logger = logging.getLogger(__name__)


def notify_failure(message: str, *, run_id: str | None, data: Path) -> None:
    message = message[:_LONGEST_MESSAGE]
    _post(
        f"cuda-triage failed in {data.absolute()}: {message}",
        message=message,
        run_id=run_id,
        data=str(data.absolute()),
    )


def notify_digest(digest: Digest, data: Path) -> None:
    if os.environ.get(DIGEST_VARIABLE, "").strip().lower() in ("1", "true", "yes", "on"):
        message = "\n".join(digest.lines())
        fields = {"run_id": digest.run_id, "data": str(data.absolute()), "digest": msgspec.to_builtins(digest)}
        _post(f"cuda-triage published in {data.absolute()}.\n{message}", message=message, **fields)


def _post(text: str, **fields: object) -> None:
    """Post to the webhook, if one is set. This never raises: the run that it tells of matters more."""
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
    body = json.dumps({"text": _inert(text), **fields})
    try:
        with httpx.stream("POST", url, content=body, headers=_HEADERS, timeout=_TIMEOUT_SECONDS) as reply:
            reply.raise_for_status()
    except Exception as error:
        cause = f"HTTP {reply.status_code}" if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        logger.warning("The webhook in %s did not take the notice (%s).", WEBHOOK_VARIABLE, cause)


def _inert(text: str) -> str:
    """Chat services read `text` as markup, and a message can quote the forum."""
    escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return escaped.replace("@", "@\u200b").replace("](", "]\u200b(")
