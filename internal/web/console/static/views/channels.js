import { api } from "../lib/api.js";
import { accountName, capital } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { Badge, Empty, Loaded, Page, When } from "../lib/parts.js";

const tones = { connected: "good", connecting: "warn", reconnecting: "warn", stopped: "bad" };

export function Channels() {
  const accounts = useLoad(() => api.get("/api/operator/channels"), [], 3000);
  const { data: config = {} } = useLoad(() => api.get("/api/operator/config"), [], 3000);
  return html`<${Page} title="Channels" lead="Your bot accounts, and whether each is connected.">
    ${config.refused && html`<section class="notice bad stack tight" role="alert">
      <strong>The saved config was refused, and Parley still runs on the one before it.</strong>
      <pre>${config.refused}</pre>
      <p>Correct the file and save it again. No restart is needed.</p>
    </section>`}
    ${config.needs_restart && html`<p class="notice warn">The saved config is in force, but for these settings, which need a restart: ${config.needs_restart.join(", ")}.</p>`}
    <${Loaded} from=${accounts}>${(list) => (list.length ? html`<div class="grid">${list.map(account)}</div>` : none())}<//>
  <//>`;
}

const account = (health) => html`<section class="card stack">
  <div class="row apart"><h2>${accountName(health.account)}</h2><${Badge} tone=${tones[health.state]}>${health.state}<//></div>
  <dl class="facts">
    <dt>Bot</dt><dd>${health.bot || "–"}</dd>
    ${health.shards && html`<dt>Shards</dt><dd>${health.shards.filter((state) => state === "connected").length} of ${health.shards.length} connected here</dd>`}
    <dt>Since</dt><dd><${When} time=${health.since} /></dd>
    <dt>Last error</dt><dd>${health.error ? html`${health.error} <small><${When} time=${health.error_at} /></small>` : "None"}</dd>
  </dl>
  ${health.state === "standby" && html`<p class="notice">Another node of the cluster holds this connection.</p>`}
  ${health.remedy && html`<p class="notice warn">${capital(health.remedy)}</p>`}
</section>`;

const none = () => html`<${Empty} icon="channels" title="No channel is set up">
  <p>Run <code>parley init</code> to connect a bot. The playground works without one.</p>
  <a class="button" href="#/playground">Open the playground</a>
<//>`;
