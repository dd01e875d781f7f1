"""The sections of a debug object, found and changed."""

import re
import struct

from harness import run


def sections(path):
    """The offset and size of each section, by name."""
    found = re.findall(r"\] (\.\S+) +\S+ +\w+ (\w+) (\w+)", run("readelf", "-SW", path).stdout)
    return {name: (int(offset, 16), int(size, 16)) for name, offset, size in found}


def changed_copy(path, to, without=(), **contents):
    """Copies an object without some sections, and with new contents for `.debug_NAME`."""
    data, found = bytearray(path.read_bytes()), sections(path)
    for name in without:
        data[data.index(name.encode() + b"\0", found[".shstrtab"][0])] = ord("_")
    for name, content in contents.items():
        at = data.index(struct.pack("<QQ", *found[f".debug_{name}"]), found[".shstrtab"][0])
        struct.pack_into("<QQ", data, at, len(data), len(content))
        data += content
    to.write_bytes(data + bytes(8))  # libdwarf refuses a section that ends the file
    return to
