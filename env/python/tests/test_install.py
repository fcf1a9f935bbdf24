import importlib.util
import struct
from pathlib import Path

import pytest

from userbench import _program

PACKAGE = Path(__file__).parents[1]


@pytest.fixture
def hatch_build():
    spec = importlib.util.spec_from_file_location("hatch_build", PACKAGE / "hatch_build.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def program_at(path):
    path.parent.mkdir(parents=True)
    path.touch(mode=0o755)
    return str(path.resolve())


@pytest.mark.parametrize(
    ("site", "place"),
    [("venv/lib/site-packages", "venv/bin"), ("target", "target/bin")],
)
def test_own_program_comes_after_the_variable_and_before_path(site, place, binary, tmp_path, monkeypatch):
    metadata = tmp_path / site / "userbench-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "RECORD").write_text("../../bin/userbench,,\n")
    monkeypatch.setattr(_program, "_SITE", tmp_path / site)
    monkeypatch.setenv("PATH", str(tmp_path / "other"))
    other = program_at(tmp_path / "other" / "userbench")
    own = program_at(tmp_path / place / "userbench")

    assert _program.find(None) == binary
    monkeypatch.delenv("USERBENCH_BINARY")
    assert _program.find(None) == own
    Path(own).unlink()
    assert _program.find(None) == other


def test_only_an_editable_install_builds_without_go(hatch_build, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    hook = hatch_build.ProgramHook(str(PACKAGE), {}, None, None, str(tmp_path), "wheel")
    build_data = {}
    hook.initialize("editable", build_data)
    assert build_data == {}
    with pytest.raises(SystemExit, match=r"needs Go.*https://go\.dev/dl"):
        hook.initialize("standard", build_data)


@pytest.mark.parametrize(
    ("system", "tag", "target"),
    [
        ("Linux", "musllinux_1_2_aarch64", "linux/arm64"),
        ("Darwin", "macosx_14_0_x86_64", "darwin/amd64"),
        ("Windows", "win_arm64", "windows/arm64"),
        ("Linux", "linux_riscv64", "linux/"),
    ],
)
def test_target_follows_pythons_platform(system, tag, target, hatch_build, monkeypatch):
    monkeypatch.setattr(hatch_build.platform, "system", lambda: system)
    monkeypatch.setattr(hatch_build, "own_tag", lambda: tag)
    assert hatch_build.chosen_target() == target


def test_unknown_target_is_refused(hatch_build, monkeypatch):
    monkeypatch.setenv("USERBENCH_TARGET", "macos")
    with pytest.raises(SystemExit, match="give one of linux/amd64"):
        hatch_build.chosen_target()


def test_macos_tag_states_the_programs_minimum(hatch_build, tmp_path):
    header = struct.pack("<8I", 0xFEEDFACF, 0, 0, 2, 2, 48, 0, 0)
    uuid = struct.pack("<2I16x", 0x1B, 24)
    build_version = struct.pack("<6I", 0x32, 24, 1, 13 << 16, 15 << 16, 0)
    program = tmp_path / "userbench"
    program.write_bytes(header + uuid + build_version)
    assert hatch_build.platform_tag("darwin/arm64", program) == "macosx_13_0_arm64"
