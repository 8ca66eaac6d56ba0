"""Connect jupyter_client to a kernel that the grader has started. The kernelspec names this."""

from contextlib import suppress
from contextvars import ContextVar
from queue import Empty
from typing import Any, override

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.manager import KernelManager
from jupyter_client.provisioning.provisioner_base import KernelProvisionerBase

from course_utils.grading.execution.kernel_process import KernelProcess

_POLL_INTERVAL = 0.05

# jupyter_client constructs the provisioner itself, so the kernel cannot be passed as an argument.
next_kernel: ContextVar[KernelProcess] = ContextVar("next_kernel")


class KernelExited(Exception):
    """The kernel died or was killed during a cell."""


class GradingClient(BlockingKernelClient):
    """Waits for a reply as long as the kernel lives: the time limits are the watchdog's."""

    @override
    def start_channels(self, *_: Any, **__: Any) -> None:
        super().start_channels(stdin=False, hb=False, control=False)

    @override
    def stop_channels(self) -> None:
        # The base method would first connect the channels that were not started.
        self.shell_channel.stop()
        self.iopub_channel.stop()
        self.context.destroy(linger=0)

    @override
    def wait_for_ready(self, timeout: float | None = None) -> None:
        """Wait for `iopub_welcome`. The base method also waits for 0.2 seconds of silence."""
        try:
            self.iopub_channel.get_msg(timeout=timeout)
        except Empty as error:
            raise RuntimeError(f"the kernel sent nothing in {timeout} seconds") from error

    @override
    def get_shell_msg(self, timeout: float | None = None) -> Any:
        """Return the next reply, or raise KernelExited, since nbval does not notice an exit."""
        while True:
            with suppress(Empty):
                return self.shell_channel.get_msg(timeout=_POLL_INTERVAL)
            if not self.is_alive():
                raise KernelExited


class Provisioner(KernelProvisionerBase):
    _kernel: KernelProcess | None = None

    @property
    def has_process(self) -> bool:
        return self._kernel is not None

    async def pre_launch(self, **kwargs: Any) -> dict[str, Any]:
        assert isinstance(self.parent, KernelManager)
        self.parent.client_factory = GradingClient  # nbval passes no options to its manager
        return {"cmd": []}

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        self._kernel = next_kernel.get()
        connection = self._kernel.reply["connection"]
        self.connection_info = connection | {"key": connection["key"].encode()}
        return self.connection_info

    async def poll(self) -> int | None:
        return None if self._kernel and self._kernel.is_alive() else 0

    async def wait(self) -> int | None:
        return 0

    async def send_signal(self, signum: int) -> None:
        """Do nothing: the kernel ignores interrupts, and `kill` follows."""

    async def kill(self, restart: bool = False) -> None:
        if self._kernel:
            self._kernel.kill()

    async def terminate(self, restart: bool = False) -> None:
        await self.kill()

    async def cleanup(self, restart: bool = False) -> None:
        self._kernel = None
