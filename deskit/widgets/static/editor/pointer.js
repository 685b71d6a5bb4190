// What a mouse, a pen or a finger does on the drawing. Nothing is sent to Python until a drag ends.

import { arrowhead, holds, outline } from "./routes.js";
import { svgElement } from "./shapes.js";

const SLACK = 4;
const SNAP = 7;
const DOUBLE_CLICK_MS = 450;

const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

function moving(board, grabbed, down) {
  const from = board.viewport.pointOf(down);
  const starts = new Map(board.chosenNodes.map(({ id, at }) => [id, at]));
  const still = [...board.nodes.values()].filter(({ id }) => !starts.has(id));
  const put = (shift) => {
    for (const node of board.chosenNodes) node.at = starts.get(node.id).map((value, axis) => value + shift[axis]);
    board.place(starts);
  };
  return {
    move(event) {
      const [point, start] = [board.viewport.pointOf(event), starts.get(grabbed)];
      // A node lines up with any other that it nearly does.
      const lined = (value, axis) => still.find(({ at }) => Math.abs(at[axis] - value) < SNAP)?.at[axis] ?? value;
      put(start.map((value, axis) => lined(value + point[axis] - from[axis], axis) - value));
    },
    drop: () => board.sendPlaces(),
    cancel: () => put([0, 0]),
  };
}

function joining(board, source) {
  const [line, head] = [svgElement("path"), svgElement("polygon")];
  const band = board.layer.appendChild(svgElement("g", { class: "band" }, line, head));
  const aimAt = (target) => {
    for (const { id } of board.nodes.values()) board.element(id).classList.toggle("aimed", id === target?.id);
  };
  const cancel = () => {
    band.remove();
    aimAt(null);
  };
  return {
    move(event) {
      const point = board.viewport.pointOf(event);
      const start = outline(board.nodes.get(source), point);
      line.setAttribute("d", `M${start}L${point}`);
      head.setAttribute("points", arrowhead(point, start).head);
      aimAt(board.nodeAt(point));
    },
    drop(event) {
      cancel();
      const point = board.viewport.pointOf(event);
      const [own, target] = [board.nodes.get(source), board.nodeAt(point)];
      if (target) board.act({ action: "join", key: source, target: target.id });
      else if (own.isEllipse && !holds(own, point, 45) && isOver(board.svg, event)) board.add("vertex", point, source);
    },
    cancel,
  };
}

function isOver(element, { clientX, clientY }) {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return left < clientX && clientX < right && top < clientY && clientY < bottom;
}

function panning({ viewport }, down) {
  let last = down;
  return {
    move(event) {
      viewport.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    },
  };
}

function pinch({ viewport }, other, before, after) {
  viewport.pan((after.clientX - before.clientX) / 2, (after.clientY - before.clientY) / 2);
  const middle = { clientX: (other.clientX + after.clientX) / 2, clientY: (other.clientY + after.clientY) / 2 };
  viewport.zoom(apart(other, after) / (apart(other, before) || 1), viewport.pointOf(middle));
}

/** A click on a kind of node adds one, and so does dragging it on to the drawing. */
function palette(board, root) {
  let dragged = null;
  root.addEventListener("pointerdown", (event) => {
    dragged = null;
    event.target.closest("[data-slot=palette] [data-add]")?.setPointerCapture(event.pointerId);
  });
  root.addEventListener("pointerup", (event) => {
    if (!event.target.matches("[data-slot=palette] [data-add]") || isOver(event.target, event)) return;
    dragged = event.target;
    if (isOver(board.svg, event)) board.add(dragged.dataset.add, board.viewport.pointOf(event));
  });
  root.addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-add]");
    if (button && !(detail && button === dragged)) board.add(button.dataset.add);
  });
}

export function pointing(board, { root }) {
  const { svg, viewport } = board;
  const pointers = new Map();
  let [press, gesture, lastClick] = [null, null, null];

  const begin = ({ down, id, isOnRim }) => {
    if (!board.nodes.has(id)) return panning(board, down);
    if (isOnRim) return joining(board, id);
    if (!board.chosen.includes(id)) {
      board.mark([id]);
      press.hasChosen = true;
    }
    return moving(board, id, down);
  };
  const click = ({ down, id }) => {
    const isDouble = lastClick && down.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS && apart(down, lastClick) < 12;
    lastClick = isDouble ? null : down;
    const toggled = board.chosen.includes(id) ? board.chosen.filter((each) => each !== id) : [...board.chosen, id];
    if (id && down.shiftKey) board.choose(toggled);
    else if (id && isDouble) board.act({ action: "select", key: id });
    else if (isDouble) board.add(undefined, viewport.pointOf(down));
    else board.choose(id ? [id] : []);
  };
  const end = () => {
    press = gesture = null;
    board.isDragging = false;
  };

  svg.addEventListener("pointerdown", (down) => {
    if (down.button !== 0) return;
    svg.setPointerCapture(down.pointerId);
    svg.focus({ preventScroll: true });
    pointers.set(down.pointerId, down);
    gesture?.cancel?.();
    end();
    const id = Number(down.target.closest("[data-item]")?.dataset.item);
    if (pointers.size === 1) press = { down, id, isOnRim: Boolean(down.target.closest(".rim, .handle")) };
  });
  svg.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    pointers.set(event.pointerId, event);
    if (pointers.size === 2) pinch(board, [...pointers.values()].find((each) => each !== event), before, event);
    if (press && !gesture && apart(event, press.down) > SLACK) {
      gesture = begin(press);
      board.isDragging = true;
    }
    gesture?.move(event);
  });
  svg.addEventListener("pointerup", (event) => {
    pointers.delete(event.pointerId);
    if (press?.hasChosen) board.choose(board.chosen);
    if (gesture) gesture.drop?.(event);
    else if (press) click(press);
    end();
  });
  svg.addEventListener("pointercancel", (event) => {
    pointers.delete(event.pointerId);
    gesture?.cancel?.();
    end();
  });
  // The node under the mouse comes to the front, or a close neighbour's rim would cover its handle.
  svg.addEventListener("pointerover", ({ target, pointerType }) => {
    const node = pointerType !== "touch" && !pointers.size && target.closest(".node");
    const nodes = [...board.nodeLayer.children];
    if (node) node.before(...nodes.slice(nodes.indexOf(node) + 1));
  });
  // JupyterLab would take Shift and a click for a choice of several cells.
  svg.addEventListener("mousedown", (event) => event.shiftKey && event.stopPropagation());
  const wheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    viewport.zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 200), viewport.pointOf(event));
  };
  svg.addEventListener("wheel", wheel, { passive: false });
  palette(board, root);
}
