"""A built site on loopback, under a path of its own, in a Chromium that can reach nothing else."""

import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect

from deskit.site.preview import preview_server
from tests.browser.lab import CHROMIUM, QUIET, shared_playwright

PATIENCE_MS = 180_000
_NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# Otherwise a cell that is off the screen is not on the page.
_SHOW_ALL_CELLS = """() => {
    const { content } = jupyterapp.shell.currentWidget;
    content.notebookConfig = { ...content.notebookConfig, windowingMode: "none" };
}"""
_RUN_ALL = """async () => {
    await jupyterapp.commands.execute("notebook:run-all-cells");
    return jupyterapp.shell.currentWidget.context.model.toJSON().cells.flatMap(cell => cell.outputs ?? []);
}"""
_ADD_A_CELL = """source => {
    const { content } = jupyterapp.shell.currentWidget;
    content.model.sharedModel.addCell({ cell_type: "code", source });
    content.activeCellIndex = content.widgets.length - 1;
    window.running = jupyterapp.commands.execute("notebook:run-cell");
}"""
_OPEN = """async path => {
    const before = jupyterapp.shell.currentWidget;
    await before.context.save();
    await before.sessionContext.shutdown();
    before.dispose();
    await jupyterapp.commands.execute("docmanager:open", { path });
}"""
_ANSWER = """sources => {
    for (const cell of jupyterapp.shell.currentWidget.context.model.sharedModel.cells) {
        const answer = sources.find(source => source.split("\\n")[0] === cell.source.split("\\n")[0]);
        if (answer) cell.source = answer;
    }
}"""


class Site:
    def __init__(self, url, context):
        self.url, self.page, self.elsewhere = url, context.new_page(), []
        self.page.set_default_timeout(PATIENCE_MS)
        context.on("request", self._note)

    def _note(self, request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            self.elsewhere.append(request.url)

    def await_script(self, script, argument=None):
        """Playwright would wait for ever, so this fails in time, with the text of any dialog."""
        late = "fail(new Error(`No answer. ${document.querySelector('.jp-Dialog')?.innerText ?? ''}`))"
        limit = f"new Promise((_, fail) => setTimeout(() => {late}, {PATIENCE_MS}))"
        return self.page.evaluate(f"argument => Promise.race([({script})(argument), {limit}])", argument)

    def visit(self, path):
        self.page.goto(f"{self.url}lab/index.html?path={path}")
        self.wait_for_python()
        return self.page

    def open(self, path):
        """Close the present notebook and its kernel, and open another in the same page."""
        self.await_script(_OPEN, path)
        self.wait_for_python()

    def answer(self, sources):
        """Replace each cell that has the first line of one of these."""
        self.page.evaluate(_ANSWER, sources)

    def wait_for_python(self):
        expect(self.page.locator(".dk-site-bar:visible")).to_contain_text("is ready", timeout=PATIENCE_MS)
        self.page.evaluate(_SHOW_ALL_CELLS)

    def run_all(self):
        """Run the notebook, and return its errors and warnings."""
        outputs = self.await_script(_RUN_ALL)
        return [each for each in outputs if each["output_type"] == "error" or each.get("name") == "stderr"]

    def start(self, source):
        """Start a new cell at the end, and return where its output goes."""
        self.page.evaluate(_ADD_A_CELL, source)
        return self.page.locator(".jp-Notebook:visible .jp-CodeCell").last.locator(".jp-OutputArea")

    def run(self, source):
        output = self.start(source)
        self.await_script("() => running")
        return output


@contextmanager
def browsing(root, path):
    """Serve the folder `root`, in which the site is at `path`."""
    with preview_server(root, 0) as server, shared_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, _NO_OTHER_HOST])
        try:
            context = browser.new_context(viewport={"width": 1366, "height": 768})
            yield Site(f"http://127.0.0.1:{server.server_port}/{path}/", context)
        finally:
            browser.close()
            server.shutdown()
