"""The command voxelize-cluster."""

import argparse
import contextlib
import logging
import os
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from . import _core
from ._errors import Error, OptionError
from ._voxelizer import gpus

HELP = """\
Voxelizes folders of meshes on a Dask cluster whose workers share a file system.

Usage: voxelize-cluster INPUT... -o DIR [--scheduler ADDRESS] [options]

Cluster:
  --scheduler ADDRESS  Such as tcp://head:8786. Without it, a cluster is started on loopback.
  --workers N          Of that local cluster: by default one for each GPU, or one.
  --chunk-size N       Files in a task: by default up to 64.
{options}
It prints one JSON line for each input, with or without --json.

Examples:
  voxelize-cluster models/ -o grids/ --res 64 --format npy
  voxelize-cluster /data/models -o /data/grids --skip-existing --scheduler tcp://head:8786
"""

# Ctrl-C reaches local workers too, but they clean up only if it is this process that closes them.
_IGNORE_CTRL_C = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(message)


def _split_arguments() -> tuple[argparse.Namespace, list[bytes]]:
    """The cluster's own options, and the words that are left for the batch."""
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = _Parser(add_help=False, allow_abbrev=False)
    parser.add_argument("--scheduler")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--chunk-size", type=int)
    own, rest = parser.parse_known_args(words[:end])
    if any(count is not None and count < 1 for count in (own.workers, own.chunk_size)):
        raise OptionError("--workers and --chunk-size must be 1 or more")
    if own.scheduler == "":
        raise OptionError("--scheduler is empty; give an address such as tcp://head:8786")
    if own.scheduler and own.workers:
        raise OptionError("--workers is for a local cluster, so it excludes --scheduler")
    return own, [os.fsencode(word) for word in rest + words[end:]]


@contextlib.contextmanager
def _connect(scheduler: str | None, workers: int) -> Iterator[Any]:
    import dask
    from distributed import Client, LocalCluster

    with contextlib.ExitStack() as stack:
        target = scheduler or stack.enter_context(
            LocalCluster(
                host="127.0.0.1",
                n_workers=workers,
                threads_per_worker=1,
                memory_limit=0,  # The batch bounds its own memory, and a paused worker stays so.
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                preload=[*dask.config.get("distributed.worker.preload"), _IGNORE_CTRL_C],
                silence_logs=logging.CRITICAL,
            )
        )
        try:
            client = stack.enter_context(Client(target))
        except (OSError, ValueError) as error:
            raise Error(f"cannot reach the scheduler {scheduler}: {error}") from error
        yield client


def _run() -> int:
    own, arguments = _split_arguments()
    settings = _core.parse_arguments(arguments)
    if settings.help or settings.version:
        help_text = HELP.format(options=_core.options_help())
        sys.stdout.write(help_text if settings.help else _core.version_lines())
        return 0

    from ._cluster_client import Run

    start = time.monotonic()
    workers = own.workers or 1
    if not own.scheduler and not own.workers and settings.device in ("auto", "cuda"):
        workers = max(1, len(gpus()))
    if workers > 1 and not settings.threads:
        arguments.insert(0, b"--threads=%d" % max(1, len(os.sched_getaffinity(0)) // workers))
    run = Run([b"--json", *arguments])

    tally: Counter[str] = Counter()
    with _connect(own.scheduler, workers) as client:
        if not settings.quiet and not client.nthreads():
            print("voxelize-cluster: waiting for workers", file=sys.stderr)
        with contextlib.closing(run.outcomes(client, own.chunk_size)) as outcomes:
            for outcome in outcomes:
                tally[outcome.status] += 1
                sys.stderr.write(outcome.problem_lines)
                print(outcome.json, flush=True)
    if not settings.quiet:
        seconds = time.monotonic() - start
        sys.stderr.write(
            _core.closing_line(
                tally["ok"], tally["skipped"], tally["failed"], run.unreadable, seconds
            )
        )
    return 1 if tally["failed"] else 0


def main() -> int:
    # A batch system's SIGTERM also closes the local cluster.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        return _run()
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (Error, ImportError) as error:
        message = _core.with_flags(os.fsencode(str(error)), list(map(os.fsencode, sys.argv[1:])))
        print(f"voxelize-cluster: error: {message}", file=sys.stderr)
        return 2 if isinstance(error, OptionError) else 1


if __name__ == "__main__":
    sys.exit(main())
