"""The tutorial's commands print what it says they do."""

import re

from debugger import batch
from harness import ROOT, fueldbg

PROMPT = "(fueldbg) "
BLOCKS = re.findall(r"```console\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(), re.S)
VERDICTS, SESSION, PROFILE = (
    (command.split(), output)
    for command, output in re.findall(r"\$ fueldbg (.*)\n([^$]*)", "".join(BLOCKS))
)


def test_the_verdicts(sway):
    arguments, shown = VERDICTS
    output = fueldbg(*arguments, cwd=sway / "vault", status=101).stdout
    assert re.findall(r"^(?:test|To step) .*", output, re.M) == shown.splitlines()


def test_the_session(sway):
    arguments, shown = SESSION
    typed = [line.removeprefix(PROMPT) for line in shown.splitlines() if line.startswith(PROMPT)]
    script = [line for command in [*typed, "quit"] for line in (f"echo {PROMPT}{command}", command)]
    output = batch(*arguments, sway / "vault", run=script, status=101)
    assert output.expandtabs().partition(f"{PROMPT}quit")[0] == shown


def test_the_profile(sway):
    arguments, shown = PROFILE
    assert fueldbg(*arguments, cwd=sway / "vault").stdout == shown
