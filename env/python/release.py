"""Builds a wheel and an archive for each platform into dist/, with their checksums. It publishes nothing.

    python3 env/python/release.py [OS/ARCH ...]

It needs Go, git and pip. An archive's program is taken from the wheel, so each is compiled once.
"""

import argparse
import hashlib
import io
import os
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE.parents[1]
DIST = ROOT / "dist"
TARGETS = [f"{system}/{chip}" for system in ("linux", "darwin", "windows") for chip in ("amd64", "arm64")]
MANUAL = ["README.md", "CHANGELOG.md", "config.toml", "docs"]


class Member(NamedTuple):
    name: str
    content: bytes
    mode: int = 0o644


def git(*arguments: str) -> str:
    return subprocess.check_output(["git", *arguments], cwd=ROOT, encoding="utf-8")


def build_wheel(target: str, folder: Path) -> Path:
    with tempfile.TemporaryDirectory() as scratch:
        pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        command = [*pip, "wheel", "--no-deps", "--wheel-dir", scratch, str(PACKAGE)]
        subprocess.run(command, env=os.environ | {"USERBENCH_TARGET": target}, check=True)
        (wheel,) = Path(scratch).iterdir()
        return Path(shutil.move(wheel, folder))


def members(wheel: Path) -> list[Member]:
    with zipfile.ZipFile(wheel) as packed:
        (program,) = (name for name in packed.namelist() if ".data/scripts/" in name)
        built = [
            Member(PurePosixPath(program).name, packed.read(program), mode=0o755),
            Member("CREDITS.txt", packed.read("userbench/CREDITS.txt")),
        ]
    return built + [Member(name, (ROOT / name).read_bytes()) for name in git("ls-files", *MANUAL).splitlines()]


def write_archive(target: str, wheel: Path) -> None:
    version = wheel.name.split("-")[1]
    stem = f"userbench_{version}_{target.replace('/', '_')}"
    files = [member._replace(name=f"{stem}/{member.name}") for member in members(wheel)]
    committed = int(git("log", "-1", "--format=%ct", "--no-show-signature"))
    if target.startswith("windows/"):
        write_zip(wheel.with_name(f"{stem}.zip"), files, committed)
    else:
        write_tar(wheel.with_name(f"{stem}.tar.gz"), files, committed)


def write_zip(path: Path, files: list[Member], modified: int) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for member in files:
            entry = zipfile.ZipInfo(member.name, time.gmtime(modified)[:6])
            entry.external_attr = (stat.S_IFREG | member.mode) << 16
            archive.writestr(entry, member.content, zipfile.ZIP_DEFLATED)


def write_tar(path: Path, files: list[Member], modified: int) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for member in files:
            entry = tarfile.TarInfo(member.name)
            entry.size, entry.mode, entry.mtime = len(member.content), member.mode, modified
            archive.addfile(entry, io.BytesIO(member.content))


def write_checksums(folder: Path) -> None:
    lines = [f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n" for path in sorted(folder.iterdir())]
    (folder / "checksums.txt").write_bytes("".join(lines).encode())


def replace_dist(staged: Path) -> None:
    DIST.mkdir(exist_ok=True)
    for pattern in ("userbench-*.whl", "userbench_*.tar.gz", "userbench_*.zip"):
        for earlier in DIST.glob(pattern):
            earlier.unlink()
    for path in sorted(staged.iterdir()):
        print(shutil.copyfile(path, DIST / path.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("targets", nargs="*", metavar="OS/ARCH", help=f"by default, all of {', '.join(TARGETS)}")
    targets = dict.fromkeys(parser.parse_args().targets or TARGETS)
    if unknown := [target for target in targets if target not in TARGETS]:
        parser.error(f"cannot build for {', '.join(unknown)}; choose from {', '.join(TARGETS)}")
    if not shutil.which("git") or not (ROOT / ".git").exists():
        parser.error("a release is built from a commit; install git, and run this in a clone")
    # A build that fails leaves dist/ as it was.
    with tempfile.TemporaryDirectory() as staged:
        for target in targets:
            print(f"Building {target}", file=sys.stderr)
            write_archive(target, build_wheel(target, Path(staged)))
        write_checksums(Path(staged))
        replace_dist(Path(staged))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError:
        sys.exit("The build failed, as it says above, and dist/ is unchanged.")
