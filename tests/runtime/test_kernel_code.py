"""Looks in the kernels' PTX for what a compiler is known to get wrong, which needs no GPU."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def negated_extremes(ptx):
    """Each 32-bit min or max of a negated register, whose sign CUDA 13.0's ptxas may lose."""
    found = []
    for function in re.split(r"\.(?:entry|func)\b", ptx):
        negated = set(re.findall(r"\bneg\.s32\s+(%r\d+)", function))
        for line in re.findall(r"\b(?:min|max)\.[su]32\s+%r\d+,[^;]*", function):
            if negated & set(re.findall(r"%r\d+", line)[1:]):
                found.append(line)
    return found


def test_the_pattern_is_recognised():
    ptx = ".entry k { neg.s32 %r2, %r1; max.s32 %r4, %r2, %r3; max.s32 %r5, %r4, %r21; }"
    assert negated_extremes(ptx) == ["max.s32 %r4, %r2, %r3"]


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="there is no nvcc")
@pytest.mark.parametrize(
    "name", [f"{cu.parent.name}/{cu.name}" for cu in sorted(ROOT.glob("kernels/*/*.cu"))]
)
def test_no_kernel_takes_an_extreme_of_a_negated_integer(name, tmp_path):
    options = ["-std=c++20", "-O3", "-arch=sm_90", "--fmad=false", "--expt-relaxed-constexpr"]
    folders = [f"-I{ROOT}/cmake/nvcc"] + [
        f"-I{ROOT / folder}" for folder in ("include", "src", "kernels")
    ]
    output = tmp_path / "kernels.ptx"
    source = ROOT / "kernels" / name
    subprocess.run(["nvcc", "-ptx", *options, *folders, source, "-o", output], check=True)
    ptx = output.read_text()
    assert ".entry" in ptx
    assert negated_extremes(ptx) == []
