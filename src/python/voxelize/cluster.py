"""Folders of meshes across machines, on Dask distributed. It needs the extra voxelize[dask]."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ._cluster_client import Run
from ._errors import OptionError
from ._options import PathLike, integers, is_path, path_bytes

__all__ = ["iter_reports", "voxelize_files"]


def _words(name: str, value: Any) -> list[bytes]:
    """A keyword as the command line's option."""
    option = "--" + name.replace("_", "-")
    if name in ("help", "version", "json", "quiet"):
        raise TypeError(f"{name} is only an option of the command")
    if value is None or isinstance(value, bool | np.bool_):
        return [option.encode()] if value else []
    if name in ("like", "exclude", "union", "subtract", "intersect"):
        return [
            option.encode() + b"=" + path_bytes(path)
            for path in ([value] if is_path(value) else value)
        ]
    if isinstance(value, dict):
        value = [f"{kind}={count}" for kind, count in value.items()]
    items = np.array(value, object).ravel().tolist()
    text = ("/" if name == "shard" else ",").join(map(str, items))
    return [f"{option}={text}".encode()] if items else []


def iter_reports(
    client: Any,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    chunk_size: int | None = None,
    **options: Any,
) -> Iterator[dict[str, Any]]:
    """As `voxelize_files`, but yields each report as its chunk ends. Closing it stops the run."""
    if chunk_size is not None and integers("chunk_size", chunk_size, 1)[0] < 1:
        raise OptionError("chunk_size must be 1 or more")
    paths = [inputs] if isinstance(inputs, str | bytes | os.PathLike) else inputs
    arguments = [word for name, value in options.items() for word in _words(name, value)]
    if output is not None:
        arguments += [b"--output", path_bytes(output)]
    run = Run([*arguments, b"--", *map(path_bytes, paths)])
    return (json.loads(outcome.json) for outcome in run.outcomes(client, chunk_size))


def voxelize_files(
    client: Any,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    chunk_size: int | None = None,
    **options: Any,
) -> list[dict[str, Any]]:
    """Voxelizes files and folders on the workers of a `distributed.Client`.

    `options` are the command line's, such as `format="npy"` or `skip_existing=True`. Returns the
    `--json` object of each input, in the order in which they ended. A file that fails is reported
    there and raises nothing; wrong options raise `OptionError` before any work.
    """
    return list(iter_reports(client, inputs, output, chunk_size=chunk_size, **options))
