// Shows the page that the address names.

import { useBusy } from "./lib/busy.js";
import { html, render, useErrorBoundary, useLayoutEffect } from "./lib/html.js";
import { place } from "./lib/router.js";
import { openSession, session } from "./lib/session.js";
import { AddPage } from "./pages/add.js";
import { CataloguePage } from "./pages/catalogue.js";
import { ChangesPage } from "./pages/changes.js";
import { ComparePage } from "./pages/compare.js";
import { EditPage } from "./pages/edit.js";
import { FixPage } from "./pages/fix.js";
import { HomePage } from "./pages/home.js";
import { NotificationsPage } from "./pages/notifications.js";
import { OfferPage } from "./pages/offer.js";
import { ProductPage } from "./pages/product.js";
import { ReviewPage } from "./pages/review.js";
import { RunPage } from "./pages/run.js";
import { SearchPage } from "./pages/search.js";
import { ShopPage } from "./pages/shop.js";
import { ShopsPage } from "./pages/shops.js";
import { SignInPage } from "./pages/sign-in.js";
import { Header } from "./parts/header.js";
import { DeadEnd } from "./parts/layout.js";
import { Messages } from "./parts/messages.js";
import { Question } from "./parts/question.js";

const PAGES = new Map(Object.entries({
  "": { Page: HomePage },
  compare: { Page: ComparePage, section: "compare" },
  product: { Page: ProductPage, section: "compare" },
  review: { Page: ReviewPage, section: "review" },
  changes: { Page: ChangesPage, section: "changes" },
  shops: { Page: ShopsPage, section: "shops" },
  shop: { Page: ShopPage, section: "shops" },
  run: { Page: RunPage, section: "shops" },
  offer: { Page: OfferPage, section: "shops" },
  add: { Page: AddPage, section: "shops", writes: true },
  edit: { Page: EditPage, section: "shops", writes: true },
  fix: { Page: FixPage, section: "shops", writes: true },
  catalogue: { Page: CataloguePage, section: "catalogue" },
  notifications: { Page: NotificationsPage, section: "notifications" },
  search: { Page: SearchPage },
}));

function Visit({ name, parts, view, access }) {
  const [error] = useErrorBoundary((thrown) => reportError(thrown));
  const { Page, writes } = PAGES.get(name) ?? {};
  useBusy(!access);
  useLayoutEffect(() => {
    if (!document.activeElement?.closest("main, search")) document.querySelector("main").focus({ preventScroll: true });
  }, []);
  if (!access) return null;
  if (!access.isOpen) return html`<${SignInPage} />`;
  if (error) return html`<${DeadEnd} title="This page could not be shown">${error.message}<//>`;
  if (!Page) return html`<${DeadEnd} title="Not found">The console has no page at this address.<//>`;
  if (writes && !access.mayWrite) {
    return html`<${DeadEnd} title="Read only">Your token may look, but not change anything.<//>`;
  }
  return html`<${Page} parts=${parts} view=${view} />`;
}

function Console() {
  const [{ visit, ...here }, access] = [place.use(), session.use()];
  return html`
    <${Header} section=${PAGES.get(here.name)?.section} access=${access} />
    <main tabindex="-1" aria-busy="true"><${Visit} key=${visit} ...${here} access=${access} /></main>
    <${Messages} />
    <${Question} />`;
}

render(html`<${Console} />`, document.querySelector("#console"));
openSession();
