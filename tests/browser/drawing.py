"""Using the editor as a person does, with real mouse and key events."""

from playwright.sync_api import expect

_MIDDLE_OF_A_CURVE = """curve => {
    const {x, y} = curve.getPointAtLength(curve.getTotalLength() / 2).matrixTransform(curve.getScreenCTM());
    return {x, y};
}"""


class Drawing:
    def __init__(self, page, number=0):
        self.page, self.root = page, page.locator(".dk-editor").nth(number)
        self.canvas = self.root.locator(".dk-canvas svg")
        self.form = self.root.locator("[data-slot=form]")
        self.source = self.root.locator("[data-slot=source]")
        expect(
            self.root.locator("[data-role=kept], [data-role=not-kept]").filter(has_text="kept")
        ).to_be_visible()
        self.root.evaluate("root => root.scrollIntoView({block: 'center'})")

    def press(self, name):
        self.root.get_by_role("button", name=name).first.click()

    def part(self, title):
        return self.canvas.get_by_role("img", name=title, exact=True)

    def centre(self, title):
        box = self.part(title).locator(".box").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def choose(self, title):
        if "->" in title:
            point = self.part(title).last.locator(".curve").evaluate(_MIDDLE_OF_A_CURVE)
            self.page.mouse.click(point["x"], point["y"])
        else:
            self.page.mouse.click(*self.centre(title))
        self.expect_form(title)

    def expect_form(self, title):
        expect(self.form.locator("header b")).to_have_text(title.replace("->", "→"))

    def add(self, kind, name, at=None, **fields):
        """Click the kind's button or, if there is a place for it, drag the button there."""
        nodes = self.canvas.locator(".node")
        count = nodes.count()
        if at:
            self.root.get_by_role("button", name=f"+ {kind}").hover()
            corner = self.canvas.bounding_box()
            self.drag_to(corner["x"] + at[0], corner["y"] + at[1])
        else:
            self.press(f"+ {kind}")
        expect(nodes).to_have_count(count + 1)
        self.page.keyboard.type(name)
        self.expect_form(f"{kind} {name}")
        self.fill(**fields)

    def drag_to(self, x, y):
        self.page.mouse.down()
        self.page.mouse.move(x, y, steps=3)
        self.page.mouse.up()

    def join(self, source, target, **fields):
        self.page.mouse.move(*self.centre(source))
        handle = self.part(source).locator(".handle path").bounding_box()
        self.page.mouse.move(handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2)
        self.drag_to(*self.centre(target))
        kind = "Edge" if source.startswith("Vertex") else "Link"
        self.expect_form(f"{kind} {source.split()[1]} -> {target.split()[1]}")
        self.fill(**fields)

    def field(self, name):
        return self.form.get_by_label(name, exact=True)

    def fill(self, **fields):
        for name, text in fields.items():
            self.field(name).fill(str(text))

    def declare(self, kind, name, value):
        """Add a row to the table of variables, of settings, and so on."""
        self.root.locator(".dk-tabs").get_by_role("button", name=kind).click()
        self.root.get_by_role("button", name=f"Add {kind.lower()}", exact=True).click()
        expect(self.root.locator(".dk-row").last.locator("input").first).to_be_focused()
        self.page.keyboard.type(name)
        self.page.keyboard.press("Tab")
        self.page.keyboard.type(str(value))

    def expect_no_problems(self):
        expect(self.root.locator("[data-slot=remarks]")).to_contain_text("No problems")
