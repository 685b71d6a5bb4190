// The SVG elements of a node and of an arrow. A model's text is only ever set as text.

const LINE_HEIGHT = 12.5;

export function svgElement(name, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

function textLines({ lines }) {
  const baseline = (at) => 4 + LINE_HEIGHT * (at - (lines.length - 1) / 2);
  return lines.map(([style, text], at) => svgElement("text", { class: style, y: baseline(at) }, text));
}

function flag({ severity }, x, y) {
  if (!severity) return [];
  const disc = svgElement("circle", { r: 8 });
  const sign = svgElement("text", { y: 4 }, severity === "problem" ? "!" : "?");
  return [svgElement("g", { class: "flag", transform: `translate(${x} ${y})` }, disc, sign)];
}

function group(shape, style, ...children) {
  const title = svgElement("title", {}, [shape.title, ...shape.remarks].join("\n"));
  const attributes = { class: `${style} ${shape.severity}`, "data-item": shape.id, role: "img", "aria-label": shape.title };
  return svgElement("g", attributes, title, ...children);
}

function outlineElement({ size, isEllipse }, style, margin) {
  const [x, y] = size.map((side) => side / 2 + margin);
  if (isEllipse) return svgElement("ellipse", { class: style, rx: x, ry: y });
  return svgElement("rect", { class: style, x: -x, y: -y, width: 2 * x, height: 2 * y, rx: 6 + margin });
}

export function nodeElement(node) {
  const [x, y] = node.size.map((side) => side / 2);
  const handle = svgElement(
    "g",
    { class: "handle", transform: `translate(${x + 5} 0)` },
    svgElement("circle", { class: "reach", r: 15, cx: 4 }),
    svgElement("circle", { r: 8 }),
    svgElement("path", { d: "M-4,0H4M1,-3L4,0L1,3" }),
  );
  const start = node.isFirst ? [svgElement("path", { class: "first", d: `M${-x - 24},-6v12m0,-6h23m-6,-4l6,4l-6,4` })] : [];
  const corner = node.isEllipse ? 0.75 : 1;
  const parts = [outlineElement(node, "rim", 5), outlineElement(node, "box", 0), ...start, ...textLines(node), handle];
  return group(node, "node", ...parts, ...flag(node, -x * corner, -y * corner));
}

export function arrowElement(arrow) {
  const label = svgElement("g", {}, ...textLines(arrow), ...flag(arrow, arrow.lines.length ? -arrow.size[0] / 2 - 6 : 0, 0));
  const parts = [svgElement("path", { class: "hit" }), svgElement("path", { class: "curve" }), svgElement("polygon"), label];
  return group(arrow, arrow.isDashed ? "edge cancel" : "edge", ...parts);
}

function setIfChanged(element, name, value) {
  if (element.getAttribute(name) !== value) element.setAttribute(name, value);
}

export const placeNode = (element, at) => setIfChanged(element, "transform", `translate(${at})`);

export function placeArrow(element, { path, head, label }) {
  const [, hit, curve, polygon, text] = element.children;
  setIfChanged(hit, "d", path);
  setIfChanged(curve, "d", path);
  setIfChanged(polygon, "points", head);
  placeNode(text, label);
}
