"""What the scripts and CMake choose on machines that are not like this one."""

import importlib.util
import json
import os
import shutil
import subprocess

import pytest


@pytest.fixture
def pretend(tmp_path, monkeypatch):
    """Puts shell scripts before the programs of those names."""
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    for name in "VOXELIZE_DRIVER", "VOXELIZE_FROM":
        monkeypatch.delenv(name, raising=False)

    def add(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
        return tmp_path / name

    return add


@pytest.mark.parametrize(
    "driver, installed, cards, expected",
    [
        ("13.0", "", "8.6", ["nvcc13", "86"]),
        ("13.1", "11.5", "6.1 8.6 14.0", ["nvcc13", "120", "86"]),
        ("12.2", "13.0", "7.5", ["nvcc12", "75"]),
        ("13.0", "12.4", "8.6", []),
        ("11.8", "", "8.6", []),
        ("13.0", "", "6.1", []),
        ("", "", "", []),
    ],
)
def test_nvcc_suits_the_driver(driver, installed, cards, expected, pretend, project_folder, capsys):
    spec = importlib.util.spec_from_file_location(
        "tools", project_folder / "scripts/fetch_tools.py"
    )
    tools = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tools)
    pretend("nvidia-smi", f'[ $# = 0 ] && echo "CUDA Version: {driver}" || printf "%s\\n" {cards}')
    pretend("nvcc", f"echo release {installed}")
    knows = "echo compute_75 compute_86 compute_120"
    tools.fetch_nvcc_12 = lambda: pretend("nvcc12", knows)
    tools.fetch_nvcc_13 = lambda: pretend("nvcc13", knows)
    tools.provide_nvcc()
    assert list(map(os.path.basename, capsys.readouterr().out.split())) == expected


@pytest.mark.skipif(not shutil.which("dpkg"), reason="there is no dpkg")
@pytest.mark.parametrize(
    "compiler, openvdb, apt_status, expected",
    [
        ("4:12.2.0-3", "10.0.1-1", 0, "system"),
        ("4:11.2.0-1ubuntu1", "10.0.1-1", 0, "conda-forge"),
        ("4:13.2.0-7", "8.1.0-3build2", 0, "conda-forge"),
        ("4:13.2.0-7", "(none)", 0, "conda-forge"),
        ("4:13.2.0-7", "10.0.1-1", 100, "conda-forge"),
        ("4:15.2.0-4", "10.0.1-1", 0, "conda-forge"),
    ],
)
def test_systems_too_old_or_too_new_take_conda_forge(
    compiler, openvdb, apt_status, expected, pretend, project_folder, tmp_path
):
    pretend("dpkg-query", "exit 1")
    pretend("nvidia-smi", "")
    pretend("sudo", 'exec "$@"')
    pretend(
        "apt-cache", f'[ $2 = g++ ] && echo "Candidate: {compiler}" || echo "Candidate: {openvdb}"'
    )
    pretend("apt-get", f'echo "$@" >>{tmp_path}/calls; exit {apt_status}')
    script = """source scripts/common.sh
        use_conda_forge() { echo conda-forge; exit; }
        install_tools && echo system"""
    environment = {**os.environ, "VOXELIZE_TOOLS": str(tmp_path / "tools")}
    printed = subprocess.check_output(
        ["bash", "-euc", script], cwd=project_folder, env=environment, text=True
    )
    assert printed == f"{expected}\n"
    installs = [call for call in (tmp_path / "calls").read_text().splitlines() if "install" in call]
    assert installs and all("--no-remove" in call for call in installs)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc on the PATH")
def test_within_a_project_for_older_cards(project_folder, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(outside CXX)\ninclude(FetchContent)\n"
        f'FetchContent_Declare(voxelize SOURCE_DIR "{project_folder}")\n'
        "FetchContent_MakeAvailable(voxelize)\n"
        'message(STATUS "ours: ${CMAKE_CUDA_ARCHITECTURES}.")\n'
    )
    options = "-GNinja", "-DCMAKE_CUDA_ARCHITECTURES=52;86", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
    printed = subprocess.check_output(
        ["cmake", "-S", tmp_path, "-B", tmp_path / "b", *options], text=True
    )
    assert "ours: 52;86." in printed
    commands = json.loads((tmp_path / "b/compile_commands.json").read_text())
    kernels = [each["command"] for each in commands if each["file"].endswith(".cu")]
    assert kernels and all("sm_75" in each and "sm_52" not in each for each in kernels)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="there is no nvcc on the PATH")
def test_nvcc_reads_the_math_header_of_a_newer_glibc(project_folder, tmp_path):
    """The header here declares what glibc 2.43 does, as that does."""
    (tmp_path / "bits").mkdir()
    (tmp_path / "bits/mathcalls.h").write_text(
        "#ifndef IS_NEWER\n#define IS_NEWER\n"
        "#if !defined __GLIBC_USE_IEC_60559_FUNCS_EXT_C23 || __GLIBC_USE_IEC_60559_FUNCS_EXT_C23\n"
        "extern double rsqrt(double) noexcept(true);\n#endif\n#endif\n"
        "#include_next <bits/mathcalls.h>\n"
    )
    (tmp_path / "a.cu").write_text("")
    command = ["nvcc", "-c", tmp_path / "a.cu", "-o", tmp_path / "a.o"]
    newer, ours = f"-I{tmp_path}", f"-I{project_folder}/cmake/nvcc"
    if subprocess.run([*command, newer], capture_output=True).returncode == 0:
        pytest.skip("this nvcc knows the newer glibc")
    subprocess.run([*command, ours, newer], check=True)
