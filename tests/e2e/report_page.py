"""The page of --format html, in the terms of its reader."""

import colorsys

ROW_HEIGHT = 18


class Page:
    """Places across a canvas are fractions of its width."""

    def __init__(self, browser, tree):
        self.browser = browser
        self.tree = tree

    def __getattr__(self, name):
        return getattr(self.browser, name)

    def show(self, profile, *arguments, **options):
        self.open(profile.export(self.tree, "html", *arguments), **options)

    def point(self, selector, across, y):
        box = self.call(selector, "boundingBox")
        return box["x"] + across * box["width"], box["y"] + y

    def box(self, across, depth):
        return self.point("#flame-canvas", across, (depth + 0.5) * ROW_HEIGHT)

    def hover(self, across, depth):
        self.call("mouse", "move", *self.box(across, depth))
        return self.text("#tooltip")

    def names(self, depth, *places):
        return [self.hover(across, depth).split()[0] for across in places]

    def pixel(self, canvas, across, y):
        return self.evaluate(
            f"(c => [...c.getContext('2d').getImageData(c.width * {across}, {y}, 1, 1).data])"
            f"(document.getElementById('{canvas}'))"
        )

    def colour(self, across, depth):
        red, green, blue, _ = self.pixel("flame-canvas", across, depth * ROW_HEIGHT + 3)
        hue, _, saturation = colorsys.rgb_to_hls(red / 255, green / 255, blue / 255)
        limits = {15: "red", 50: "orange", 230: "blue", 290: "violet"}
        return "grey" if saturation < 0.15 else next(name for limit, name in limits.items() if hue * 360 < limit)

    def drag_range(self, start, end):
        self.call("mouse", "move", *self.point("#track", start, 10))
        self.call("mouse", "down")
        self.call("mouse", "move", *self.point("#track", end, 10), {"steps": 3})
        self.call("mouse", "up")

    def type_range(self, end, text):
        self.call(f"#range-{end}", "fill", text)
        self.press("Enter")

    def command(self):
        self.click("#copy")
        line = self.call("#command-line", "textContent")
        self.press("Escape")
        return line

    def search(self, query):
        self.call("#search", "fill", query)
        return self.text("#matched")

    def functions(self):
        """Each row's figures by the function's name, in the table's order."""
        return {row[-2]: row[:-2] for row in self.rows("#function-rows .row")}

    def status(self):
        return self.text("#flame-status")
