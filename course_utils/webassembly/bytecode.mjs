// Run by bytecode.py. Only Pyodide's own Python writes bytecode of the right version.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [runtimeDirectory, numpyPath, outputPath, ...modules] = Deno.args;
const { loadPyodide } = await import(pathToFileURL(join(runtimeDirectory, "pyodide.mjs")).href);
const pyodide = await loadPyodide({ indexURL: runtimeDirectory, env: { PYTHONHASHSEED: "0" } });
const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
pyodide.unpackArchive(Deno.readFileSync(numpyPath), "zip", { extractDir });
pyodide.runPython(`
import py_compile, sys, zipfile, ${modules.join(", ")}

loaded_paths = {getattr(module, "__file__", None) for module in sys.modules.values()}
archive_path = next(entry for entry in sys.path if entry.endswith(".zip"))
mode = py_compile.PycInvalidationMode.UNCHECKED_HASH
with zipfile.ZipFile(archive_path) as archive, zipfile.ZipFile("/output.zip", "w") as output:
    for name in archive.namelist():
        path, content = f"{archive_path}/{name}", archive.read(name)
        if path in loaded_paths:
            source_path = archive.extract(name, "/source")
            py_compile.compile(source_path, "/module.pyc", path, True, invalidation_mode=mode)
            with open("/module.pyc", "rb") as file:
                name, content = f"{name}c", file.read()
        output.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
`);
Deno.writeFileSync(outputPath, pyodide.FS.readFile("/output.zip"));
