"""A line feed in a name from someone else's object starts no line in the console."""

import re

import pytest
from dap_client import Editor, Refused
from harness import commands, fueldbg

# The compiler takes no such names, so they go into the finished object, at the same length.
RENAMED = {b"scale": b"sca\n@", b"product": b"produ\n@", b"Discount": b"Discou\n@"}
RENAMED |= {b"taxable": b"taxab\n@", b"money.sw": b"mon\n@.sw", b"Invoice": b"Invo\\n@"}
LOOKS = ["backtrace full", "info frame", "info locals", "info breakpoints", "info functions"]
LOOKS += ["info sources", "disassemble", "break scal", "list mon@.sw:1", "print produ"]
LOOKS += ["up 4", "print line", "ptype line", "whatis line.discount", "print line.discount.nothing"]


@pytest.fixture(scope="module")
def forged(debug_object, tmp_path_factory):
    data = debug_object("orders").read_bytes()
    for old, new in RENAMED.items():
        data = re.sub(rb"(?<=[\0\"/ :])%s(?=[\0\"])" % old, lambda _, new=new: new, data)
    path = tmp_path_factory.mktemp("forged") / "orders.debug"
    path.write_bytes(data)
    return path


def check(output):
    assert "\n@" not in output
    for name in ("sca", "produ", "Discou", "taxab", "mon", "Invo"):
        assert f"{name}\\n@" in output, name


def test_in_the_terminal(forged):
    lines = ["break share", "continue", "step", "next", *LOOKS, "delete"]
    done = fueldbg("run", forged, *commands(*lines), status=1)
    check(done.stdout + done.stderr)


def test_in_an_editor(forged):
    with Editor() as editor:
        editor.launch(forged)
        editor.request("setFunctionBreakpoints", breakpoints=[{"name": "share"}])
        editor.move("configurationDone")
        editor.move("stepIn")
        editor.move("next")
        answers = []
        for line in LOOKS:
            try:
                answers.append(editor.type(line))
            except Refused as refusal:
                answers.append(str(refusal))
        editor.request("setFunctionBreakpoints", breakpoints=[])
        editor.move("continue")
        answers.append(editor.output())
        check("\n".join(answers))
