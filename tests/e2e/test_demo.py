"""The README's first command."""

import re

from harness import ROOT, run


def test_the_demo_stops_in_inlined_code_and_runs_on():
    output = run(ROOT / "examples/demo").stdout
    assert re.findall(r"^#\d+ +(\w+) .*at src/(\w+\.sw:\d+)", output, re.M) == [
        ("scale", "money.sw:13"),
        ("share", "money.sw:19"),
        ("saving", "pricing.sw:47"),
        ("net_price", "pricing.sw:57"),
        ("price_order", "pricing.sw:91"),
        ("main", "main.sw:31"),
    ]
    assert output.endswith("returned 17366.\n")
