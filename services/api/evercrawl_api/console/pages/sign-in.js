import { hasToken, useToken } from "../api.js";
import { h } from "../dom.js";
import { heading, notice } from "../widgets.js";

export function signInPage(then) {
  const input = h("input", { id: "token", type: "password", required: "", pattern: " *[!-~]+ *", autocomplete: "current-password" });
  const submit = (event) => {
    event.preventDefault();
    useToken(input.value.trim());
    then();
  };
  return h(
    "div.narrow.stack",
    heading("Sign in", "Whoever runs this installation has its token."),
    hasToken() && notice("bad", "That token is wrong."),
    h("form.card.padded.stack", { submit }, h("div", h("label", { for: "token" }, "Token"), input), h("div", h("button.primary", "Sign in"))),
  );
}
