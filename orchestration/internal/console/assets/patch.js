// Brings a page up to date with a fresh copy of it.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// patch makes a node like its fresh copy in place, so that focus, typed text and unfolded details stay.
export function patch(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.matches("input, select, textarea, output, [data-own]")) return;
  if (node.matches("form")) return patchChildren(node, fresh);
  for (const { name } of [...node.attributes]) {
    if (name !== "open" && !fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  if (node.hasAttribute("data-keep")) patchCards(node, fresh);
  else patchChildren(node, fresh);
}

function patchChildren(node, fresh) {
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map((child) => child.id));
  all(":scope > [id]", node).filter((child) => !ids.has(child.id)).forEach((child) => child.remove());
  let at = node.firstChild;
  for (const child of wanted) {
    const kept = child.id && [...node.children].find((old) => old.id === child.id);
    while (kept && at && at !== kept && !at.id) {
      at = at.nextSibling;
      at.previousSibling.remove();
    }
    if (at && at.nodeName === child.nodeName && at.id === child.id) {
      patch(at, child);
      at = at.nextSibling;
    } else {
      kept && kept.remove();
      node.insertBefore(child, at);
    }
  }
  while (at) {
    const next = at.nextSibling;
    at.remove();
    at = next;
  }
}

// A request that has closed keeps its place while others are open, or their buttons would move under a finger.
function patchCards(list, fresh) {
  const copies = all(":scope > .card", fresh);
  const open = copies.filter((copy) => !copy.matches(".gone"));
  const shown = all(":scope > .card", list);
  if (!open.length || !shown.length) return patchChildren(list, fresh);
  list.querySelector(":scope > .empty")?.remove();
  for (const card of shown) {
    const copy = copies.find((other) => other.id === card.id);
    const { height } = card.getBoundingClientRect();
    if (copy) patch(card, copy);
    else if (!card.matches(".gone")) empty(card);
    else card.querySelector(".passing")?.remove();
    if (card.matches(".gone")) card.style.height = `${height}px`;
  }
  list.append(...open.filter((copy) => !shown.some((card) => card.id === copy.id)));
}

// Only its place is kept, since its content may have been erased.
function empty(card) {
  card.classList.add("gone");
  card.removeAttribute("data-item");
  card.removeAttribute("aria-labelledby");
  const link = Object.assign(document.createElement("a"), { href: `/requests/${card.id}`, textContent: "This request no longer waits here" });
  card.replaceChildren(link);
}
