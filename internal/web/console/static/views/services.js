import { api, url } from "../lib/api.js";
import { connect } from "../lib/consent.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { Action, Badge, Empty, Loaded, Page, Problem, Table, When } from "../lib/parts.js";

export function Services() {
  const services = useLoad(() => api.get("/api/services"), [], 3000);
  const action = useAction();
  const button = (label, look, call) => html`<${Action} label=${label} look="small ${look}" within=${action} call=${call} onDone=${services.reload} />`;
  const columns = {
    Service: ({ name }) => html`<strong>${name}</strong>`,
    State: ({ connected }) => (connected ? html`<${Badge} tone="good">connected<//>` : html`<${Badge}>not connected<//>`),
    Since: ({ connected_at: since }) => since && html`<${When} time=${since} />`,
    Change: ({ name, connected }) =>
      connected ? button("Disconnect", "danger", () => api.delete(url`/api/services/${name}`)) : button("Connect", "primary", () => connect(name)),
  };
  return html`<${Page} title="Services" lead="Your accounts on other services, which agents use while they answer you here. Other people connect theirs by sending the bot /connect.">
    <${Problem} error=${action.error} />
    <${Loaded} from=${services}>${(list) => (list.length ? html`<${Table} id="name" columns=${columns} rows=${list} />` : none())}<//>
  <//>`;
}

const none = () => html`<${Empty} icon="services" title="No service asks for a sign-in">
  <p>A server that has <code>oauth: true</code> under <code>mcpServers</code> in the config appears here.</p>
<//>`;
