"""`fueldbg coverage`, against counts worked out from the examples' sources."""

from collections import defaultdict

from harness import fueldbg, run


def cover(tmp_path, *arguments):
    """The summary, and for each file the lcov records by kind."""
    summary = fueldbg("coverage", *arguments, "--lcov", tmp_path / "lcov.info").stdout
    files = {}
    for record in (tmp_path / "lcov.info").read_text().split("end_of_record\n")[:-1]:
        fields = defaultdict(list)
        for line in record.splitlines():
            kind, value = line.split(":", 1)
            fields[kind].append(value.split(","))
        assert {line for line, _ in fields["FN"]} <= {line for line, _ in fields["DA"]}
        files["/".join(fields["SF"][0][0].split("/")[-3:])] = {
            "lines": {int(line): int(runs) for line, runs in fields["DA"]},
            "functions": {name: int(calls) for calls, name in fields["FNDA"]},
            "branches": [(int(line), taken) for line, _, _, taken in fields["BRDA"]],
        }
    return summary, files


def ways(file, line):
    return sorted(taken for at, taken in file["branches"] if at == line)


def test_counts_are_summed_over_inlined_copies(debug_object, tmp_path):
    # The order has four lines, of which three are taxable; two of those have a bundle or a rate.
    summary, files = cover(tmp_path, debug_object("orders"), "--main")
    pricing, money = files["orders/src/pricing.sw"], files["orders/src/money.sw"]
    assert [pricing["lines"][line] for line in (88, 91, 92, 54, 40, 80)] == [1, 4, 4, 7, 2, 0]
    assert pricing["functions"]["net_price"] == 7
    assert money["functions"]["cost_of"] == money["lines"][8] == 7 + 2 + 2
    assert ways(pricing, 62) == ["1", "3"]
    assert ways(pricing, 79) == ["0", "1"]
    assert not {1, 6, 52, 85} & set(pricing["lines"])
    assert "src/pricing.sw  not run: 80\n" in summary


def test_a_contract_and_its_tests_are_merged(sway, tmp_path):
    _, files = cover(tmp_path, sway / "vault")
    assert list(files) == ["vault/src/main.sw"]
    vault = files["vault/src/main.sw"]
    calls = {
        "deposit": 6,
        "withdraw": 2,
        "set_frozen": 2,
        "totals": 1,
        "deposits_then_withdraws": 1,
    }
    assert {name: vault["functions"][name] for name in calls} == calls
    assert [vault["lines"][line] for line in (64, 84, 141)] == [1, 1, 1]


def test_genhtml_takes_the_tracefile(sway, tmp_path):
    summary, files = cover(tmp_path, sway / "router")
    assert files["vault/src/main.sw"]["functions"]["set_frozen"] == 0
    done = run("genhtml", "--branch-coverage", "lcov.info", "-o", "html", cwd=tmp_path)
    assert "WARNING" not in done.stderr
    fractions = [word for word in summary.splitlines()[-1].split() if "/" in word]
    for fraction, kind in zip(fractions, ["lines", "functions", "branches"], strict=True):
        assert f"({fraction.replace('/', ' of ')} {kind})" in done.stdout


def test_library_depth_adds_the_standard_library(debug_object, tmp_path):
    _, files = cover(tmp_path, debug_object("orders"), "--main", "--library")
    assert files["lean-std/src/vec.sw"]["functions"]["Vec<T>::push"] == 4
