import { api } from "../lib/api.js";
import { forgetDrafts } from "../lib/drafts.js";
import { html, useEffect, useState } from "../lib/html.js";
import { Field, Problem, submitting } from "../lib/parts.js";

// takeToken moves the start-up link's token out of the address bar and the tab's history.
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", "#/chat");
  return token;
}

// useSession trades a token for the session cookie. The page never keeps the token.
export function useSession() {
  const [state, setState] = useState({ checking: true });
  const begin = (token) => api.post("/api/session", { token }).then(
    () => setState({ active: true }),
    (error) => resume(error), // an expired link is no reason to end a session that still holds
  );
  const resume = (refusal) => api.get("/api/session").then(
    () => setState({ active: true }),
    (error) => setState({ error: error.status === 401 ? refusal : error }),
  );
  const end = () => api.delete("/api/session").then(forgetDrafts).then(() => setState({}));
  useEffect(() => {
    const followLink = () => {
      const token = takeToken();
      return token && begin(token);
    };
    const expire = () => setState((state) => (state.active ? {} : state));
    if (!followLink()) resume();
    addEventListener("hashchange", followLink);
    addEventListener("signedout", expire);
    return () => {
      removeEventListener("hashchange", followLink);
      removeEventListener("signedout", expire);
    };
  }, []);
  return { ...state, begin, end };
}

export const Brand = () => html`<span class="brand"><img src="icon.svg" alt="" width="26" height="26" />Parley</span>`;

export const SignIn = ({ session }) => html`<main class="signin">
  <form class="card stack" onSubmit=${submitting((form) => session.begin(form.get("token").trim()))}>
    <${Brand} />
    <h1>Sign in</h1>
    <p class="muted">Open the link that Parley printed when it started, or paste what <code>parley token show</code> prints.</p>
    <${Field} label="Admin token"><input name="token" type="password" autocomplete="current-password" required autofocus /><//>
    <${Problem} error=${session.error} />
    <button class="primary">Sign in</button>
  </form>
</main>`;
