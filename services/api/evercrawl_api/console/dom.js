// Builds elements. A string always becomes text, never markup.

function build(element, classes, parts) {
  element.classList.add(...classes);
  for (const part of parts.flat(Infinity)) {
    if (part == null || part === false) continue;
    if (part instanceof Node || typeof part !== "object") element.append(part);
    else {
      for (const [name, value] of Object.entries(part)) {
        if (typeof value === "function") element.addEventListener(name, value);
        else if (value != null) element.setAttribute(name, value);
      }
    }
  }
  return element;
}

// h("a.button", {href, click}, "text"): an object gives attributes and listeners, and the rest are children.
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

// What has not changed stays, so that a refresh takes away no focus and no selection.
export function show(holder, ...parts) {
  const fresh = h("div", parts);
  if (fresh.innerHTML !== holder.innerHTML) holder.replaceChildren(...fresh.childNodes);
}

export const route = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;
