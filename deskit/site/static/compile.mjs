// Run by Node.js as a site is built: start deskit as a browser will, and keep the bytecode of what it imports.

import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";

const [folder, archive, target] = process.argv.slice(2);
try {
  const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")));
  const pyodide = await loadPyodide({ indexURL: folder + sep });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(new Uint8Array(readFileSync(archive)), "tar", { extractDir });
  pyodide.mountNodeFS("/bytecode", target);
  // The kernel takes over Python's stderr, through which Pyodide would report a failure.
  pyodide.runPython(`
    import sys
    try:
        import pyodide_kernel
        from deskit.site.in_browser import write_bytecode
        write_bytecode("/bytecode")
    finally:
        sys.stderr, sys.excepthook = sys.__stderr__, sys.__excepthook__
  `);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
