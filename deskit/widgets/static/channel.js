// The one way from a panel to Python. It keeps the panel in an honest state: live, waiting, or a picture.

const PATIENCE_MS = 1200;
const LOOK_EVERY_MS = 400;
const ASK_AGAIN_MS = 10000;
const NOTICES = {
  live: "",
  waiting: "Waiting for the kernel…",
  picture:
    "This is now a picture, because its kernel has restarted or stopped. " +
    "To make it live, run this cell after those above it, or choose Run ▸ Run All Cells.",
};

export class Channel {
  #name = Math.random();
  #sent = 0;
  #awaited = null;
  #held = null;
  #since = 0;
  #lastAsked = 0;

  constructor(model, root, kernelHasGone, signal) {
    Object.assign(this, { model, root, kernelHasGone });
    this.notice = Object.assign(document.createElement("p"), { className: "dk-notice", role: "status" });
    root.prepend(this.notice);
    const timer = setInterval(() => this.#look(), LOOK_EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    this.#show("live");
  }

  get isFree() {
    return !this.#awaited && !this.isClosed;
  }

  get isClosed() {
    return this.root.dataset.state === "picture";
  }

  send(message) {
    if (!this.#awaited) this.#since = performance.now();
    this.#awaited = `${this.#name}/${++this.#sent}`;
    this.#post(message);
  }

  /** Send it once the last message is answered. Of a drag, only the newest position is sent. */
  sendWhenFree(message) {
    if (this.#awaited) this.#held = message;
    else this.send(message);
  }

  heard(ticket) {
    if (ticket !== this.#awaited) return;
    const held = this.#held;
    this.#awaited = this.#held = null;
    this.#show("live");
    if (held) this.send(held);
  }

  #post(message) {
    this.#lastAsked = performance.now();
    if (this.kernelHasGone()) this.#show("picture");
    else this.model.send({ ...message, ticket: this.#awaited });
  }

  #look() {
    if (this.kernelHasGone()) this.#show("picture");
    else if (this.#awaited && performance.now() - this.#since > PATIENCE_MS) {
      this.#show("waiting");
      // The answer may have been lost while the connection was down.
      if (performance.now() - this.#lastAsked > ASK_AGAIN_MS) this.#post({ action: "hello" });
    }
  }

  #show(state) {
    if (this.root.dataset.state === state) return;
    this.root.dataset.state = state;
    this.notice.textContent = NOTICES[state];
    for (const place of this.root.querySelectorAll("[data-control]")) place.inert = state === "picture";
  }
}
