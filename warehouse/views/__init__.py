"""The SQL views and macros, one file each."""

from cuda_triage.warehouse.build import Build
from cuda_triage.warehouse.database import connect_for_loading
from cuda_triage.warehouse.views.definitions import create_views
from cuda_triage.warehouse.views.own import create_own_views

__all__ = ["add_views", "create_views"]


def add_views(build: Build) -> None:
    """On a connection of its own, so that no view can come to depend on the load's temporary ones."""
    with connect_for_loading(build.database, build.work) as connection:
        connection.begin()
        create_views(connection)
        connection.commit()
        if build.rules_folder:
            create_own_views(connection, build.rules_folder)
