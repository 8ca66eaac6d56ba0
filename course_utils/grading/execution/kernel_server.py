"""The part of Jupyter's kernel protocol that nbval uses, on one thread and with no shell."""

import ast
import asyncio
import secrets
from typing import Any, NoReturn

import zmq
from jupyter_client.session import Session


class KernelServer:
    """Binds its sockets at once: abstract Unix sockets if `uses_ipc`, or else loopback ports."""

    def __init__(self, uses_ipc: bool) -> None:
        key = secrets.token_hex(16)
        self._session, self._context = Session(key=key.encode()), zmq.Context()
        transport, ip = (
            ("ipc", f"@course-{secrets.token_hex(8)}") if uses_ipc else ("tcp", "127.0.0.1")
        )
        self.connection_info: dict[str, Any] = {"transport": transport, "ip": ip, "key": key}
        self.connection_info["signature_scheme"] = self._session.signature_scheme
        self._shell = self._bind_socket("shell_port", zmq.ROUTER, 1)
        self._iopub = self._bind_socket("iopub_port", zmq.XPUB, 2)
        self._unread = self._bind_socket("control_port", zmq.ROUTER, 3)  # a manager connects to it
        for name in ("stdin_port", "hb_port"):  # and expects these to be set
            self.connection_info[name] = self.connection_info["control_port"]

    def serve_forever(self) -> NoReturn:
        """Answer one client. A request without code gets an empty reply."""
        self._iopub.recv()  # the client's subscription, before which messages would be dropped
        self.publish_message("iopub_welcome", {"subscription": ""})
        with asyncio.Runner() as runner:
            while True:
                try:
                    identities, request = self._session.recv(self._shell, mode=0)
                except ValueError, TypeError, IndexError:  # not signed with this kernel's key
                    continue
                assert request
                reply = {"status": "ok"}
                code = request["content"].get("code")
                if code and (error := runner.run(_execute_code(code))):
                    self.publish_message("error", error, request)
                    reply = {"status": "error", **error}
                reply_type = request["msg_type"].replace("_request", "_reply")
                self._session.send(self._shell, reply_type, reply, request, identities)
                self.publish_message("status", {"execution_state": "idle"}, request)

    def publish_message(
        self, message_type: str, content: dict[str, Any], request: dict[str, Any] | None = None
    ) -> None:
        """Send `content` on the IOPub channel, as a consequence of `request`."""
        self._session.send(self._iopub, message_type, content, request)

    def _bind_socket(self, port_name: str, socket_type: int, ipc_port: int) -> zmq.Socket[bytes]:
        socket, info = self._context.socket(socket_type), self.connection_info
        if info["transport"] == "ipc":
            socket.bind(f"ipc://{info['ip']}-{ipc_port}")
            info[port_name] = ipc_port
        else:
            info[port_name] = socket.bind_to_random_port(f"tcp://{info['ip']}")
        return socket


async def _execute_code(code: str) -> dict[str, Any] | None:
    """Run `code`, which may await, and return the content of an error message if it raises."""
    try:
        if coroutine := eval(compile(code, "<grader>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {}):
            await coroutine
    except BaseException as error:
        return {"ename": type(error).__name__, "evalue": "", "traceback": [repr(error)]}
    return None
