// JupyterLite's kernel loads this, in its worker, in place of Pyodide's own entry point.
// It reports progress to the page, adds deskit, and lets the page interrupt a cell.
// A BroadcastChannel has no target origin, but the rule takes it for a window.
// oxlint-disable unicorn/require-post-message-target-origin

import { loadPyodide as loadPlainPyodide } from "./pyodide.mjs";

const MS_BETWEEN_LOOKS = 250;
const SIGINT = 2;
const SHARE_FOR_FETCHING = 0.6;
const page = new BroadcastChannel("deskit-site");

/** Report the bytes that this worker fetches, until the function that is returned is called. */
function reportFetching(total) {
  const plainFetch = self.fetch;
  const megabytes = (bytes) => Math.round(bytes / 1e6);
  let fetched = 0;
  const count = ({ length }) => {
    const isNews = megabytes(fetched + length) > megabytes(fetched);
    fetched = Math.min(total, fetched + length);
    const text = `Fetching Python: ${megabytes(fetched)} of ${megabytes(total)} MB`;
    if (fetched === total) page.postMessage({ text: "Starting Python", share: SHARE_FOR_FETCHING });
    else if (isNews) page.postMessage({ text, share: (SHARE_FOR_FETCHING * fetched) / total });
  };
  self.fetch = async (...request) => {
    const response = await plainFetch(...request);
    response.clone().body?.pipeTo(new WritableStream({ write: count })).catch(() => {});
    return response;
  };
  return () => (self.fetch = plainFetch);
}

/**
 * A busy worker gets no messages, and shared memory needs headers that most file servers do not send.
 * But it can see whether a blob's address still works, so the page interrupts it by revoking one.
 * Returns the function to call before each cell.
 */
function allowInterrupts(pyodide) {
  let address, session;
  let due = Infinity;
  const renew = (client) => {
    if (address) URL.revokeObjectURL(address);
    [address, session, due] = [URL.createObjectURL(new Blob()), client, Date.now() + MS_BETWEEN_LOOKS];
    page.postMessage({ session, address });
  };
  const isRevoked = () => {
    const request = new XMLHttpRequest();
    request.open("GET", address, false);
    try {
      request.send();
    } catch {
      return true;
    }
    return request.status !== 200;
  };
  pyodide.setInterruptBuffer({
    get 0() {
      if (Date.now() < due) return 0;
      due = Date.now() + MS_BETWEEN_LOOKS;
      if (!isRevoked()) return 0;
      renew(session);
      return SIGINT;
    },
    set 0(_cleared) {},
  });
  return renew;
}

async function fetchArchive(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name} is missing from the site`);
  return response.arrayBuffer();
}

export async function loadPyodide({ archive, bytesToFetch, ...options }) {
  try {
    const stopReporting = reportFetching(bytesToFetch);
    // `packages` only tells the kernel not to install them. They are in the archive.
    const [pyodide, packed] = await Promise.all([loadPlainPyodide({ ...options, packages: [] }), fetchArchive(archive)]);
    stopReporting();
    page.postMessage({ text: "Unpacking deskit", share: 0.7 });
    pyodide.unpackArchive(packed, "gztar", { extractDir: pyodide.runPython("import site; site.getsitepackages()[0]") });
    page.postMessage({ text: "Starting deskit", share: 0.85 });
    // The shell must come first, for deskit to give it %%stepper.
    pyodide.pyimport("pyodide_kernel");
    pyodide.pyimport("deskit.site.in_browser").start(allowInterrupts(pyodide));
    return pyodide;
  } catch (error) {
    page.postMessage({ text: `Python could not start (${error.message}). Check the connection, and reload the page.`, share: 0 });
    throw error;
  }
}
