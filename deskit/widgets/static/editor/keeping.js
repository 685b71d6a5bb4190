// Writing the drawing into its own cell, by way of deskit's JupyterLab extension, and saying whether that works.

const NO_EXTENSION = "only JupyterLab, Notebook 7 and JupyterLite let the editor write to its cell, once deskit is installed where they run.";
const NO_CELL = "the cell that called Editor(...) is not in this notebook.";
const WHAT_TO_DO = "Press Copy code and paste it into a cell, or the drawing goes when the kernel does.";

/** Return the cell that made the editor, which need not be the one that shows it, or else why there is none. */
function homeCell(root, { id, asRun }, lastId) {
  const detail = {};
  root.dispatchEvent(new CustomEvent("deskit-cells", { bubbles: true, detail }));
  if (!detail.cells) return { refusal: NO_EXTENSION };
  const withId = (wanted) => detail.cells.find((cell) => cell.id === wanted);
  const alike = detail.cells.filter(({ source }) => source.trim() === asRun.trim());
  const showing = detail.cells.find(({ node, source }) => node.contains(root) && source.includes("Editor"));
  // Not every kernel knows the id of the cell that it is running.
  const cell = withId(id) ?? withId(lastId) ?? (alike.length === 1 ? alike[0] : showing);
  if (!cell) return { refusal: NO_CELL };
  return cell.isLocked ? { refusal: "its cell or its notebook is read-only." } : { cell };
}

export function keeping({ model, root, act, channel, signal }) {
  const [status, alarm] = ["kept", "not-kept"].map((role) => root.querySelector(`[data-role=${role}]`));
  let [lastId, isDue, heldKey] = ["", true, null];

  const home = () => {
    const found = homeCell(root, model.get("_frame").keeping, lastId);
    lastId = found.cell?.id ?? lastId;
    return found;
  };
  const say = (refusal, isWritten) => {
    isDue = false;
    status.textContent = refusal ? "" : isWritten ? "✓ Kept in this notebook" : "Changes are kept in this notebook";
    alarm.textContent = refusal ? `⚠ This drawing is not being kept: ${refusal} ${WHAT_TO_DO}` : "";
    heldKey?.target.dispatchEvent(new KeyboardEvent("keydown", heldKey));
    heldKey = null;
  };
  const keep = () => {
    if (!isDue || !channel.isFree || !root.isConnected) return;
    const { cell, refusal } = home();
    const kept = model.get("_frame").keeping;
    if (refusal) say(refusal);
    else if (cell.source !== kept.old && cell.source !== kept.new) act({ action: "keep" });
    else {
      if (!kept.refusal && cell.source !== kept.new) cell.write(kept.new);
      say(kept.refusal, kept.new?.includes("drawing"));
    }
  };

  // The editor is not on the page until after its first frame.
  const arrival = new ResizeObserver(keep);
  arrival.observe(root);
  const watch = new MutationObserver(() => {
    for (const part of root.querySelectorAll(".dk-bar, .dk-body")) part.inert = channel.isClosed;
  });
  watch.observe(root, { attributeFilter: ["data-state"] });
  signal.addEventListener("abort", () => [arrival, watch].forEach((observer) => observer.disconnect()));
  // Running the cell must wait until the last keys have been written into it.
  const holdTheRun = (event) => {
    if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) || !isDue) return;
    heldKey = event;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("keydown", holdTheRun, { capture: true });

  return {
    acted(message) {
      message.cell = home().cell?.source;
      isDue = true;
    },
    drawn: keep,
  };
}
