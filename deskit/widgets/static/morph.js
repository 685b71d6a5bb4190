// Changing a slot to match new HTML while keeping its elements, and so the focus, the scroll and any typing.

const IDENTITY = ["name", "data-action", "data-id"];

export function morph(slot, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(slot, template.content);
}

function morphChildren(parent, wanted) {
  const [had, wants] = [[...parent.childNodes], [...wanted.childNodes]];
  wants.forEach((node, at) => (had[at] ? morphNode(had[at], node) : parent.append(node)));
  for (const spare of had.slice(wants.length)) spare.remove();
}

function morphNode(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  const isAnother = (name) => node.getAttribute(name) !== wanted.getAttribute(name);
  if (node.nodeType !== Node.ELEMENT_NODE || node.nodeName !== wanted.nodeName || IDENTITY.some(isAnother)) {
    node.replaceWith(wanted);
    return;
  }
  if (node.nodeName === "INPUT" && isAnother("value")) node.value = wanted.value;
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (isAnother(name)) node.setAttribute(name, value);
  morphChildren(node, wanted);
}
