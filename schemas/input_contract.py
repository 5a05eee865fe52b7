"""Prints the input contract as JSON Schema: `python -m cuda_triage.schemas.input_contract`."""

import json

import msgspec

from cuda_triage.schemas import discourse

_RECORDS = (
    discourse.Topic,
    discourse.PostPage,
    discourse.Post,
    discourse.Listing,
    discourse.TopicSummary,
    discourse.CategoryPage,
    discourse.Category,
)
_STAND_INS = (
    ("Post", "cooked", "raw", {"type": ["string", "null"]}),
    ("Topic", "post_stream", "posts", {"type": "array", "items": {"$ref": "#/$defs/Post"}}),
)


def input_contract() -> str:
    references, definitions = msgspec.json.schema_components(_RECORDS)
    for name, field, stand_in, schema in _STAND_INS:
        definitions[name]["required"].remove(field)
        definitions[name]["properties"][stand_in] = schema
        definitions[name]["anyOf"] = [{"required": [field]}, {"required": [stand_in]}]
    contract = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A record that cuda-triage reads",
        "description": "Its keys decide which of these a record is; it must then satisfy that one.",
        "anyOf": references,
        "$defs": definitions,
    }
    return json.dumps(contract, indent=2) + "\n"


if __name__ == "__main__":
    print(input_contract(), end="")
