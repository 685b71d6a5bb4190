// The drawing as the browser has it. A move shows at once, and Python hears of it afterwards.

import { freePlace, holds, routesOf } from "./routes.js";
import { arrowElement, nodeElement, placeArrow, placeNode, svgElement } from "./shapes.js";
import { Viewport } from "./viewport.js";

const ACTIONS_THAT_LEAD_TO_A_PART = ["add", "copy", "join", "select"];

export class Board {
  nodes = new Map();
  arrows = [];
  chosen = [];
  isDragging = false;
  /** The kind of node that a double click adds. */
  lastKind = "";
  #elements = new Map();
  #lastAction = null;

  constructor({ root, act, channel, signal }) {
    Object.assign(this, { root, act, channel, svg: root.querySelector(".dk-canvas svg") });
    [this.arrowLayer, this.nodeLayer] = [svgElement("g"), svgElement("g")];
    this.layer = svgElement("g", {}, this.arrowLayer, this.nodeLayer);
    this.svg.append(this.layer);
    this.viewport = new Viewport(this.svg, this.layer);
    let fittedTo = "";
    const sizes = new ResizeObserver(() => {
      const { clientWidth } = this.svg;
      if (!clientWidth || fittedTo === clientWidth) return;
      fittedTo = clientWidth;
      this.viewport.fit();
    });
    sizes.observe(this.svg);
    signal.addEventListener("abort", () => sizes.disconnect());
  }

  /** Whether a node or an arrow is on its way, and with it the field that the next keys are meant for. */
  get isAwaitingAField() {
    return ["add", "join"].includes(this.#lastAction?.action);
  }

  acted(message) {
    if (message.action !== "keep") this.#lastAction = message;
  }

  drawn({ shapes, chosen }) {
    // Until Python has answered every message, its positions may be older than ours.
    const isBehind = this.isDragging || !this.channel.isFree;
    const ours = (shape) => (isBehind && this.nodes.get(shape.id)?.at) || shape.at;
    this.nodes = new Map(shapes.filter(({ at }) => at).map((shape) => [shape.id, { ...shape, at: ours(shape) }]));
    this.arrows = shapes.filter(({ ends }) => ends);
    this.#makeElements(shapes);
    this.place();
    this.mark(isBehind ? this.chosen : chosen);
    if (isBehind) return;
    const { action, ids } = this.#lastAction ?? {};
    const newest = this.element(chosen.at(-1));
    if (action === "tidy" || (["undo", "redo"].includes(action) && !this.#isAllInView())) this.viewport.fit();
    else if (newest && ACTIONS_THAT_LEAD_TO_A_PART.includes(action) && !(action === "select" && ids)) this.viewport.reveal(newest);
    this.#lastAction = null;
  }

  #isAllInView() {
    const [low, high] = [this.viewport.pointAt(0, 0), this.viewport.pointAt(...this.viewport.size)];
    return [...this.nodes.values()].every(({ at }) => at.every((value, axis) => low[axis] < value && value < high[axis]));
  }

  #makeElements(shapes) {
    const old = this.#elements;
    this.#elements = new Map();
    for (const shape of shapes) {
      const look = JSON.stringify({ ...shape, at: null });
      const isKept = old.get(shape.id)?.look === look;
      const element = isKept ? old.get(shape.id).element : (shape.at ? nodeElement : arrowElement)(shape);
      if (isKept) old.delete(shape.id);
      else (shape.at ? this.nodeLayer : this.arrowLayer).append(element);
      this.#elements.set(shape.id, { look, element });
    }
    for (const { element } of old.values()) element.remove();
  }

  element(id) {
    return this.#elements.get(id)?.element;
  }

  /** During a drag, only the arrows of the nodes that move are routed again. The rest follow when it ends. */
  place(moved) {
    const arrows = moved ? this.arrows.filter(({ ends }) => ends.some((end) => moved.has(end))) : this.arrows;
    for (const { id, at } of this.nodes.values()) placeNode(this.element(id), at);
    for (const [id, route] of routesOf(this.nodes, arrows)) placeArrow(this.element(id), route);
  }

  mark(ids) {
    this.chosen = ids;
    for (const [id, { element }] of this.#elements) element.classList.toggle("chosen", ids.includes(id));
  }

  choose(ids) {
    this.mark(ids);
    this.act({ action: "select", ids });
  }

  get chosenNodes() {
    return this.chosen.map((id) => this.nodes.get(id)).filter(Boolean);
  }

  nodeAt(point) {
    return [...this.nodes.values()].findLast((node) => holds(node, point, 12));
  }

  /** Tell Python where the chosen nodes now are. Moves with the same `burst` are undone together. */
  sendPlaces(burst) {
    this.act({ action: "move", places: Object.fromEntries(this.chosenNodes.map(({ id, at }) => [id, at])), burst });
  }

  /** Add a node at a point or, with none, beside the chosen node or the newest. */
  add(kind, point, source) {
    const offered = [...this.root.querySelectorAll("[data-add]")].map(({ dataset }) => dataset.add);
    this.lastKind = kind ?? [this.lastKind, "queue", "vertex"].find((each) => offered.includes(each));
    if (this.lastKind === "arrivals") this.lastKind = "";
    const [nodes, [width, height]] = [[...this.nodes.values()], this.viewport.size];
    const beside = this.chosenNodes.at(-1) ?? nodes.at(-1);
    const step = beside?.isEllipse ? 200 : 170;
    const wanted = beside ? [beside.at[0] + step, beside.at[1]] : this.viewport.pointAt(90, height * 0.45);
    const at = point ?? freePlace(nodes, wanted, step, this.viewport.pointAt(width - 65, 0)[0]);
    this.act({ action: "add", kind: kind ?? this.lastKind, at, source });
  }
}
