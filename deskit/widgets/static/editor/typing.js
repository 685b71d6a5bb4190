// The fields of the form and the tables. Each key goes to Python, and no answer may undo a later key.

const FIELD = "[data-value]";

export function typing({ root, act, channel }) {
  const unsent = new Map();
  const filled = new WeakSet();
  const canvas = root.querySelector(".dk-canvas svg");
  let [visit, lastAction, isTouch] = [0, "", false];
  /** Keys that came between adding a part and the arrival of its form. */
  let early = null;

  const flush = () => {
    const messages = [...unsent.values()];
    unsent.clear();
    for (const message of messages) act(message);
  };
  root.addEventListener("input", ({ target }) => {
    if (!target.matches(FIELD)) return;
    unsent.set(target.name, { action: "type", name: target.name, text: target.value, visit });
    if (channel.isFree) flush();
  });
  root.addEventListener("focusin", () => (visit = Math.random()));
  root.addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType === "touch"));
  root.addEventListener("keydown", (event) => {
    const { key, target } = event;
    isTouch = false;
    if (event.defaultPrevented || event.isComposing) return;
    if (early !== null && key.length === 1 && !event.ctrlKey && !event.metaKey) early += key;
    else if (key === "Escape" && target !== canvas) canvas.focus();
    else if (key === "Enter" && !event.shiftKey && !event.ctrlKey && target.matches(`input${FIELD}`)) {
      const addRow = target.closest(".dk-rows")?.querySelector("[data-action=add_row]");
      (addRow ?? canvas).focus();
    } else return;
    event.preventDefault();
  });

  const lead = (name) => {
    const field = root.querySelector(`[name="${name}"]`) ?? root.querySelector(`[name^="${name.split(" ")[0]} "]`);
    // On a touch screen, the keyboard would cover the drawing.
    if (!field || (isTouch && lastAction !== "add_row")) return;
    field.focus({ preventScroll: true });
    const list = field.closest(".dk-rows, .dk-fields");
    list.scrollTop += Math.max(0, field.getBoundingClientRect().bottom + 34 - list.getBoundingClientRect().bottom);
    field.select?.();
    if (!early) return;
    field.value = early;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };

  return {
    acted({ action }) {
      if (action === "keep") return;
      if (action !== "type") flush();
      early = ["add", "join", "add_row", "declare"].includes(action) ? "" : null;
      lastAction = action;
    },
    drawn({ focus }) {
      if (channel.isFree) flush();
      const isSettled = channel.isFree;
      for (const field of root.querySelectorAll(FIELD)) {
        const isBeingTyped = field === document.activeElement && ["type", ""].includes(lastAction);
        const isStale = !filled.has(field) || (isSettled && !isBeingTyped);
        if (isStale && field.value !== field.dataset.value) field.value = field.dataset.value;
        filled.add(field);
      }
      if (!isSettled || ["type", ""].includes(lastAction)) return;
      const action = lastAction;
      if (focus) lead(focus);
      else if (document.activeElement === root) canvas.focus({ preventScroll: true });
      early = null;
      if (lastAction === action) lastAction = "";
    },
  };
}
