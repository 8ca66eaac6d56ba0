// Run one step of `image.py`. No student code is involved.

import { startPyodide } from "./runtime.mjs";
import { saveSnapshot } from "./snapshot.mjs";

const [step, ...parameters] = Deno.args;
const readScript = (name) => Deno.readTextFileSync(new URL(name, import.meta.url));

if (step === "snapshot") {
  await saveSnapshot(JSON.parse(parameters[0]), readScript("preload.py"));
} else {
  const [runtimeDirectory, stdLibURL, inputPath, outputPath] = parameters;
  const pyodide = await startPyodide(runtimeDirectory, { stdLibURL });
  pyodide.runPython(readScript("compiler.py"));
  pyodide.FS.writeFile("/input.zip", Deno.readFileSync(inputPath));
  pyodide.runPython(`${step}(Path("/input.zip"), Path("/output"))`);
  Deno.writeFileSync(outputPath, pyodide.FS.readFile("/output"));
}
