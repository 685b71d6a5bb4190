// The keyboard on the drawing, and the buttons that zoom it.

const WAYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE = 10;
const ZOOM_STEP = 1.25;

/** Each node comes before the arrows that leave it. */
function chooseNext(board, direction) {
  const order = [...board.nodes.keys()].flatMap((id) => [id, ...board.arrows.filter((arrow) => arrow.ends[0] === id && arrow.id > 0).map((arrow) => arrow.id)]);
  const place = order.indexOf(board.chosen.at(-1));
  const next = order.at(place < 0 ? Math.min(direction, 0) : (place + direction) % order.length);
  if (!next) return;
  board.choose([next]);
  board.viewport.reveal(board.element(next));
  board.svg.ariaActiveDescendantElement = board.element(next);
}

function nudge(board, [across, down]) {
  const nodes = board.chosenNodes;
  if (!nodes.length) {
    board.viewport.pan(-4 * NUDGE * across, -4 * NUDGE * down);
    return;
  }
  for (const node of nodes) node.at = [node.at[0] + NUDGE * across, node.at[1] + NUDGE * down];
  board.place();
  board.sendPlaces(`nudge ${board.chosen}`);
}

export function drawingKeys(board, { root, act }) {
  const { svg, viewport } = board;
  let copied = [];
  const views = { "zoom-in": () => viewport.zoom(ZOOM_STEP), "zoom-out": () => viewport.zoom(1 / ZOOM_STEP), fit: () => viewport.fit() };
  const remove = () => act({ action: "delete" });
  const plain = {
    "+": views["zoom-in"],
    "=": views["zoom-in"],
    "-": views["zoom-out"],
    0: views.fit,
    delete: remove,
    backspace: remove,
    escape: () => board.choose([]),
    enter: () => root.querySelector("[data-slot=form] [data-value]")?.focus(),
    f: () => root.querySelector("[data-role=full-screen]").click(),
    j: () => root.querySelector("[data-action=join] select")?.focus(),
    n: () => board.add(),
    t: () => act({ action: "tidy" }),
  };
  const withControl = {
    a: () => board.choose([...board.nodes.keys()]),
    c: () => (copied = board.chosen),
    v: () => act({ action: "copy", ids: copied }),
    d: () => act({ action: "copy" }),
  };
  const commandFor = ({ key, target, ctrlKey, metaKey, shiftKey, altKey }) => {
    const letter = key.toLowerCase();
    const isTypingARequest = target.closest("form");
    if (altKey) return null;
    if (ctrlKey || metaKey) {
      if (["z", "y"].includes(letter) && !isTypingARequest) return () => act({ action: letter === "y" || shiftKey ? "redo" : "undo" });
      return target === svg && withControl[letter];
    }
    if (target !== svg || board.isAwaitingAField || (shiftKey && key === "Enter")) return null;
    if (key in WAYS) return () => (shiftKey ? nudge(board, WAYS[key]) : chooseNext(board, WAYS[key][0] + WAYS[key][1]));
    return plain[letter];
  };
  root.addEventListener("keydown", (event) => {
    const command = !root.classList.contains("is-stepping") && commandFor(event);
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    command();
  });
  root.addEventListener("click", ({ target }) => views[target.dataset.role]?.());
}
