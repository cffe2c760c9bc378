"""Hands chunks of a plan to Dask, and finds the file to blame when a worker dies.

Dask runs the tasks of a dead worker again. A chunk that finds that it was under way then returns
at once, and its files are sent one to a task. Only a file that is alone on a worker that dies,
twice, is reported as failed.
"""

import math
import os
import uuid
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._errors import Error

try:
    from distributed import Client, Event, KilledWorker, as_completed
except ImportError as error:
    raise ImportError("this needs Dask: install voxelize with its extra, voxelize[dask]") from error

from ._cluster_worker import Chunk, run_chunk

if TYPE_CHECKING:
    from ._core import _Job

LARGEST_DEFAULT_CHUNK = 64
TASKS_IN_FLIGHT = 4096
DEATHS_TO_FAIL = 2
# For a chunk that Dask gave up on before it began, as it only queued behind others' deaths.
MOST_SUBMISSIONS = 10


class Outcome(NamedTuple):
    status: str
    json: str
    problem_lines: str


class _Attempt(NamedTuple):
    jobs: "Sequence[_Job]"
    deaths: int = 0
    submissions: int = 1


class Run:
    """A command line, planned. Making one raises `OptionError` if the command line is wrong."""

    def __init__(self, arguments: Sequence[bytes]) -> None:
        self._settings = _core.parse_arguments(arguments)
        self.jobs, self.unreadable = self._settings.plan()
        self._folder = os.getcwdb()
        # Workers need only the options. A word after two inputs cannot be an option's value.
        inputs = set(self._settings.inputs)
        self._arguments = [
            word
            for i, word in enumerate(arguments)
            if i < 2 or not inputs.issuperset(arguments[i - 2 : i + 1])
        ]

    def outcomes(self, client: Client, chunk_size: int | None) -> Generator[Outcome, None, None]:
        """Yields one for each job, as its chunk ends."""
        jobs = []
        for job in self.jobs:
            *_, skip, known_error = job
            if skip or known_error:
                yield Outcome(*self._settings.outcome_without_running(job))
            else:
                jobs.append(job)
        # Several chunks for each worker even out the end of the run.
        share = math.ceil(len(jobs) / (4 * max(1, len(client.nthreads()))))
        size = chunk_size or max(1, min(share, LARGEST_DEFAULT_CHUNK))
        waiting = deque(_Attempt(jobs[i : i + size]) for i in range(0, len(jobs), size))
        sent: dict[Any, _Attempt] = {}
        ended = as_completed(loop=client.loop)
        try:
            while waiting or sent:
                while waiting and len(sent) < TASKS_IN_FLIGHT:
                    attempt = waiting.popleft()
                    future = self._submit(client, attempt)
                    sent[future] = attempt
                    ended.add(future)
                future = next(ended)
                yield from self._settle(future, sent.pop(future), waiting)
                future.release()
        finally:
            for future in sent:
                future.release()

    def _submit(self, client: Client, attempt: _Attempt) -> Any:
        chunk = Chunk(attempt.jobs, self._arguments, self._folder, f"voxelize-{uuid.uuid4().hex}")
        return client.submit(run_chunk, chunk, key=chunk.name)

    def _settle(self, future: Any, attempt: _Attempt, waiting: deque[_Attempt]) -> list[Outcome]:
        """The outcomes of a task that has ended. What must run again goes to `waiting`."""
        try:
            results = future.result()
        except KilledWorker:
            results = None
        except CancelledError as error:
            raise Error("Dask cancelled the run; resume it with `skip_existing`") from error
        except Exception as error:
            cause = str(error) if isinstance(error, Error) else f"the worker raised {error!r}"
            return self._failed(attempt, cause)
        if results is not None:
            return [Outcome(*result) for result in results]

        under_way = Event(future.key, client=future.client)
        if not under_way.is_set():
            if attempt.submissions == MOST_SUBMISSIONS:
                return self._failed(attempt, "workers kept dying before they began; see their logs")
            waiting.append(attempt._replace(submissions=attempt.submissions + 1))
            return []
        under_way.clear()
        if len(attempt.jobs) > 1:
            waiting.extend(_Attempt([job]) for job in attempt.jobs)
        elif attempt.deaths + 1 < DEATHS_TO_FAIL:
            waiting.append(attempt._replace(deaths=attempt.deaths + 1))
        else:
            advice = "run voxelize on it alone, or give the workers more memory"
            return self._failed(attempt, f"its worker died each time that it was tried; {advice}")
        return []

    def _failed(self, attempt: _Attempt, cause: str) -> list[Outcome]:
        outcomes = []
        for inputs, output, format, placement, unit, up, *_ in attempt.jobs:
            message = inputs[0] + b": " + cause.encode(errors="replace")
            job = inputs, output, format, placement, unit, up, False, message
            outcomes.append(Outcome(*self._settings.outcome_without_running(job)))
        return outcomes
