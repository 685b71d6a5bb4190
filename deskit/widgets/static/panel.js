// What every panel does in the browser: it sends clicks and forms to Python, and shows each frame that comes back.

import { Channel } from "./channel.js";
import { kernelWatch, listenHoweverLate } from "./connection.js";
import { morph } from "./morph.js";

const EDITING_KEYS = "acvxyz";

/** Keys such as b and d d would edit the notebook. Its shortcuts with Ctrl, Alt or Shift+Enter go through. */
function belongsToThePanel({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
  if (ctrlKey || metaKey) return target.matches(":read-write") && EDITING_KEYS.includes(key.toLowerCase());
  return !altKey && !(shiftKey && key === "Enter" && !target.matches("textarea"));
}

function forwardActions(root, act) {
  const side = (control) => control.closest("[data-side]")?.dataset.side;
  const press = (control) => act({ action: control.dataset.action, key: control.dataset.key, side: side(control) });
  root.addEventListener("click", ({ target }) => {
    const control = target.closest("[data-action]:not(form)");
    if (control) press(control);
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    const form = event.target;
    act({ ...Object.fromEntries(new FormData(form, event.submitter)), action: form.dataset.action, side: side(form) });
  });
  root.addEventListener("keydown", (event) => {
    if (!belongsToThePanel(event)) return;
    event.stopPropagation();
    const { key, target } = event;
    if (target.matches("g[data-action]") && (key === "Enter" || key === " ")) press(target);
    else if (key === "Enter" && target.matches("input, select") && target.form && !event.isComposing) {
      target.form.requestSubmit();
      target.select?.();
    } else return;
    event.preventDefault();
  });
}

/** Put ipywidgets' own sliders and menus in their places on the page. */
async function embedControls({ model, root, channel, signal }) {
  for (const place of root.querySelectorAll("[data-control]")) {
    const name = place.dataset.control;
    const control = await model.widget_manager.get_model(model.get("_controls")[name].slice("IPY_MODEL_".length));
    const view = await model.widget_manager.create_view(control);
    place.append(view.el);
    view.trigger("displayed");
    for (const part of place.querySelectorAll('[role="slider"], select')) part.ariaLabel = place.dataset.label ?? name;
    // ipywidgets lets the reading of this kind of slider be typed over, and then ignores what was typed.
    place.querySelector(".widget-readout")?.removeAttribute("contenteditable");
    // The control sends its own message. Ours follows it, so its answer shows that the panel is up to date.
    view.listenTo(control, "change:index", () => setTimeout(() => channel.sendWhenFree({ action: "ping" })));
    signal.addEventListener("abort", () => view.remove());
  }
}

function fillSlots(root, slots, shown) {
  const hadFocus = root.contains(document.activeElement);
  const changed = [...root.querySelectorAll("[data-slot]")].filter(({ dataset }) => slots[dataset.slot] !== shown[dataset.slot]);
  for (const slot of changed) morph(slot, (shown[slot.dataset.slot] = slots[slot.dataset.slot]));
  if (hadFocus && !root.contains(document.activeElement)) root.focus({ preventScroll: true });
  return changed;
}

/**
 * Return a widget's definition. Each feature is called with the panel's parts, and may return
 * `acted(message)`, which hears of each action, and `drawn(frame, changedSlots)`.
 */
export function panelWith(...features) {
  async function render({ model, el }) {
    const kernelHasGone = await kernelWatch(model);
    el.innerHTML = model.get("_page");
    const root = el.firstElementChild;
    const closing = new AbortController();
    const channel = new Channel(model, root, kernelHasGone, closing.signal);
    const act = (message) => {
      for (const hook of hooks) hook?.acted?.(message);
      channel.send(message);
    };
    const parts = { model, root, channel, act, signal: closing.signal };
    const hooks = features.map((feature) => feature(parts));
    forwardActions(root, act);

    const shown = {};
    const draw = () => {
      const frame = model.get("_frame");
      channel.heard(model.get("_answered"));
      const changed = fillSlots(root, frame.slots, shown);
      for (const hook of hooks) hook?.drawn?.(frame, changed);
      // Work is asked for a slice at a time, so a click or another cell never waits for more than one.
      if (frame.busy && channel.isFree) channel.send({ action: "work" });
    };
    model.on("change", draw);
    channel.send({ action: "hello" });
    draw();
    // deskit's JupyterLab extension tells of the stop button, which cannot reach a kernel between two slices.
    const stop = ({ target }) => target.contains(root) && model.get("_frame").busy && act({ action: "stop" });
    document.addEventListener("deskit-interrupt", stop, { signal: closing.signal });
    await embedControls(parts);
    return () => {
      closing.abort();
      model.off("change", draw);
    };
  }
  return { initialize: ({ model }) => listenHoweverLate(model), render };
}
