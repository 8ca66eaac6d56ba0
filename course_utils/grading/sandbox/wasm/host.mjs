// The student's process. It loads Pyodide, gives up its last permission, and serves requests.
//
// Standard input has one line of JSON a message: the config, then the requests. Each line of
// standard output that starts with a keyword of `process.py` is a message too.

import process from "node:process";
import { findViolations } from "./probe.mjs";
import { restoreSnapshot } from "./snapshot.mjs";

const BYTES_PER_FILE = 4096; // so that many empty files count too
const encoder = new TextEncoder();

function sendMessage(keyword, text = "") {
  const data = encoder.encode(`\n${keyword} ${text}\n`);
  for (let offset = 0; offset < data.length; ) {
    offset += Deno.stdout.writeSync(data.subarray(offset));
  }
}

/** Return the next message. The grader sends one at a time, so a newline ends the input. */
function readMessage() {
  const buffer = new Uint8Array(2 ** 16);
  const decoder = new TextDecoder();
  for (let text = ""; ; ) {
    const size = Deno.stdin.readSync(buffer);
    if (!size) Deno.exit();
    text += decoder.decode(buffer.subarray(0, size), { stream: true });
    if (buffer[size - 1] === 10) return text;
  }
}

/** Return a function that sets how many more bytes the in-memory files may take. */
function limitFileSystem(FS, handleExcess) {
  let remaining = Infinity;
  const chargeFor = (name, getSize) => {
    const original = FS[name];
    FS[name] = (...args) => {
      if ((remaining -= getSize(...args)) < 0) handleExcess();
      return original.apply(FS, args);
    };
  };
  const getGrowth = (node, end) => (FS.isFile(node.mode) ? Math.max(end - node.usedBytes, 0) : 0);
  chargeFor("mknod", () => BYTES_PER_FILE);
  chargeFor("doTruncate", (_stream, node, size) => getGrowth(node, size));
  chargeFor("write", ({ node, position, flags }, _buffer, _offset, size, start) => {
    const isAppended = flags & 1024;
    return getGrowth(node, (start ?? (isAppended ? node.usedBytes : position)) + size);
  });
  return (size) => (remaining = size);
}

const config = JSON.parse(readMessage());
const sleeper = new Int32Array(new SharedArrayBuffer(4));
const pyodide = await restoreSnapshot(config, {
  send_message: sendMessage,
  set_disk_limit: (size) => setDiskLimit(size),
  sleep: (seconds) => void Atomics.wait(sleeper, 0, 0, seconds * 1000),
  read_cpu_time: () => {
    const { user, system } = process.threadCpuUsage();
    return (user + system) / 1e6 / config.slowdown;
  },
});
for (const path of config.readable_paths) Deno.permissions.revokeSync({ name: "read", path });

let handleExcess = () => {
  sendMessage("disk");
  Deno.exit();
};
const setDiskLimit = limitFileSystem(pyodide.FS, () => handleExcess());
const handleMessage = pyodide.globals.get("handle_message");

let violations = [];
if (config.probe_targets) {
  handleExcess = () => {
    throw new RangeError("the disk limit is exceeded");
  };
  setDiskLimit(config.probe_targets.disk_bytes);
  violations = await findViolations(config.probe_targets, pyodide);
}
// As in a notebook, an error in a background task does not end the process.
for (const event of ["error", "unhandledrejection"]) {
  addEventListener(event, (error) => error.preventDefault());
}
sendMessage("ready", JSON.stringify(violations));
while (true) {
  sendMessage("response", await handleMessage(readMessage()).catch(() => Deno.exit(1)));
}
