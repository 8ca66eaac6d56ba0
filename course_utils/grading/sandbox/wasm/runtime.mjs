// Start Pyodide from the files of an image.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const DIRECTORY_MODE = 0o40777;
const FILE_MODE = 0o100666;

/**
 * Load Pyodide from `directory`, with the options of `loadPyodide` among `parameters`.
 *
 * The files of `packs` are created and the shared `libraries` among them are linked before Python
 * starts. So each library has the same addresses in every process, which a snapshot requires.
 * `onModule` receives Emscripten's module before Pyodide uses it.
 */
export async function startPyodide(directory, parameters) {
  const { packs = [], libraries = [], onModule, ...options } = parameters;
  const importModule = (name) => import(pathToFileURL(join(directory, name)).href);
  const { loadPyodide } = await importModule("pyodide.mjs");
  const { default: createModule } = await importModule("pyodide.asm.mjs");
  return await loadPyodide({
    indexURL: directory,
    env: { PYTHONHASHSEED: "0", HOME: "/scratch", TMPDIR: "/scratch" },
    stdin: () => null,
    stdout: () => {},
    stderr: () => {},
    async createPyodideModule(settings) {
      settings.preRun.push((module) => {
        for (const path of packs) mountPack(module, path);
        linkLibraries(module, libraries);
      });
      const module = await createModule(settings);
      onModule?.(module);
      return module;
    },
    ...options,
  });
}

/** Create the files of the pack at `path`: a line of JSON with names and sizes, then contents. */
function mountPack({ FS, MEMFS }, path) {
  const pack = Deno.readFileSync(path);
  const directories = new Map(); // by path, since resolving each file's would take most of the time
  const findDirectory = (name) => FS.lookupPath(name).node;
  let offset = pack.indexOf(10) + 1;
  for (const [name, size] of JSON.parse(new TextDecoder().decode(pack.subarray(0, offset)))) {
    const index = name.lastIndexOf("/");
    const parent = directories.getOrInsertComputed(name.slice(0, index), findDirectory);
    const mode = size === null ? DIRECTORY_MODE : FILE_MODE;
    const node = MEMFS.createNode(parent, name.slice(index + 1), mode, 0);
    if (size) {
      node.contents = pack.subarray(offset, (offset += size));
      node.usedBytes = size;
    }
  }
}

/** Link the libraries at `paths` for `dlopen` to find. Emscripten's loader cannot run yet. */
function linkLibraries(module, paths) {
  for (const path of paths) {
    // Resolving the undefined symbols visits every symbol, so the last library does it for all.
    const flags = { allowUndefined: path !== paths.at(-1) };
    const exports = module.loadWebAssemblyModule(module.FS.readFile(path), flags, path, {});
    module.newDSO(path, undefined, exports).global = false;
  }
}
