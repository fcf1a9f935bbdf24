"""Finds the userbench program."""

import importlib.metadata
import os
import shutil
from pathlib import Path

from ._errors import ServerError

_NAME = "userbench.exe" if os.name == "nt" else "userbench"
_SITE = Path(__file__).parents[1]


def find(binary: str | None) -> str:
    for source, name in (("binary", binary), ("USERBENCH_BINARY", os.environ.get("USERBENCH_BINARY"))):
        if name:
            if found := shutil.which(os.path.expanduser(name)):
                return found
            raise ServerError(f"{source} is {name}, which is not a program; give the path of the userbench program")
    if found := _installed() or shutil.which("userbench"):
        return found
    raise ServerError(
        "userbench is not on PATH; run `go install .` in its clone, or install this package without -e, "
        "or give the program's path in the config's binary or in USERBENCH_BINARY"
    )


def _installed() -> str | None:
    """The program that came in the same wheel as this file. An editable install has none."""
    for distribution in importlib.metadata.distributions(name="userbench", path=[str(_SITE)]):
        recorded = [Path(file.locate()) for file in distribution.files or [] if file.name == _NAME]
        # `pip install --target` moves the program to bin/ after it has recorded another place.
        for path in (_SITE / "bin" / _NAME, *recorded):
            if path.is_file():
                return str(path.resolve())
    return None
