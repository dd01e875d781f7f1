"""The package's account of the libraries that are copied into its programs."""

import subprocess
from pathlib import Path

from SCons.Script import Environment, Split

from . import toolchain

# By Debian's source package. The whole terms are those of each one's copyright file.
LICENCES = {
    "gcc": "GPL-3.0-or-later with the GCC Runtime Library Exception",
    "glib2.0": "LGPL-2.1-or-later",
    "glibc": "LGPL-2.1-or-later",
    "gmp": "LGPL-3.0-or-later or GPL-2.0-or-later",
    "libsecp256k1": "MIT",
    "libsodium": "ISC",
    "nanopb": "Zlib",
    "nettle": "LGPL-3.0-or-later or GPL-2.0-or-later",
    "pcre2": "BSD-3-Clause",
    "sysprof": "BSD-2-Clause-Patent",
    "yajl": "ISC",
}
INTRODUCTION = """\
This file is about the libraries that are linked statically into fueldbg and fuel-sim, and says
nothing of the terms of fueldbg's own code. The libraries that the package depends on have their
own copyright files.

`apt-get source NAME=VERSION` gives the source of each. To link the programs with a changed library,
install that and run `scons` in fueldbg's source. The texts of the GNU licences are in
/usr/share/common-licenses.
"""


def ask(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True).strip()


class Linked:
    """Each source package, with its version and one of the packages made from it."""

    def __init__(self, env: Environment) -> None:
        self.sources: dict[str, tuple[str, str]] = {}
        for name in ["c", "gcc", *toolchain.static_libraries()]:
            archive = Path(ask(*Split(env["CC"]), f"-print-file-name=lib{name}.a")).resolve()
            package = ask("dpkg-query", "--search", archive).partition(": ")[0]
            fields = "${source:Package} ${source:Version} ${Package}"
            source, version, binary = ask("dpkg-query", "-Wf", fields, package).split()
            self.sources[source] = (version, binary)

    def built_using(self) -> str:
        """The field that keeps those sources in an archive: Debian Policy, 7.8."""
        return ", ".join(f"{name} (= {both[0]})" for name, both in sorted(self.sources.items()))

    def copyright(self) -> bytes:
        """Debian Policy, 12.5."""
        summary, texts = "", b""
        for name, (version, binary) in sorted(self.sources.items()):
            licence = LICENCES.get(name.partition("-")[0], "see below")
            summary += f"    {name} {version}: {licence}\n"
            texts += f"\n{'=' * 79}\n{name} {version}\n{'=' * 79}\n\n".encode()
            texts += Path("/usr/share/doc", binary, "copyright").read_bytes()
        return f"{INTRODUCTION}\n{summary}".encode() + texts
