// The bar above each notebook of a site. Like deskit-panels, it is a JupyterLab extension with no build step.

(() => {
  const INTERRUPTS = ["notebook:interrupt-kernel", "kernelmenu:interrupt"];
  const PATIENCE_MS = 4000;
  const ROOT = new URL("../../../", document.currentScript.src);
  const KEPT = "Your work is saved in this browser only.";
  const BAR = `
    <a href="${ROOT}index.html">Course map</a>
    <progress aria-label="Loading Python" value="0"></progress>
    <span role="status"></span>
    <button data-action="restart" hidden>Restart Python</button>
    <button data-action="fresh" title="Open the course's present version beside your own">Fresh copy</button>
    <button data-action="download">Download to hand in</button>`;
  const STYLE = `
    .dk-site-bar { display: flex; align-items: center; gap: 10px; min-height: 40px; padding: 0 10px; white-space: nowrap;
      background: var(--jp-layout-color2); color: var(--jp-ui-font-color1); font-size: var(--jp-ui-font-size1); }
    .dk-site-bar a { color: var(--jp-content-link-color); text-decoration: underline; }
    .dk-site-bar span { flex: 1; white-space: normal; line-height: 1.2; }
    .dk-site-bar button { font: inherit; padding: 4px 10px; cursor: pointer; }`;

  const workers = new BroadcastChannel("deskit-site");
  /** For each connection to a kernel, the address to revoke to interrupt it. start.mjs says why. */
  const interruptAddresses = new Map();
  const bars = new Map();
  let sharedModules;

  class Bar {
    constructor(app, panel, node) {
      Object.assign(this, { app, panel, node });
      node.className += " dk-site-bar";
      node.innerHTML = BAR;
      node.addEventListener("click", ({ target }) => this[target.dataset.action]?.().catch((error) => this.say(error.message)));
      this.startLoading();
      panel.sessionContext.statusChanged.connect((_context, status) => this.follow(status));
      panel.context.saveState.connect((_context, state) => {
        if (state === "failed") this.say("This browser could not save your work. Download it now.");
      });
    }

    get kernel() {
      return this.panel.sessionContext.session?.kernel;
    }

    say(text) {
      this.node.querySelector("span").textContent = text;
    }

    startLoading() {
      this.isLoading = true;
      this.showProgress({ text: "Loading Python", share: 0 });
    }

    showProgress({ text, share }) {
      if (!this.isLoading) return;
      Object.assign(this.node.querySelector("progress"), { hidden: false, value: share });
      this.say(`${text.replace(/\.$/, "")}. You can read meanwhile.`);
    }

    follow(status) {
      if (status === "restarting") this.startLoading();
      if (status !== "idle" && status !== "busy") return;
      if (status === "busy" && !this.isLoading) return;
      clearTimeout(this.patience);
      this.isLoading = false;
      this.node.querySelector("progress").hidden = this.node.querySelector("[data-action=restart]").hidden = true;
      this.say(`Python is ready. ${KEPT}`);
    }

    interrupt() {
      if (this.kernel?.status !== "busy") return;
      URL.revokeObjectURL(interruptAddresses.get(this.kernel.clientId));
      clearTimeout(this.patience);
      this.patience = setTimeout(() => {
        this.node.querySelector("[data-action=restart]").hidden = false;
        this.say("The cell has not stopped. Restarting keeps all that you wrote, but you must run the cells again.");
      }, PATIENCE_MS);
    }

    async restart() {
      await this.panel.sessionContext.restartKernel();
    }

    /** It gives what is on the screen, so it works even if the browser cannot save. */
    async download() {
      const text = JSON.stringify(this.panel.context.model.toJSON(), null, 1);
      const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
      const download = this.panel.context.path.split("/").at(-1);
      Object.assign(document.createElement("a"), { href, download }).click();
    }

    async fresh() {
      const stem = this.panel.context.path.replace(/(-fresh\d+)?\.ipynb$/, "");
      const address = new URL(`files/${stem.split("/").map(encodeURIComponent).join("/")}.ipynb`, ROOT);
      const response = await fetch(address, { cache: "no-cache" });
      if (!response.ok) throw new Error("The course has no notebook of this name.");
      const { contents } = this.app.serviceManager;
      const exists = (path) => contents.get(path, { content: false }).catch(() => false);
      let number = 1;
      while (await exists(`${stem}-fresh${number}.ipynb`)) number += 1;
      const path = `${stem}-fresh${number}.ipynb`;
      await contents.save(path, { type: "notebook", format: "json", content: await response.json() });
      await this.app.commands.execute("docmanager:open", { path });
    }
  }

  async function activate(app) {
    const [lumino] = Object.values(sharedModules["@lumino/widgets"]);
    const { Widget } = (await lumino.get())();
    document.head.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
    // Without this, a browser that is short of room may remove a site's storage.
    navigator.storage?.persist?.();
    workers.addEventListener("message", ({ data }) => {
      if (data.address) interruptAddresses.set(data.session, data.address);
      else for (const bar of bars.values()) bar.showProgress(data);
    });
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(panel) {
        const widget = new Widget();
        bars.set(panel, new Bar(app, panel, widget.node));
        panel.contentHeader.addWidget(widget);
        panel.disposed.connect(() => bars.delete(panel));
      },
    });
    app.commands.commandExecuted.connect((_commands, { id }) => {
      if (INTERRUPTS.includes(id)) bars.get(app.shell.currentWidget)?.interrupt();
    });
    // So that reloading the page, or a bookmark, opens the same notebook.
    const keepTheAddress = () => {
      const panel = app.shell.currentWidget;
      if (bars.has(panel)) history.replaceState(history.state, "", `?path=${encodeURIComponent(panel.context.path)}`);
    };
    app.shell.currentChanged.connect(keepTheAddress);
    app.commands.commandExecuted.connect(keepTheAddress);
    document.addEventListener("visibilitychange", () => {
      for (const { context } of bars.keys()) if (document.hidden && context.model.dirty) context.save();
    });
  }

  const plugin = { id: "deskit-site:plugin", autoStart: true, activate };
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["deskit-site"] = {
    init: (scope) => void (sharedModules = scope),
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
