// What the editor does beyond the drawing: the stepper in its place, downloads, the source, and the full screen.

/** The inner widget stands beside the editor's own element, so that neither hears the other's clicks. */
export function showingInner({ model, root, signal }) {
  const place = Object.assign(document.createElement("div"), { className: "dk-inner" });
  root.after(place);
  let [shown, view] = [null, null];
  const show = async (wanted) => {
    shown = wanted;
    const inner = wanted && (await model.widget_manager.get_model(wanted.slice("IPY_MODEL_".length)));
    const made = inner && (await model.widget_manager.create_view(inner));
    if (shown !== wanted) return;
    view?.remove();
    view = made;
    place.replaceChildren(...(view ? [view.el] : []));
    view?.trigger("displayed");
    root.classList.toggle("is-stepping", Boolean(view));
  };
  signal.addEventListener("abort", () => view?.remove());
  return { drawn: () => model.get("_inner") !== shown && show(model.get("_inner")) };
}

export function downloading({ model, root, act, signal }) {
  const view = Math.random();
  const receive = ({ name, content, to }) => {
    if (to !== view) return;
    const href = URL.createObjectURL(new Blob([Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0))]));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  model.on("msg:custom", receive);
  signal.addEventListener("abort", () => model.off("msg:custom", receive));
  root.addEventListener("change", ({ target }) => {
    if (target.dataset.role !== "save" || !target.value) return;
    act({ action: "save", key: target.value, view });
    target.value = "";
  });
  const [button, source] = ["[data-role=copy-source]", "[data-slot=source]"].map((part) => root.querySelector(part));
  button.addEventListener("click", () => {
    // A page that is not served securely has no clipboard, and the selection is left for Ctrl+C.
    getSelection().selectAllChildren(source);
    navigator.clipboard?.writeText(source.textContent);
  });
}

export function followingInTheSource({ root }) {
  const source = root.querySelector("[data-slot=source]");
  const follow = () => {
    const line = source.querySelector(".chosen")?.getBoundingClientRect();
    const { top, bottom, height } = source.getBoundingClientRect();
    if (line && (line.top < top || line.bottom > bottom)) source.scrollTop += line.top - top - height / 3;
  };
  return { drawn: (_frame, changed) => changed.includes(source) && follow() };
}

export function wholeScreen({ root }) {
  const toggle = () => (document.fullscreenElement ? document.exitFullscreen() : root.parentElement.requestFullscreen());
  root.querySelector("[data-role=full-screen]").addEventListener("click", toggle);
}
