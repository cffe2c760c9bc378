"""Results and files have the bits that release 0.1.0 gave them."""

import json
import subprocess
from pathlib import Path

import pytest
from compat.digests import FILES, RESULTS, file_digest, result_digest

DIGESTS = json.loads(Path(__file__).with_name("digests.json").read_text())


@pytest.fixture(scope="module", params=["cpu", "cuda"])
def device(request, program):
    if request.param == "cuda" and b"GPU none" in subprocess.check_output([program, "--version"]):
        pytest.skip("there is no GPU")
    return request.param


@pytest.mark.parametrize("line", RESULTS)
def test_result(line, device, program, tmp_path):
    assert result_digest(program, tmp_path, line, device) == DIGESTS[line]


@pytest.mark.parametrize("line", FILES)
def test_file(line, program, tmp_path):
    # The release put no colours into vox unasked.
    assert file_digest(program, tmp_path, line, "--channels=off") == DIGESTS[line]
