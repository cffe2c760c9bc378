#!/usr/bin/env python3
"""Runs clang-tidy on C++ and CUDA sources, with the flags that a build folder gives them."""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# From 22 on it passes over the system's headers, which would take most of its time.
CLANG_TIDY = [
    "clang-tidy-22",
    "--quiet",
    "--extra-arg=-Wno-unknown-warning-option",
    # OpenVDB 10 includes a part of Boost 1.74 that counts past an enum's ends, which clang refuses.
    "--extra-arg=-DBOOST_MPL_AUX_STATIC_CAST_HPP_INCLUDED",
    "--extra-arg=-DBOOST_MPL_AUX_STATIC_CAST(T,value)=T(__is_enum(T) ? 0 : (value))",
]


def cuda_flags(nvcc_command: str, build: Path, stand_ins: Path) -> list[str]:
    """Turns an nvcc command into the flags with which clang reads the same file."""
    words = shlex.split(nvcc_command)
    cache = (build / "CMakeCache.txt").read_text()
    runtime = Path(re.findall("CUDA_CUDART:FILEPATH=(.*)", cache)[0])
    toolkit = next(folder for folder in runtime.parents if (folder / "bin").is_dir())
    flags = ["-xcuda", "--cuda-host-only", "-nocudalib", "-std=c++20", f"--cuda-path={toolkit}"]
    flags += ["-Wno-unknown-cuda-version", f"-isystem{stand_ins}"]
    flags += [f"-isystem{toolkit}/include/cccl"]
    for word, following in zip(words, words[1:], strict=False):
        if word == "-isystem":
            flags += [word, following]
        elif word.startswith("-isystem="):
            flags += word.split("=", 1)
        elif word.startswith(("-I", "-D")):
            flags.append(word)
    return flags


def passes(command: list[str]) -> bool:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    compiled = {Path(entry["file"]).resolve(): entry for entry in entries}

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        # clang's own CUDA headers include this one, which CUDA 13 no longer has.
        (scratch / "texture_fetch_functions.h").touch()
        # A source that the build lacks borrows a neighbour's flags, which must not be nvcc's.
        host_entries = [entry for file, entry in compiled.items() if file.suffix != ".cu"]
        for entry in host_entries:
            # GCC's precompiled header is no use to clang, and would hide a missing include.
            entry["command"] = re.sub(r"-include \S*cmake_pch\.hxx", "", entry["command"])
        host_entries = [entry for entry in host_entries if "cmake_pch" not in entry["file"]]
        (scratch / "compile_commands.json").write_text(json.dumps(host_entries))

        commands = []
        for source in arguments.sources:
            if source.suffix != ".cu":
                commands.append([*CLANG_TIDY, "-p", folder, str(source)])
            elif entry := compiled.get(source.resolve()):
                flags = cuda_flags(entry["command"], arguments.build, scratch)
                commands.append([*CLANG_TIDY, str(source), "--", *flags])
            else:
                print(f"skipped {source}: this build has no CUDA")
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(passes, commands))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
