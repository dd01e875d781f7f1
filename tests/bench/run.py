"""Runs every benchmark, or the areas named, and prints a Markdown table for each."""

import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "e2e"))


def figure(value, unit):
    if value is None:
        return ""
    if unit == "s" and value < 1:
        return f"{value * 1000:.3g} ms"
    return f"{value:,.0f} {unit}" if value >= 1000 else f"{value:.3g} {unit}"


def main():
    every = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    for area in sys.argv[1:] or every:
        print(f"\n### {area}\n\n| Job | Input | fueldbg | Peer | Its cost | Ratio | Goal |")
        print("|---|---|--:|---|--:|--:|--:|")
        for row in importlib.import_module(f"bench_{area}").measure():
            ratio = f"{row.theirs / row.ours:,.2f}x" if row.theirs and row.ours else ""
            ours, theirs = figure(row.ours, row.unit), figure(row.theirs, row.unit)
            cells = [row.job, row.input, ours, row.peer, theirs, ratio, row.target]
            print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
