// The shell: sign-in, navigation, and the view that the address names.
import { useMisaimed } from "./lib/aim.js";
import { api } from "./lib/api.js";
import { useAction, useLoad, usePath } from "./lib/hooks.js";
import { html, render, useEffect, useRef, useState } from "./lib/html.js";
import { Icon } from "./lib/icons.js";
import { Badge, Dialog, IconButton, Problem } from "./lib/parts.js";
import { Agents } from "./views/agents.js";
import { Approvals } from "./views/approvals.js";
import { Channels } from "./views/channels.js";
import { Chat } from "./views/chat.js";
import { Connectors } from "./views/connectors.js";
import { Messages } from "./views/messages.js";
import { Pairing } from "./views/pairing.js";
import { Playground } from "./views/playground.js";
import { Questions } from "./views/questions.js";
import { Schedules } from "./views/schedules.js";
import { Services } from "./views/services.js";
import { Sessions } from "./views/sessions.js";
import { Brand, SignIn, useSession } from "./views/signin.js";
import { Usage } from "./views/usage.js";

const views = [
  { name: "chat", title: "Chat", View: Chat },
  { name: "playground", title: "Playground", View: Playground },
  { name: "agents", title: "Agents", View: Agents },
  { name: "services", title: "Services", View: Services },
  { name: "channels", title: "Channels", View: Channels, opens: "Operate" },
  { name: "approvals", title: "Approvals", View: Approvals },
  { name: "questions", title: "Questions", View: Questions },
  { name: "pairing", title: "Pairing", View: Pairing },
  { name: "connectors", title: "Connectors", View: Connectors },
  { name: "schedules", title: "Schedules", View: Schedules },
  { name: "messages", title: "Messages", View: Messages, opens: "Inspect" },
  { name: "sessions", title: "Sessions", View: Sessions },
  { name: "usage", title: "Usage", View: Usage },
];

function App() {
  const session = useSession();
  if (session.checking) return null;
  return session.active ? html`<${Shell} onSignOut=${session.end} />` : html`<${SignIn} session=${session} />`;
}

function Shell({ onSignOut }) {
  const [name, ...path] = usePath();
  const view = views.find((view) => view.name === name) ?? views[0];
  const main = useRef();
  const misaimed = useMisaimed();
  useEffect(() => {
    document.title = `${view.title} · Parley`;
    main.current.scrollTo(0, 0);
  }, [view, path.join("/")]);
  return html`<div class="shell">
    <button class="skip" onClick=${() => main.current.focus()}>Skip to the content</button>
    <${Navigation} current=${view} onSignOut=${onSignOut} />
    <main ref=${main} tabindex="-1"><${view.View} path=${path} /></main>
    ${misaimed && html`<p class="toast" role="status">The page had just changed under your pointer, so that click did nothing. Check, and click again.</p>`}
  </div>`;
}

// needsAttention counts, for each view, what waits for the operator there.
async function needsAttention() {
  const paths = ["/api/operator/channels", "/api/approvals", "/api/operator/pairings", "/api/operator/config"];
  const [accounts, approvals, pairings, config] = await Promise.all(paths.map((path) => api.get(path)));
  const down = accounts.filter((account) => !["connected", "standby"].includes(account.state));
  return { channels: down.length + (config.refused ? 1 : 0), approvals: approvals.length, pairing: pairings.requests.length };
}

function Navigation({ current, onSignOut }) {
  const [open, setOpen] = useState(false);
  const { data: waiting = {} } = useLoad(needsAttention, [current], 4000);
  const leaving = useAction();
  return html`<div class="side ${open ? "open" : ""}">
    <header>
      <${Brand} />
      <${IconButton} icon=${open ? "close" : "menu"} label="Menu" aria-expanded=${open} onClick=${() => setOpen(!open)} />
    </header>
    <nav aria-label="Console">
      ${views.map((view) => html`
        ${view.opens && html`<p class="caption">${view.opens}</p>`}
        <a href="#/${view.name}" aria-current=${view === current ? "page" : null} onClick=${() => setOpen(false)}>
          <${Icon} name=${view.name} />${view.title}
          ${waiting[view.name] > 0 && html`<${Badge} tone="warn">${waiting[view.name]}<//>`}
        </a>`)}
      <footer>
        <button class="quiet" onClick=${switchTheme}><${Icon} name="theme" />Switch theme</button>
        <button class="quiet" onClick=${() => leaving.run(onSignOut)}><${Icon} name="leave" />Sign out</button>
      </footer>
    </nav>
    ${leaving.error && html`<${Dialog} title="You are still signed in" onClose=${() => leaving.run(() => {})}>
      <${Problem} error=${leaving.error} />
      <p>Only the gateway can sign you out. Try again once it runs, or delete this site's cookies in the browser.</p>
    <//>`}
  </div>`;
}

// The theme follows the system, unless the other one was chosen.
function switchTheme() {
  if (localStorage.theme) delete localStorage.theme;
  else localStorage.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  applyTheme();
}

function applyTheme() {
  document.documentElement.dataset.theme = localStorage.theme ?? "system";
}

applyTheme();
render(html`<${App} />`, document.body);
