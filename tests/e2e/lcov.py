"""Runs `fueldbg coverage` and reads its tracefile."""

from collections import defaultdict

from harness import fueldbg


def read_record(record):
    fields = defaultdict(list)
    for line in record.splitlines():
        kind, value = line.split(":", 1)
        fields[kind].append(value.split(","))
    lines = {int(line): int(runs) for line, runs in fields["DA"]}
    functions = {name: int(calls) for calls, name in fields["FNDA"]}
    assert all(lines[int(line)] >= functions[name] for line, name in fields["FN"])
    ways = defaultdict(list)
    for line, _, _, taken in fields["BRDA"]:
        ways[int(line)].append(0 if taken == "-" else int(taken))
    path = "/".join(fields["SF"][0][0].split("/")[-3:])
    return path, {"lines": lines, "functions": functions, "ways": dict(ways)}


def cover(folder, *arguments, **options):
    """The summary, and by file the counts of lines, of functions, and of each line's branches."""
    tracefile = folder / "lcov.info"
    summary = fueldbg("coverage", *arguments, "--lcov", tracefile, **options).stdout
    records = tracefile.read_text().split("end_of_record\n")[:-1]
    return summary, dict(map(read_record, records))
