// A frame as HTML, with what only a browser knows written into it: shadow trees, frames, and hidden or struck text.
([frames, contents, isWhole, limit]) => {
  const inert = document.implementation.createHTMLDocument("");
  const parsed = (html) => Object.assign(inert.createElement("div"), { innerHTML: html });
  const childrenOf = (node) => {
    const assigned = node.localName === "slot" ? node.assignedNodes({ flatten: true }) : [];
    return assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
  };
  const copy = (node, isShown) => {
    if (frames.includes(node)) return parsed(isShown && node.checkVisibility() ? contents[frames.indexOf(node)] : "");
    const twin = inert.importNode(node, node.localName === "template");
    if (node.nodeType !== Node.ELEMENT_NODE) return twin;
    if (isShown && node.textContent && document.body?.contains(node) && node.localName !== "script") {
      const style = getComputedStyle(node);
      isShown = style.display !== "none";
      const mark = !isShown ? "display:none" : style.textDecorationLine.includes("line-through") ? "text-decoration:line-through" : "";
      if (mark) twin.setAttribute("style", mark);
    }
    if (!isWhole && node.localName === "a" && node.href) twin.setAttribute("href", node.href);
    for (const child of childrenOf(node)) twin.append(copy(child, isShown));
    return twin;
  };
  const root = document.documentElement;
  const html = root ? copy(root, true).outerHTML : "";
  return (isWhole ? "<!doctype html>" : "") + html.slice(0, limit);
}
