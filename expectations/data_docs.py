"""Great Expectations' own pages for the suites that a context has run."""

import html
import shutil
import tempfile
from pathlib import Path
from typing import Any

from great_expectations.data_context.data_context.abstract_data_context import AbstractDataContext


def write_data_docs(context: AbstractDataContext, folder: Path) -> None:
    store = context.validation_results_store
    for key in store.list_keys():
        validation: Any = store.get(key)
        for each in validation.results:
            each.result, each.exception_info = _escaped(each.result), _escaped(each.exception_info)
        store.set(key, validation)

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as aside:
        site = Path(aside).resolve() / "site"
        backend = {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(site)}
        config: Any = {"class_name": "SiteBuilder", "store_backend": backend}
        context.add_data_docs_site("quality", config)
        context.build_data_docs()
        shutil.rmtree(folder, ignore_errors=True)
        site.rename(folder)


def _escaped(found: Any) -> Any:
    """Data Docs print what was found as it is, and it may be forum text."""
    if isinstance(found, dict):
        return {key: _escaped(value) for key, value in found.items()}
    if isinstance(found, list | tuple):
        return [_escaped(value) for value in found]
    return html.escape(found) if isinstance(found, str) else found
