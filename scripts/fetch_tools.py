#!/usr/bin/env python3
"""Fetches what the system lacks into the checkout's .tools/. Progress goes to standard error.

fetch_tools.py conda   makes .tools/conda from environment.yml
fetch_tools.py occt    the same with Open CASCADE, which then stays
fetch_tools.py nvcc    prints the path of an nvcc for this driver, then CMake's names for the cards;
                       or nothing, if there is no card or the nvcc on the PATH serves
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOLS = Path(os.environ.get("VOXELIZE_TOOLS", ROOT / ".tools")).resolve()
OLDEST_CUDA, NEWEST_CUDA = 12, 13
OLDEST_CARD = 75

INSTALL_FROM_CONDA_FORGE = """
import asyncio, sys, rattler
async def install(prefix, *specs):
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=sys.stderr.isatty())
asyncio.run(install(*sys.argv[1:]))
"""


def say(text: str) -> None:
    print(f"voxelize: {text}", file=sys.stderr, flush=True)


def call(*command: str | Path) -> None:
    # Within `pip install`, PYTHONPATH hides every package but the build's own.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(command, env=environment, stdout=sys.stderr, check=True)


def output_of(*command: str | Path) -> str:
    """Empty if there is no such program."""
    if shutil.which(command[0]) is None:
        return ""
    return subprocess.run(command, capture_output=True, text=True).stdout


def pip_install(*arguments: str | Path) -> None:
    if not (TOOLS / "pip/bin/pip").exists():
        call(sys.executable, "-m", "venv", "--clear", TOOLS / "pip")
    call(TOOLS / "pip/bin/python", "-m", "pip", "install", "--quiet", *arguments)


def conda_install(prefix: Path, specs: list[str]) -> None:
    stamp, wanted = prefix / "voxelize-specs.txt", "\n".join(specs)
    if stamp.exists() and stamp.read_text() == wanted:
        return
    say(f"fetching packages from conda-forge into {prefix}")
    pip_install("py-rattler>=0.16")
    call(TOOLS / "pip/bin/python", "-c", INSTALL_FROM_CONDA_FORGE, prefix, *specs)
    stamp.write_text(wanted)


def fetch_environment(with_occt: bool = False) -> None:
    listed = (ROOT / "environment.yml").read_text().partition("\ndependencies:")[2]
    specs = re.findall(r"^ +- (.+?)(?: +#.*)?$", listed, re.MULTILINE)
    if with_occt or (TOOLS / "conda/include/opencascade").exists():
        specs.append("occt * novtk*")
    conda_install(TOOLS / "conda", specs)


def fetch_nvcc_12() -> Path:
    """PyPI has no nvcc before 13. Machine code from any 12.x runs on every driver for 12."""
    prefix = TOOLS / "cuda-12"
    conda_install(prefix, ["cuda-version 12.9.*", "cuda-nvcc-impl", "cuda-cccl"])
    return prefix / "bin/nvcc"


def fetch_nvcc_13() -> Path:
    toolkit = TOOLS / "cuda-13/nvidia/cu13"
    if not (toolkit / "lib64").exists():
        say(f"fetching NVIDIA's CUDA compiler from PyPI into {TOOLS / 'cuda-13'}")
        wanted = "cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.0.*"
        pip_install("--upgrade", "--target", TOOLS / "cuda-13", wanted)
        # A wheel cannot hold links, and nvcc and CMake look for these.
        (toolkit / "lib/libcudart.so").symlink_to("libcudart.so.13")
        (toolkit / "lib64").symlink_to("lib")
    return toolkit / "bin/nvcc"


def number_after(label: str, text: str) -> int:
    found = re.search(rf"{label} +(\d+)", text)
    return int(found[1]) if found else 0


def cards() -> set[int]:
    listed = output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    return {int(major + minor) for major, minor in re.findall(r"(?m)^(\d+)\.(\d)$", listed)}


def architecture_for(card: int, nvcc: Path) -> str:
    """A card that is newer than the compiler gets PTX, which the driver compiles."""
    known = map(int, re.findall(r"compute_(\d+)", output_of(nvcc, "--list-gpu-arch")))
    return str(max(each for each in known if each <= card))


def provide_nvcc() -> None:
    usable: set[int] = set()
    if not (driver := int(os.environ.get("VOXELIZE_DRIVER") or 0)):
        if not (driver := number_after("CUDA (?:UMD )?Version:", output_of("nvidia-smi"))):
            return
        usable = {card for card in cards() if card >= OLDEST_CARD}
        if driver >= OLDEST_CUDA and not usable:
            return say(f"no GPU here has compute capability {OLDEST_CARD / 10} or later")
    if driver < OLDEST_CUDA:
        return say(f"the NVIDIA driver is for CUDA {driver}; the GPU needs one for {OLDEST_CUDA}")
    if OLDEST_CUDA <= number_after("release", output_of("nvcc", "--version")) <= driver:
        return
    nvcc = fetch_nvcc_13() if driver >= NEWEST_CUDA else fetch_nvcc_12()
    print(nvcc, *sorted({architecture_for(card, nvcc) for card in usable}), sep="\n")


if __name__ == "__main__":
    actions = {
        "conda": fetch_environment,
        "occt": lambda: fetch_environment(True),
        "nvcc": provide_nvcc,
    }
    if len(sys.argv) != 2 or sys.argv[1] not in actions:
        sys.exit(__doc__)
    try:
        actions[sys.argv[1]]()
    except subprocess.CalledProcessError:
        sys.exit("voxelize: the fetch failed, as told above; it needs a network and python3-venv")
