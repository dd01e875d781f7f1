"""The HTML page as one text, from its markup, its styles and the modules of its script."""

import re
from pathlib import Path

IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)
EXPORT = re.compile(r"^export ", re.MULTILINE)


def join_modules(folder: Path, name: str, seen: set[str]) -> str:
    """A module after those that it imports, in the order in which a browser would run them.

    A page that loads nothing cannot import, so all share one scope, and no two may declare the
    same name.
    """
    if name in seen:
        return ""
    seen.add(name)
    text = (folder / name).read_text(encoding="utf-8")
    imported = "".join(join_modules(folder, other, seen) for other in IMPORT.findall(text))
    return imported + EXPORT.sub("", IMPORT.sub("", text))


def assemble(folder: Path) -> bytes:
    style = "".join(path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.css")))
    markup = (folder / "page.html").read_text(encoding="utf-8").replace("/*STYLE*/", style)
    return markup.replace("/*SCRIPT*/", join_modules(folder, "main.js", set())).encode()
