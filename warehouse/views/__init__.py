"""The SQL views and macros, one file each."""

from pathlib import Path

from cuda_triage.warehouse.database import connect_for_loading
from cuda_triage.warehouse.views.definitions import create_views
from cuda_triage.warehouse.views.own import create_own_views

__all__ = ["add_views", "create_views"]


def add_views(database: Path, rules_folder: Path | None) -> None:
    """On a connection of its own, so that no view can come to depend on the load's temporary ones."""
    with connect_for_loading(database) as connection:
        connection.begin()
        create_views(connection)
        connection.commit()
        if rules_folder:
            create_own_views(connection, rules_folder)
