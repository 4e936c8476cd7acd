// A value that lives outside any component. Those that `use` it are drawn again when it is set.

import { useLayoutEffect, useState } from "./html.js";

export class Shared {
  #listeners = new Set();

  constructor(value) {
    this.value = value;
  }

  set(value) {
    this.value = value;
    for (const listener of [...this.#listeners]) listener(value);
  }

  // Returns the function that stops listening.
  listen(listener) {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  use() {
    const [, redraw] = useState();
    useLayoutEffect(() => this.listen(() => redraw({})), []);
    return this.value;
  }
}
