// The stepper's buttons, keys and timeline. The comparison has only some of them.

const STEPPING_KEYS = { ArrowRight: "step", ArrowLeft: "back", Home: "reset", Escape: "close" };
const SHORTEST_PLAY_INTERVAL_MS = 50;
const ACTIONS_THAT_LET_PLAY_GO_ON = ["view", "open", "unfold", "unfold_processes", "follow", "watch"];

export const byRole = (root, role) => root.querySelector(`[data-role="${role}"]`);

/** Call `respond(event)` for keys that are not being typed into a box. It returns whether it used the key. */
export function onKey(root, respond) {
  root.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input, select, textarea") && event.key !== "Escape";
    if (!isTyping && !event.altKey && !event.ctrlKey && !event.metaKey && respond(event)) event.preventDefault();
  });
}

export function steppingKeys({ root, act }) {
  onKey(root, ({ key, shiftKey }) => {
    if (key in STEPPING_KEYS) act({ action: key === "ArrowRight" && shiftKey ? "instant" : STEPPING_KEYS[key] });
    return key in STEPPING_KEYS;
  });
}

export function toolbarState({ root, channel, act }) {
  const [predict, timeline] = [byRole(root, "predict"), byRole(root, "timeline")];
  predict?.addEventListener("change", () => act({ action: "predict", key: predict.value }));
  timeline?.addEventListener("input", () => channel.sendWhenFree({ action: "goto", key: timeline.value }));
  const drawn = (frame) => {
    for (const tab of root.querySelectorAll('.dk-tabs [data-action="view"]')) tab.ariaPressed = tab.dataset.key === frame.view;
    // They are only dimmed, since a disabled button would drop the focus, and the arrow keys with it.
    for (const [action, isIdle] of [["step", frame.over], ["instant", frame.over], ["back", !frame.step]]) {
      root.querySelector(`.dk-toolbar [data-action="${action}"]`).classList.toggle("idle", isIdle);
    }
    if (predict) predict.value = frame.predict;
    // While the timeline is being dragged, it is ahead of the frame.
    if (timeline && (channel.isFree || !timeline.matches(":focus"))) {
      const end = 50 * 2 ** Math.max(0, Math.ceil(Math.log2(frame.furthest / 50)));
      Object.assign(timeline, { max: end, value: frame.step });
    }
  };
  return { drawn };
}

/** Play asks for more steps only once the last ones are shown, so a busy kernel builds up no backlog. */
export function playing({ root, channel, signal }) {
  const button = byRole(root, "play");
  if (!button) return;
  let timer = null;
  const stop = () => {
    if (timer) button.textContent = "Play";
    clearTimeout(timer);
    timer = null;
  };
  const tick = () => {
    const perSecond = Number(byRole(root, "speed").value);
    const interval = Math.max(SHORTEST_PLAY_INTERVAL_MS, 1000 / perSecond);
    if (channel.isFree) channel.send({ action: "play", key: Math.round((perSecond * interval) / 1000) });
    timer = setTimeout(tick, interval);
    button.textContent = "Pause";
    if (channel.isClosed) stop();
  };
  button.addEventListener("click", () => (timer ? stop() : tick()));
  byRole(root, "timeline").addEventListener("input", stop);
  document.addEventListener("deskit-interrupt", ({ target }) => target.contains(root) && stop(), { signal });
  signal.addEventListener("abort", stop);
  return {
    acted: ({ action }) => ACTIONS_THAT_LET_PLAY_GO_ON.includes(action) || stop(),
    drawn: (frame) => channel.isFree && (frame.over || frame.problem) && stop(),
  };
}

export function runningTo({ root }) {
  const [toggle, form] = [byRole(root, "run-to"), root.querySelector(".dk-run-to")];
  if (!toggle) return;
  const { elements } = form;
  const show = (isOpen) => {
    if (!isOpen && form.contains(document.activeElement)) toggle.focus({ preventScroll: true });
    form.hidden = !isOpen;
    toggle.ariaExpanded = isOpen;
    if (isOpen) elements[elements.kind.value].focus({ preventScroll: true });
  };
  toggle.addEventListener("click", () => show(form.hidden));
  elements.kind.addEventListener("change", () => {
    for (const { value } of elements.kind.options) elements[value].hidden = value !== elements.kind.value;
  });
  return { acted: () => show(false) };
}
