// Looking at the picture: zooming, panning, going through its parts by keyboard, and full screen.

import { follow, reveal } from "./following.js";
import { byRole, onKey } from "./toolbar.js";

const ZOOM_STEP = 1.25;
const [LEAST_ZOOM, MOST_ZOOM] = [0.1, 4];
const PIXELS_THAT_MAKE_A_DRAG = 4;
// In full screen the panel keeps about this many of its own pixels, and so its text grows for a projector.
const [FULL_WIDTH, FULL_HEIGHT] = [1040, 640];

const stagesOf = (root) => [...root.querySelectorAll(".dk-stage")];
const pageZoom = (stage) => stage.getBoundingClientRect().width / stage.offsetWidth;

export function zooming({ root }) {
  if (!byRole(root, "fit")) return;
  const setMode = (mode) => {
    root.dataset.zoom = mode;
    byRole(root, "fit").ariaPressed = mode === "fit";
  };
  /** The point under the pointer stays where it is. With no pointer, the current event stays in view. */
  const zoomBy = (factor, pointer) => {
    const stage = pointer?.target.closest(".dk-stage") ?? stagesOf(root)[0];
    const picture = stage.querySelector(".dk-picture");
    if (!picture) return;
    const [was, { width, height }] = [picture.getBoundingClientRect(), picture.viewBox.baseVal];
    const scale = Math.min(was.width / width, was.height / height) / pageZoom(stage);
    root.style.setProperty("--zoom", Math.min(MOST_ZOOM, Math.max(LEAST_ZOOM, scale * factor)));
    setMode("chosen");
    if (!pointer) return stagesOf(root).forEach(follow);
    const now = picture.getBoundingClientRect();
    const slip = (start, size, at) => (now[start] + ((at - was[start]) * now[size]) / was[size] - at) / pageZoom(stage);
    stage.scrollBy(slip("left", "width", pointer.clientX), slip("top", "height", pointer.clientY));
  };
  const toggleFit = () => {
    setMode(root.dataset.zoom === "fit" ? "" : "fit");
    stagesOf(root).forEach(follow);
  };
  const moves = { "+": () => zoomBy(ZOOM_STEP), "-": () => zoomBy(1 / ZOOM_STEP), 0: toggleFit };
  moves["="] = moves["+"];
  for (const [role, key] of [["zoom-in", "+"], ["zoom-out", "-"], ["fit", "0"]]) {
    byRole(root, role).addEventListener("click", moves[key]);
  }
  onKey(root, ({ key }) => key in moves && (moves[key](), true));
  for (const stage of stagesOf(root)) {
    // A pinch on a touchpad arrives as the wheel with Ctrl.
    stage.addEventListener("wheel", (event) => {
      if (!event.ctrlKey) return;
      event.preventDefault();
      zoomBy(ZOOM_STEP ** -Math.max(-1, Math.min(1, event.deltaY / 40)), event);
    });
  }
}

/** A finger scrolls the stage by itself, so this is only for the mouse. */
export function panning({ root }) {
  for (const stage of stagesOf(root)) {
    let last = null;
    stage.addEventListener("pointerdown", (event) => {
      last = event.pointerType === "mouse" && event.button === 0 && event.target.closest(".dk-picture") ? event : null;
    });
    stage.addEventListener("pointermove", (event) => {
      if (!last || !event.buttons) return;
      const [across, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
      if (!stage.hasPointerCapture(event.pointerId) && Math.hypot(across, down) < PIXELS_THAT_MAKE_A_DRAG) return;
      // The capture also keeps the end of a drag from being a click on a vertex.
      stage.setPointerCapture(event.pointerId);
      stage.scrollBy(across / pageZoom(stage), down / pageZoom(stage));
      last = event;
    });
  }
}

export function partsByKeyboard({ root }) {
  onKey(root, ({ key, target }) => {
    const [stage, way] = [target.closest(".dk-stage"), { ArrowDown: 1, ArrowUp: -1 }[key]];
    const parts = stage && way ? [...stage.querySelectorAll('[data-action][tabindex="-1"]')] : [];
    if (!parts.length) return false;
    const next = parts.includes(target)
      ? parts.at((parts.indexOf(target) + way) % parts.length)
      : (stage.querySelector(".current") ?? parts.at(-1));
    next.focus({ preventScroll: true });
    reveal(stage, [[next]], true);
    return true;
  });
}

export function fullScreen({ root, signal }) {
  // The panel's parent is what fills the screen, since a browser lets that element have no zoom of its own.
  const toggle = () => (document.fullscreenElement ? document.exitFullscreen() : root.parentElement.requestFullscreen());
  const scale = () => {
    const isFull = document.fullscreenElement === root.parentElement;
    root.style.zoom = isFull ? Math.max(1, Math.min(innerWidth / FULL_WIDTH, innerHeight / FULL_HEIGHT)) : "";
    byRole(root, "full-screen").ariaPressed = isFull;
  };
  byRole(root, "full-screen").addEventListener("click", toggle);
  onKey(root, ({ key }) => key === "f" && (toggle(), true));
  document.addEventListener("fullscreenchange", scale, { signal });
  window.addEventListener("resize", scale, { signal });
}
