import { api, url } from "../lib/api.js";
import { plural } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Badge, Confirm, Empty, Loaded, Page, Problem, Table, When } from "../lib/parts.js";

const pairedBy = ({ owner }) => (owner === "api:default" ? "you" : owner);

export function Connectors() {
  const connectors = useLoad(() => api.get("/api/connectors"), [], 3000);
  const action = useAction();
  const [code, setCode] = useState();
  const pair = () => action.run(async () => setCode(await api.post("/api/connectors/codes")));

  const columns = {
    Connector: ({ name, tools }) => html`<strong>${name}</strong><small>${plural(tools, "tool")}</small>`,
    "Paired by": pairedBy,
    State: ({ online, seen_at }) =>
      online ? html`<${Badge} tone="good">online<//>` : html`<${Badge} tone="warn">offline<//><small>Last seen <${When} time=${seen_at} /></small>`,
    Change: (connector) => html`<${Confirm} label="Remove" look="small danger" title="Remove the connector ${connector.name}?"
      action=${() => api.delete(url`/api/connectors/${connector.id}`)} onDone=${connectors.reload}>
      Agents can no longer reach this machine, which was paired by ${pairedBy(connector)}. To use it again, it has to be paired anew.
    <//>`,
  };
  return html`<${Page} title="Connectors" lead="A connector lets agents use a folder or MCP servers on someone's own machine, but only while they answer that person."
    actions=${html`<button class="primary" disabled=${action.busy} onClick=${pair}>Pair a machine</button>`}>
    <${Problem} error=${action.error} />
    ${code && instructions(code)}
    <${Loaded} from=${connectors}>${(list) => (list.length ? html`<${Table} columns=${columns} rows=${list} />` : none())}<//>
  <//>`;
}

const instructions = ({ command, expires_at }) => html`<section class="card stack tight" aria-label="Pairing command">
  <p>On your machine, go to the folder that agents may read when you chat here, and run:</p>
  <pre>${command}</pre>
  <small>Add <code>--write</code> to allow changes, or <code>--mcp FILE</code> to offer MCP servers. The code works once, and expires <${When} time=${expires_at} /></small>
</section>`;

const none = () => html`<${Empty} icon="connectors" title="No machine is paired">
  <p>Pair your own here. Members and admins pair theirs by sending the bot <code>/connector add</code> in a DM.</p>
<//>`;
