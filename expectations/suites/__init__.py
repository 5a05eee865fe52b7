"""The suites. Each judges the table of its name, or the rows of <name>.sql where that file adds columns to it.

GX's type hints reject its own documented usage, and `Column(...) == True` builds a condition: hence the pragmas.
"""

# mypy: disable-error-code="attr-defined, name-defined"
import great_expectations as gx
import great_expectations.expectations as gxe

from cuda_triage.expectations.suites import forum, labels, operations
from cuda_triage.schemas.table import Table
from cuda_triage.schemas.tables import TABLES

_NULLS = "Queries rely on the columns that the schema declares never NULL; a NULL drops out of counts."


def load_suites() -> list[gx.ExpectationSuite]:
    """Every suite that the three modules define, after what its table's schema already declares."""
    defined = [value for module in (operations, forum, labels) for value in vars(module).values()]
    own = {suite.name: suite.expectations for suite in defined if isinstance(suite, gx.ExpectationSuite)}
    declared = {name: _from_schema(table) for name, table in TABLES.items()}
    names = dict.fromkeys(["warehouse", "parquet", *declared, *own])
    return [gx.ExpectationSuite(name, [*declared.get(name, []), *own.get(name, [])]) for name in names]


def _from_schema(table: Table) -> list[gxe.Expectation]:
    why = f"Two rows with one ({', '.join(table.key)}) would be counted twice."
    unique = {"id": "key_is_unique", "failure": f"Rows of {table.name} that share their key"}
    required = {"id": "required_columns_are_set", "failure": f"Rows of {table.name} with NULL in a required column"}
    return [
        gxe.ExpectCompoundColumnsToBeUnique(column_list=table.key, description=why, meta=unique)
        if len(table.key) > 1
        else gxe.ExpectColumnValuesToBeUnique(column=table.key[0], description=why, meta=unique),
        # SQL names a row's first required column that is NULL. An ExpectColumnValuesToNotBeNull for each of them
        # would add over a second to every run, however small, and bring the text of every post into pandas.
        gxe.ExpectColumnValuesToBeNull(column="null_column", description=_NULLS, meta=required),
    ]
