// Save and restore Pyodide's memory after `preload.py` has run. No student code has run by then.
//
// Pyodide's own snapshot omits shared libraries, such as NumPy's, so `image.layout` records them.

import { startPyodide } from "./runtime.mjs";

const HOST_FUNCTIONS = ["send_message", "set_disk_limit", "sleep", "read_cpu_time"];

/** Run the Python `source` in a Pyodide with the files of `image`, and write its snapshot. */
export async function saveSnapshot(image, source) {
  // These stand for the functions that `restoreSnapshot` receives.
  const host = Object.fromEntries(HOST_FUNCTIONS.map((name) => [name, () => 0]));
  const runSource = async (options) => {
    const pyodide = await startImage(image, options);
    pyodide.registerJsModule("course_host", host);
    pyodide.runPython(source);
    return pyodide;
  };
  const libraries = Object.values(listHandles(await runSource({}))); // a trial run names them
  const pyodide = await runSource({ libraries, _makeSnapshot: true });
  delete pyodide.loadedPackages.numpy; // Pyodide refuses a snapshot while it lists a package
  const serializer = (value) => {
    const name = value === host ? "" : HOST_FUNCTIONS.find((name) => host[name] === value);
    if (name === undefined) throw new Error(`A snapshot cannot record ${value}.`);
    return name;
  };
  const snapshot = pyodide.makeMemorySnapshot({ serializer });
  const module = pyodide._module;
  const headerSize = snapshot.length - module.HEAPU8.length;
  // All but the unused parts of the stack and the heap.
  const ranges = [
    [0, module._emscripten_stack_get_end()],
    [module.stackSave(), module._sbrk(0)],
  ];
  const parts = ranges.map(([start, end]) => snapshot.subarray(headerSize).subarray(start, end));
  Deno.writeFileSync(image.snapshot, await new Blob(parts).bytes());
  const header = snapshot.subarray(0, headerSize).toBase64();
  const layout = { header, ranges, libraries, handles: listHandles(pyodide) };
  Deno.writeTextFileSync(image.layout, JSON.stringify(layout));
}

/** Return the Pyodide in the snapshot of `image`. `host` implements HOST_FUNCTIONS. */
export async function restoreSnapshot(image, host) {
  const { header, ranges, libraries, handles } = JSON.parse(Deno.readTextFileSync(image.layout));
  const pyodide = await startImage(image, {
    libraries,
    onModule: (module) => readMemory(module, image.snapshot, ranges),
    _loadSnapshot: Uint8Array.fromBase64(header),
    _snapshotDeserializer: (name) => (name ? host[name] : host),
  });
  const { loadedLibsByHandle, loadedLibsByName } = pyodide._module.LDSO;
  for (const [handle, path] of Object.entries(handles)) {
    loadedLibsByHandle[handle] = loadedLibsByName[path];
  }
  return pyodide;
}

function startImage({ runtime_directory, standard_library, packs }, options) {
  return startPyodide(runtime_directory, { stdLibURL: standard_library, packs, ...options });
}

/** Fill `ranges` of the memory of `module` from the file at `path`, with no copy in between. */
function readMemory(module, path, ranges) {
  module.growMemory(Math.max(ranges.at(-1)[1], module.HEAPU8.length));
  using file = Deno.openSync(path);
  for (let [start, end] of ranges) {
    while (start < end) {
      const size = file.readSync(module.HEAPU8.subarray(start, end));
      if (!size) throw new Error(`${path} is truncated, or exceeds the memory limit.`);
      start += size;
    }
  }
}

/** Return the path of each library that `dlopen` has opened, by its handle. */
function listHandles(pyodide) {
  const entries = Object.entries(pyodide._module.LDSO.loadedLibsByHandle);
  const isLibrary = ([, { name }]) => name !== "__main__";
  return Object.fromEntries(entries.filter(isLibrary).map(([handle, { name }]) => [handle, name]));
}
