// Shows the page that the address names, and keeps it fresh.

import { Refusal } from "./api.js";
import { h, show } from "./dom.js";
import { addPage } from "./pages/add.js";
import { changesPage } from "./pages/changes.js";
import { offerPage } from "./pages/offer.js";
import { runPage } from "./pages/run.js";
import { shopPage } from "./pages/shop.js";
import { shopsPage } from "./pages/shops.js";
import { signInPage } from "./pages/sign-in.js";

const PAGES = { "": shopsPage, shops: shopsPage, shop: shopPage, run: runPage, offer: offerPage, changes: changesPage, add: addPage };
const RETRY_SECONDS = 3;
const main = document.querySelector("main");
const trouble = document.querySelector("#trouble");
let current;

// One visit to one page. What it started stops when the user leaves.
class View {
  isOpen = true;

  show(...parts) {
    if (this.isOpen) show(main, parts);
  }

  // Returns whether the work succeeded.
  async attempt(work) {
    try {
      await work();
      trouble.hidden = true;
      return true;
    } catch (error) {
      if (!this.isOpen) return false;
      const status = error instanceof Refusal && error.status;
      if (status === 401 || status === 404) {
        this.show(status === 401 ? signInPage(open) : h("p.card.empty", `Not found: ${error.message}`));
        this.isOpen = false;
      } else {
        Object.assign(trouble, { textContent: error.message, hidden: false });
      }
      return false;
    }
  }

  async every(seconds, work) {
    while (this.isOpen) {
      await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
      if (this.isOpen && !document.hidden) await this.attempt(work);
    }
  }
}

async function open() {
  if (current) current.isOpen = false;
  const view = (current = new View());
  const [, name = "", ...parts] = location.hash.split("/");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.section === (name === "changes" ? name : "shops") ? "page" : null;
  }
  main.replaceChildren();
  const page = Object.hasOwn(PAGES, name) ? PAGES[name] : shopsPage;
  if (!(await view.attempt(() => page(view, ...parts.map(decodeURIComponent))))) {
    setTimeout(() => view.isOpen && open(), RETRY_SECONDS * 1000);
  }
}

addEventListener("hashchange", open);
open();
