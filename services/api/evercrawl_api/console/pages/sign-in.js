import { Refusal } from "../lib/api.js";
import { html, useLayoutEffect } from "../lib/html.js";
import { signIn } from "../lib/session.js";
import { Field, Form, Submit, useDraft } from "../parts/forms.js";
import { Heading } from "../parts/layout.js";

export function SignInPage() {
  const { values, bind } = useDraft({ token: "" });
  useLayoutEffect(() => document.querySelector("[name=token]").focus(), []);

  async function submit() {
    const [token, wrong] = [values.token.trim(), new Refusal(401, { field: "token", message: "That token is wrong." })];
    if (!/^[ -~]+$/.test(token)) throw wrong; // no header could carry it
    await signIn(token).catch((error) => Promise.reject(error.status === 401 ? wrong : error));
  }

  return html`
    <div class="narrow sign-in stack">
      <${Heading} title="Sign in" about="Whoever runs this installation has its token." />
      <${Form} class="card padded stack" onSubmit=${submit}>
        <${Field} label="Token" type="password" required autocomplete="current-password" ...${bind("token")}
          hint="This browser keeps it until you sign out." />
        <${Submit}>Sign in<//>
      <//>
    </div>`;
}
