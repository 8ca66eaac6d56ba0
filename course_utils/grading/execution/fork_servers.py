"""Start the fork servers of a batch. This imports little, so that it can run early."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from course_utils.grading.execution.workspace import KERNEL_MODULE, create_workspace
from course_utils.grading.sandbox.processes import ForkServer

WORKER_MODULE = "course_utils.grading.execution.worker"


class ForkServers(NamedTuple):
    """They serve one batch."""

    workspace: Path
    workers: ForkServer
    kernels: ForkServer  # must never receive the seed, a case or a submission


@contextmanager
def start_fork_servers(is_shared: bool = False) -> Iterator[ForkServers]:
    """Yield the servers, still loading, in a new workspace; see `create_workspace`. Linux only."""
    with (
        create_workspace(is_shared) as workspace,
        closing(ForkServer(KERNEL_MODULE, workspace)) as kernels,
        closing(ForkServer(WORKER_MODULE, workspace, [kernels.address])) as workers,
    ):
        yield ForkServers(workspace, workers, kernels)
