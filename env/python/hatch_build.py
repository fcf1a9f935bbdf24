"""Compiles the userbench program into the wheel, for this machine or for USERBENCH_TARGET, such as darwin/arm64."""

import os
import platform
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

ROOT = Path(__file__).resolve().parents[2]

# A static program needs no C library, so one Linux wheel is true for both glibc and musl.
TAGS = {
    "linux/amd64": "manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_{macos}_x86_64",
    "darwin/arm64": "macosx_{macos}_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}
ARCHITECTURES = {"x86_64": "amd64", "amd64": "amd64", "aarch64": "arm64", "arm64": "arm64"}
# These override the builder's own settings, which could make the tag untrue.
PORTABLE = {"CGO_ENABLED": "0", "GOAMD64": "v1", "GOARM64": "v8.0", "GOWORK": "off"}

NO_GO = (
    "Building userbench from source needs Go, and `go` is not on PATH. Install it from https://go.dev/dl "
    "or with `conda install -c conda-forge go`, and run this command again. A built wheel installs without Go."
)


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between hatchling releases
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if self.target_name == "sdist":
            raise SystemExit("An sdist would lack the Go source. Build a wheel from the clone: add --wheel.")
        # A program compiled now would go stale as the clone is edited.
        if version == "editable":
            return
        if not shutil.which("go"):
            raise SystemExit(NO_GO)
        target = chosen_target()
        self._scratch = tempfile.TemporaryDirectory()
        program = Path(self._scratch.name, "userbench.exe" if target.startswith("windows/") else "userbench")
        go(target, "build", "-trimpath", "-ldflags=-s -w", "-o", str(program), ".")
        program.chmod(0o755)
        notices = Path(self._scratch.name, "CREDITS.txt")
        notices.write_bytes(credits_text(target))

        build_data["shared_scripts"][str(program)] = program.name
        build_data["force_include"][str(notices)] = "userbench/CREDITS.txt"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + platform_tag(target, program)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version != "editable":
            self._scratch.cleanup()


def chosen_target() -> str:
    """Go's OS/ARCH for the wheel. On a machine outside TAGS, ARCH is empty and Go builds for its own."""
    if target := os.environ.get("USERBENCH_TARGET"):
        if target not in TAGS:
            raise SystemExit(f"USERBENCH_TARGET is {target!r}; unset it, or give one of {', '.join(TAGS)}.")
        return target
    # Python's architecture decides which wheels install, and under emulation it is not Go's.
    own = own_tag()
    architecture = next((name for suffix, name in ARCHITECTURES.items() if own.endswith(suffix)), "")
    return f"{platform.system().lower()}/{architecture}"


def own_tag() -> str:
    return next(iter(platform_tags()))


def go(target: str, *arguments: str) -> str:
    system, architecture = target.split("/")
    variables = os.environ | PORTABLE | {"GOOS": system, "GOARCH": architecture}
    done = subprocess.run(["go", *arguments], cwd=ROOT, env=variables, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        raise SystemExit(f"`go {arguments[0]}` failed, as it says above. It needs the Go in go.mod, and its modules.")
    return done.stdout


def platform_tag(target: str, program: Path) -> str:
    if target.startswith("darwin/"):
        return TAGS[target].format(macos=oldest_macos(program.read_bytes()))
    return TAGS.get(target) or own_tag()


def oldest_macos(program: bytes) -> str:
    """The minimum that Go's linker wrote in the Mach-O header. It rises with Go's version."""
    header_size, build_version = 32, 0x32
    (commands,) = struct.unpack_from("<I", program, 16)
    offset = header_size
    for _ in range(commands):
        kind, size, _, minimum = struct.unpack_from("<4I", program, offset)
        if kind == build_version:
            return f"{minimum >> 16}_0"
        offset += size
    raise SystemExit("The program states no minimum macOS, so its wheel cannot be tagged. Build with the Go in go.mod.")


def credits_text(target: str) -> bytes:
    """The notices of the word lists, Go modules and Go runtime that the program embeds."""
    notices = {path.relative_to(ROOT).as_posix(): path for path in sorted(ROOT.glob("env/offline/**/*.LICENSE"))}
    listing = go(target, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", ".")
    folders = dict(line.split(" ", 1) for line in listing.splitlines() if line)
    folders["go"] = go(target, "env", "GOROOT").strip()
    for module, folder in sorted(folders.items()):
        for path in sorted(Path(folder).iterdir()):
            if path.is_file() and path.name.upper().startswith(("LICEN", "COPYING", "NOTICE")):
                notices[f"{module}/{path.name}"] = path
    sections = [f"==== {name} ====\n\n".encode() + path.read_bytes() for name, path in notices.items()]
    return b"\n\n".join([b"userbench embeds the work of others, under these terms.", *sections])
