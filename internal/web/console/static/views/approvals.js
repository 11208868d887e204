import { api, url } from "../lib/api.js";
import { Approval, visible } from "../lib/approval.js";
import { agentName } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { Action, Empty, Loaded, Page, Problem, Table, When } from "../lib/parts.js";

const standingAddress = "/api/operator/standing-approvals";

export function Approvals() {
  const approvals = useLoad(() => Promise.all([api.get("/api/approvals"), api.get(standingAddress)]), [], 3000);
  const action = useAction();
  const decide = ({ id }, decision) => action.run(() => api.post(url`/api/approvals/${id}`, decision)).then(approvals.reload);
  const card = (approval) => html`<${Approval} key=${approval.id} approval=${approval} disabled=${action.busy} onDecide=${decide}>
    <small>The agent ${agentName(approval.assistant_id)} asks, for ${asker(approval)} · <a href=${url`#/sessions/${approval.session_id}`}>Session log</a></small>
  <//>`;
  const columns = {
    Call: ({ tool, subject, lapsed }) => html`<strong>${tool}</strong><pre>${visible(subject)}</pre>
      ${lapsed && html`<small>No longer in force, since someone else has changed the files that it works on.</small>`}`,
    Agent: ({ agent }) => (agent.startsWith("connector:") ? "Any, on your connector" : agentName(agent)),
    "Allowed by": ({ by, by_name: name, since }) => html`${name || by}<small><${When} time=${since} /></small>`,
    Change: ({ id }) => html`<${Action} label="Revoke" look="small danger" within=${action} call=${() => api.delete(standingAddress + url`/${id}`)} onDone=${approvals.reload} />`,
  };
  return html`<${Page} title="Approvals" lead="An agent asks before it runs a risky tool. These calls wait for a decision, from every channel and from the API.">
    <${Problem} error=${action.error} />
    <${Loaded} from=${approvals}>${([waiting, standing]) => html`
      ${waiting.length ? waiting.map(card) : none()}
      <h2>Standing approvals</h2>
      ${standing.length ? html`<${Table} columns=${columns} rows=${standing} />`
        : html`<p class="muted">There are none. “Always allow” makes one, which lets an agent repeat exactly that call without asking.</p>`}`}
    <//>
  <//>`;
}

const asker = ({ asked_by: id, asked_by_name: name }) => (id === "api:default" ? "you" : name ? `${name} (${id})` : id);

const none = () => html`<${Empty} icon="approvals" title="Nothing waits for approval">
  <p>When an agent asks to run a command, you can decide here, or where it asked.</p>
<//>`;
