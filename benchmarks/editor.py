"""How quickly the editor answers, on 60 vertices: python -m benchmarks.editor

The peer for dragging is the same mouse over the same page with nothing held, which is the most frames that
the browser will give. The peer for a problem is a round trip to the kernel that does no work.
"""

import tempfile
from pathlib import Path
from statistics import median

from tests.browser.drawing import Drawing
from tests.browser.lab import running_lab

MODEL = """
names = [f"V{n}" for n in range(60)]
graph = EventGraph(
    "Sixty",
    state={f"X{n}": 0 for n in range(10)},
    vertices=[Vertex(name, f"X{n % 10} += 1") for n, name in enumerate(names)],
    edges=[Edge(a, b, "exponential(2)") for a, b in zip(names, names[1:])]
    + [Edge(a, b, 1, when="X0 < 5") for a, b in zip(names[::2], names[11::2])],
    positions={name: (150 * (n % 12), 100 * (n // 12)) for n, name in enumerate(names)},
)
Editor(graph)
"""

# One move of the pointer in each frame, as a browser delivers them.
FRAMES_A_SECOND = """async (svg, [x, y]) => {
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    let sent = 0;
    const count = (_kernel, {direction}) => { sent += direction === "send"; };
    kernel.anyMessage.connect(count);
    const began = performance.now();
    for (let frame = 0; frame < 180; frame++) {
        const at = {clientX: x + 80 * Math.sin(frame / 15), clientY: y + 40 * Math.cos(frame / 15)};
        svg.dispatchEvent(new PointerEvent("pointermove", {...at, pointerId: window.pressed, bubbles: true}));
        await new Promise(requestAnimationFrame);
    }
    kernel.anyMessage.disconnect(count);
    return [180000 / (performance.now() - began), sent];
}"""

# From a key to the frame in which the problem has come, or has gone.
KEY_TO_PAINT = """async (field, [text, isWrong]) => {
    const frame = () => new Promise(requestAnimationFrame), began = performance.now();
    field.value = text;
    field.dispatchEvent(new Event("input", {bubbles: true}));
    while (Boolean(document.querySelector(".node.problem")) !== isWrong) await frame();
    await frame();
    return performance.now() - began;
}"""

ROUND_TRIP = """async () => {
    const began = performance.now();
    await jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestKernelInfo();
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, running_lab(Path(scratch)) as lab:
        page = lab.run(MODEL)
        drawing = Drawing(page)
        page.evaluate("addEventListener('pointerdown', event => { window.pressed = event.pointerId; })")
        drawing.choose("Vertex V30")
        at = drawing.centre("Vertex V30")
        idle, _ = drawing.canvas.evaluate(FRAMES_A_SECOND, at)
        page.mouse.down()
        rate, sent = drawing.canvas.evaluate(FRAMES_A_SECOND, at)
        page.mouse.up()
        assert drawing.centre("Vertex V30") != at
        print(f"dragging: {rate:.0f} frames a second, {rate / idle:.2f} of the peer's; {sent} messages sent")
        peer = median(page.evaluate(ROUND_TRIP) for _ in range(20))
        times: dict[bool, list[float]] = {True: [], False: []}
        for _ in range(20):
            for text, is_wrong in (("X0 += Y", True), ("X0 += 1", False)):
                times[is_wrong].append(drawing.field("changes").evaluate(KEY_TO_PAINT, [text, is_wrong]))
        for what, taken in (("a problem shows", times[True]), ("a problem goes", times[False])):
            print(
                f"{what}: median {median(taken):.0f} ms, worst {max(taken):.0f}; "
                f"{median(taken) / peer:.1f} times the peer's {peer:.0f} ms"
            )
        lab.close()


if __name__ == "__main__":
    main()
