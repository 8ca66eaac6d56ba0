"""The grader's kernel, through jupyter_client's own client."""

from contextlib import closing

import pytest
from jupyter_client.blocking.client import BlockingKernelClient

from course_utils.grading.execution import ResourceLimits
from course_utils.grading.execution.kernel_process import KernelProcess, KernelSettings


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    settings = KernelSettings(tmp_path_factory.mktemp("workspace"), ResourceLimits())
    with closing(KernelProcess(settings)) as process:
        yield process


@pytest.fixture(scope="module")
def client(kernel):
    client = BlockingKernelClient()
    client.load_connection_info(kernel.reply["connection"])
    client.start_channels(stdin=False, hb=False, control=False)
    assert client.get_iopub_msg(timeout=60)["msg_type"] == "iopub_welcome"
    yield client
    client.stop_channels()


def run_code(client, code):
    return client.execute(code, reply=True, timeout=60)["content"]


def test_an_error_is_reported_and_the_next_request_is_served(client, kernel):
    assert run_code(client, "raise SystemExit(3)")["ename"] == "SystemExit"
    code = "import asyncio\nawait asyncio.sleep(0)\nopen('done', 'w').close()"
    assert run_code(client, code) == {"status": "ok"}
    assert (kernel.scratch_directory / "done").exists()


def test_a_request_with_another_key_is_ignored(client, kernel):
    session = client.session.clone()
    session.key = b"another key"
    request = {"code": "open('forged', 'w').close()"}
    session.send(client.shell_channel.socket, "execute_request", request)
    client.shell_channel.socket.send(b"no message at all")
    assert run_code(client, "pass") == {"status": "ok"}
    assert not (kernel.scratch_directory / "forged").exists()
