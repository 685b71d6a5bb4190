// Scrolling each slot to what the step did. scrollIntoView would move the notebook as well.

const NEWS = [".differs", ".marked, .changed", ":is(.dk-trace, .dk-entities) tbody tr:last-child"];

function boundsOf(elements) {
  const boxes = elements.map((element) => element.getBoundingClientRect());
  const [least, most] = [Math.min, Math.max].map((pick) => (side) => pick(...boxes.map((box) => box[side])));
  return new DOMRect(least("left"), least("top"), most("right") - least("left"), most("bottom") - least("top"));
}

/** Bring the first group of elements that fits, or else the last, into view. Do nothing if it is there. */
export function reveal(slot, groups, toTheMiddle) {
  const outer = slot.getBoundingClientRect();
  const zoom = outer.width / slot.offsetWidth;
  if (!zoom) return;
  for (const [start, room, size, scroll, whole] of [
    ["left", slot.clientWidth, "width", "scrollLeft", slot.scrollWidth],
    ["top", slot.clientHeight, "height", "scrollTop", slot.scrollHeight],
  ]) {
    if (whole <= room) continue;
    const candidates = groups.map(boundsOf);
    const inner = candidates.find((box) => box[size] / zoom <= room) ?? candidates.at(-1);
    const before = (inner[start] - outer[start]) / zoom;
    const after = before + inner[size] / zoom - room;
    if (before >= -1 && after <= 1) continue;
    slot[scroll] += toTheMiddle ? (before + after) / 2 : before < 0 ? before : Math.min(before, after);
  }
}

export function follow(slot) {
  if (slot.scrollHeight <= slot.clientHeight && slot.scrollWidth <= slot.clientWidth) return;
  const current = slot.querySelector(":is(.dk-picture, .dk-source) .current");
  if (current) {
    const near = slot.querySelectorAll(".involved, .ran, .edge:is(.true, .false) text");
    reveal(slot, [[current, ...near], [current]], true);
  } else {
    const news = NEWS.map((selector) => slot.querySelector(selector)).find(Boolean);
    if (news) reveal(slot, [[news]], false);
  }
}

export function following({ root, signal }) {
  // A panel has no size until it is on the page, or until its tab is chosen, and full screen changes it.
  const observer = new ResizeObserver(() => root.querySelectorAll("div[data-slot]").forEach(follow));
  observer.observe(root);
  signal.addEventListener("abort", () => observer.disconnect());
  return { drawn: (_frame, changed) => changed.forEach(follow) };
}
