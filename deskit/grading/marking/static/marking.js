// The marking panel's keys. The focus stays in the points box from one answer to the next.

import { panelWith } from "../../../widgets/static/panel.js";

const MOVES = { PageUp: -1, PageDown: 1 };
const SCROLLS_PX = { ArrowUp: -60, ArrowDown: 60 };

function markingKeys({ root, act }) {
  root.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key in MOVES) act({ action: "move", key: MOVES[event.key] });
    else if (event.key in SCROLLS_PX) root.querySelector(".dk-answer").scrollBy(0, SCROLLS_PX[event.key]);
    else return;
    event.preventDefault();
  });
  const drawn = (frame, changed) => {
    const isNews = changed.some(({ dataset }) => ["form", "alerts"].includes(dataset.slot));
    if (!isNews || !root.contains(document.activeElement)) return;
    const box = root.querySelector('[name="points"]');
    box.focus({ preventScroll: true });
    box.select();
  };
  return { drawn };
}

export default panelWith(markingKeys);
