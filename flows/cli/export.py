"""`cuda-triage export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from cuda_triage.flows.cli.options import DEFAULT_DATA, Data, RawCells
from cuda_triage.flows.cli.terminal import console, say
from cuda_triage.schemas.faults import UsageError
from cuda_triage.warehouse.store import Store


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    data: Data = DEFAULT_DATA,
    anonymize: Annotated[
        bool, typer.Option("--anonymize", help="Replace user names, mentions, email addresses and home folders.")
    ] = False,
    file_format: Annotated[
        Literal["parquet", "csv", "duckdb"],
        typer.Option("--format", help="A file per table, or one DuckDB file that has the views too."),
    ] = "parquet",
    raw_cells: RawCells = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier export in DIR.")] = False,
) -> None:
    """Write the tables for sharing, with a manifest of their inputs and rules."""
    from cuda_triage.warehouse.answers.export.write import export_tables

    if raw_cells and file_format != "csv":
        raise UsageError("--raw-cells applies only to --format csv.")
    Store(data).refuse_as_output(folder)
    if anonymize:
        console(stderr=True).print("Reading every post for names. A whole forum takes a few minutes.")
    manifest = export_tables(
        Store(data).warehouse,
        folder,
        file_format=file_format,
        anonymize=anonymize,
        raw_cells=raw_cells,
        overwrite=overwrite,
    )
    tables, out = manifest["tables"], console()
    counts = f"{tables['topics']['rows']:,} topics, {tables['posts']['rows']:,} posts"
    say(f"Exported {len(tables)} tables ({counts}) and manifest.json to {folder}")
    out.print(manifest["notice"], style="yellow" if manifest["is_sample"] else None)
    if anonymize:
        out.print(
            f"\n{manifest['anonymization']['people']:,} people have pseudonyms. What can still identify a person:"
        )
        for risk in manifest["anonymization"]["can_still_identify"]:
            out.print(f"  - {risk}")
    else:
        out.print("It names the people who posted, and the paths of your inputs. --anonymize replaces both.")
