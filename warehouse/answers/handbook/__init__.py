"""The forum as a reference: static pages that need no network."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Literal

from markdown_it import MarkdownIt
from markupsafe import Markup

from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.answers import pages, quoting
from cuda_triage.warehouse.answers.handbook import markdown
from cuda_triage.warehouse.answers.handbook.entries import read_contents
from cuda_triage.warehouse.answers.handbook.search import search_record
from cuda_triage.warehouse.answers.scope import Scope, narrow
from cuda_triage.warehouse.forums import forums_of
from cuda_triage.warehouse.published import SAMPLE_NOTICE, Databases, open_warehouse, snapshot
from cuda_triage.warehouse.triage.patterns.rule_files import RuleFiles
from cuda_triage.warehouse.triage.remedies.hazards import Hazards

__all__ = ["write_handbook"]

_TEMPLATES = Path(__file__).with_name("templates")
_CONTENTS = ".handbook.json"


def write_handbook(
    database: Databases,
    folder: Path,
    form: Literal["html", "markdown"],
    scope: Scope,
    least_topics: int,
    user_rules: Path | None = None,
) -> Path:
    """Replaces an earlier handbook there, and leaves every other file alone. Returns the index."""
    with open_warehouse(database) as connection:
        built, forums = snapshot(connection), forums_of(connection)
        narrow(connection, scope)
        contents = read_contents(connection, least_topics, user_rules)
    suffix = "html" if form == "html" else "md"
    templates = pages.environment(_TEMPLATES, forums=forums).overlay(autoescape=form == "html")
    render = MarkdownIt("js-default").render  # It leaves HTML as text.
    templates.filters.update(nameless=quoting.without_names, rendered=lambda text: Markup(render(text)))
    templates.globals.update(
        snapshot=built,
        scope=scope,
        sample_notice=SAMPLE_NOTICE,
        md=markdown,
        quoting=quoting,
        hazard_of=Hazards(RuleFiles(user_rules)).of,
    )
    index, page = (templates.get_template(f"{name}.{suffix}") for name in ("index", "entry"))
    searched = list(map(search_record, contents.entries))
    texts = {f"index.{suffix}": index.render(contents=contents, searched=searched, **_script("search", "copy"))}
    copying = _script("copy")
    for entry in contents.entries:
        texts[f"{entry.name}.{suffix}"] = page.render(entry=entry, **copying)
    _replace(folder, texts)
    return folder / f"index.{suffix}"


def _script(*names: str) -> dict[str, str]:
    script = "".join((_TEMPLATES / f"{name}.js").read_text("utf-8") for name in names)
    return {"script": script, "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}


def _replace(folder: Path, texts: dict[str, str]) -> None:
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. The handbook needs a folder.")
    try:
        earlier = {Path(name).name for name in json.loads((folder / _CONTENTS).read_bytes())}
    except (OSError, ValueError, TypeError):
        earlier = set()
    for name in sorted(texts.keys() - earlier):
        if (folder / name).exists():
            raise UsageError(
                f"{folder / name} is no part of an earlier handbook. Move it, or choose another folder."
            )
    pages.write_page(folder / _CONTENTS, json.dumps(sorted(earlier | texts.keys())))
    for name, text in texts.items():
        pages.write_page(folder / name, text)
    for name in earlier - texts.keys():
        (folder / name).unlink(missing_ok=True)
    pages.write_page(folder / _CONTENTS, json.dumps(sorted(texts)))
