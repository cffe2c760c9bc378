"""Times warm Python calls on the bunny at 256, with torch tensors in and out on the GPU.

python tests/python/time_warm_call.py [BUNNY]
"""

import statistics
import sys
import time

import torch

import voxelize

BUNNY_VOXELS = 228_399


def report(name, call, count):
    """Prints the median of 200 calls, each timed until the GPU is idle."""
    seconds = []
    for _ in range(220):
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = call()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    assert count(result) == BUNNY_VOXELS, count(result)
    print(f"{name:46}{1e3 * statistics.median(seconds[20:]):7.3f} ms")


def main():
    mesh = voxelize.read_mesh(sys.argv[1] if len(sys.argv) > 1 else "data/bunny.obj")
    vertices = torch.tensor(mesh.vertices, device="cuda")
    faces = torch.tensor(mesh.faces.astype("int64"), device="cuda")
    narrow = vertices, faces.int()
    print(torch.cuda.get_device_name())
    run = voxelize.voxelize
    report("tensors to a grid", lambda: run(narrow), lambda grid: grid.voxel_count)
    report("tensors to a dense tensor", lambda: run(narrow).torch(), torch.sum)
    report("tensors to coordinates", lambda: run(narrow).coords("torch"), len)
    report(
        "tensors with int64 faces to a dense tensor",
        lambda: run((vertices, faces)).torch(),
        torch.sum,
    )
    report("host mesh to a dense tensor", lambda: run(mesh).torch(), torch.sum)
    report("host mesh to numpy coordinates", lambda: run(mesh).coords(), len)


if __name__ == "__main__":
    main()
