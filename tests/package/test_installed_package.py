"""Outside projects against the installed package. Their sources are docs/library.md's examples."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from manual import examples

FIND_PACKAGE, FETCH_CONTENT, WITH_OPENVDB = examples("library.md", "cmake")
EXAMPLES = examples("library.md", "cpp")
PROGRAMS = [source for source in EXAMPLES if "int main" in source]
PREAMBLE = "cmake_minimum_required(VERSION 3.22)\nproject(outside CXX)\n"


def run(*command, **options):
    # A consumer has no CUDA toolkit.
    environment = {name: value for name, value in os.environ.items() if "cuda" not in value}
    folders = [folder for folder in os.environ["PATH"].split(":") if "cuda" not in folder]
    environment["PATH"] = ":".join(folders)
    result = subprocess.run(command, env=environment, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(build_folder, tmp_path_factory):
    """Installed in one folder and moved to another, so that no path in it can be fixed."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", build_folder, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def build_outside(sources, linking, prefix, folder):
    """Builds example<i> from each source: a program, or a library with no symbol left undefined."""
    lists = PREAMBLE + "add_link_options(LINKER:--no-undefined)\n"
    for source in sources:
        i = EXAMPLES.index(source)
        (folder / f"{i}.cpp").write_text(source)
        target = "add_executable(example" if source in PROGRAMS else "add_library(example SHARED"
        lists += f"{target} {i}.cpp)\n{linking}".replace("example", f"example{i}")
    (folder / "CMakeLists.txt").write_text(lists)
    run("cmake", "-S", folder, "-B", folder / "build", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder / "build")
    return folder / "build"


@pytest.fixture(scope="module")
def outside(prefix, tmp_path_factory):
    sources = [source for source in EXAMPLES if "openvdb" not in source]
    return build_outside(sources, FIND_PACKAGE, prefix, tmp_path_factory.mktemp("outside"))


@pytest.mark.parametrize("i", list(map(EXAMPLES.index, PROGRAMS)))
def test_example_prints_what_the_page_says(i, outside, bunny, tmp_path):
    (tmp_path / "bunny.obj").symlink_to(bunny)
    expected = re.search("// Prints: (.*\n)", EXAMPLES[i])[1]
    assert run(outside / f"example{i}", cwd=tmp_path) == expected


def test_consumer_sees_no_header_of_a_dependency(outside):
    headers = run("ninja", "-C", outside, "-t", "deps")
    assert "voxelize/device.hpp" in headers
    assert not re.findall(r"/(?:cuda|openvdb|tbb|oneapi|fmt)\S*", headers)


def test_openvdb_example_links(prefix, tmp_path):
    sources = [source for source in EXAMPLES if "openvdb" in source]
    assert list(build_outside(sources, WITH_OPENVDB, prefix, tmp_path).glob("libexample*.so"))


@pytest.mark.parametrize("step, found", [(0, True), (-1, True), (1, False)])
def test_package_serves_earlier_versions_but_no_later_one(
    step, found, prefix, project_folder, tmp_path
):
    project = (project_folder / "pyproject.toml").read_text()
    major, minor, patch = map(int, re.search(r'\nversion = "(.*)"', project)[1].split("."))
    (tmp_path / "CMakeLists.txt").write_text(
        f"{PREAMBLE}find_package(voxelize {major}.{minor + step} QUIET)\n"
        'message(STATUS "found: ${voxelize_FOUND}")\n'
    )
    printed = run("cmake", "-S", tmp_path, "-B", tmp_path / "b", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"found: {found:d}" in printed
    (tmp_path / "a.cpp").write_text(
        "#include <voxelize/version.hpp>\n"
        f"#if VOXELIZE_VERSION_AT_LEAST({major}, {minor + step}, {patch})\nat_least\n#endif\n"
    )
    assert ("at_least" in run("c++", "-E", f"-I{prefix}/include", tmp_path / "a.cpp")) == (step < 1)


def test_installed_program_runs(prefix, data_folder, tmp_path):
    arguments = ["--voxel-size", "1", "--mode", "solid", "-o", tmp_path / "bracket.raw"]
    run(prefix / "bin/voxelize", data_folder / "bracket.stl", *arguments)
    assert sum((tmp_path / "bracket.raw").read_bytes()) == 6500


def test_fetch_content_leaves_out_tests_and_install_rules(project_folder, tmp_path):
    (tmp_path / "main.cpp").write_text(PROGRAMS[0])
    lists = f"{PREAMBLE}add_executable(example main.cpp)\n{FETCH_CONTENT}"
    (tmp_path / "CMakeLists.txt").write_text(lists)
    build = tmp_path / "build"
    source = [
        f"-DVOXELIZE_URL={project_folder}",
        f"-DFETCHCONTENT_SOURCE_DIR_VOXELIZE={project_folder}",
    ]
    run("cmake", "-S", tmp_path, "-B", build, "-GNinja", "-DVOXELIZE_CUDA=OFF", *source)
    targets = run("ninja", "-C", build, "-t", "targets", "all")
    assert "libvoxelize.a" in targets
    assert "_tests" not in targets and "voxelize_bench" not in targets
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="dpkg-dev is not installed")
def test_debian_package_names_its_dependencies(build_folder, tmp_path):
    if "TBB_DIR:PATH=/usr/lib" not in (build_folder / "CMakeCache.txt").read_text():
        pytest.skip("this build's libraries are not the system's")
    run("cpack", "--config", build_folder / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("voxelize_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    assert "libtbb12" in depends and "libblosc" in depends and "cuda" not in depends
    files = run("dpkg-deb", "--contents", package)
    for name in ("usr/bin/voxelize", "include/voxelize/voxelize.hpp", "voxelize-config.cmake"):
        assert name in files


def test_sample_meshes_are_what_their_script_writes(project_folder, data_folder, tmp_path):
    run(sys.executable, project_folder / "scripts/make_meshes.py", tmp_path)
    made = list(tmp_path.iterdir())
    assert len(made) == 5
    for file in made:
        assert file.read_text() == (data_folder / file.name).read_text()
