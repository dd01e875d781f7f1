"""Reads --json output, and holds it to the schema in the manual."""

import functools
import json

import jsonschema
from harness import ROOT, fueldbg


def forbid_other_members(schema):
    """The published schema leaves room for later members. Ours must all be in it."""
    if isinstance(schema, dict) and schema.get("type") == "object":
        schema.setdefault("additionalProperties", False)
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            forbid_other_members(part)


@functools.cache
def validator():
    schema = json.loads((ROOT / "docs/results.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    forbid_other_members(schema)
    return jsonschema.Draft202012Validator(schema)


def parse_results(text):
    # As JavaScript does, which rounds what a double cannot hold.
    lines = [json.loads(line, parse_int=lambda n: int(float(n))) for line in text.splitlines()]
    for line in lines:
        validator().validate(line)
    return lines


def results(*arguments, status=0):
    """The lines of `fueldbg ARGUMENTS --json`."""
    return parse_results(fueldbg(*arguments, "--json", status=status).stdout)


def runs(lines):
    return {line["name"]: line for line in lines if "name" in line}
