import { api, url } from "../lib/api.js";
import { useLoad } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { Icon } from "../lib/icons.js";
import { Badge, Empty, Loaded, Page } from "../lib/parts.js";
import { AgentForm } from "./agent-form.js";

// custom is null while the config leaves custom agents off.
async function loadAgents() {
  const [{ assistants }, { agents: custom }] = await Promise.all([
    api.get("/api/assistants"),
    api.get("/api/agents").catch((error) => (error.status === 403 ? { agents: null } : Promise.reject(error))),
  ]);
  return { assistants, custom };
}

export const Agents = ({ path }) => html`<${Screen} key=${path.join("/")} verb=${path[0]} name=${path[1]} />`;

function Screen({ verb, name }) {
  const agents = useLoad(loadAgents, [], verb ? 0 : 5000);
  const { assistants, custom } = agents.data ?? {};
  const edited = custom?.find((agent) => agent.name === name);
  if (custom && (verb === "new" || edited)) return html`<${AgentForm} agent=${edited} assistants=${assistants} />`;

  return html`<${Page} title="Agents" lead="An agent answers messages. Each has its own model, personality, skills and tools."
    actions=${custom && html`<a class="button primary" href="#/agents/new"><${Icon} name="plus" />New agent</a>`}>
    <${Loaded} from=${agents}>${() => html`
      <h2>From the config</h2>
      <div class="grid">${assistants.filter((agent) => !agent.custom).map(configuredCard)}</div>
      <h2>Made here or over the API</h2>
      ${custom?.length ? html`<div class="grid">${custom.map((agent) => customCard(agent, assistants))}</div>` : none(custom)}`}
    <//>
  <//>`;
}

const listed = (names) => (names ? names.join(", ") || "None" : "As in agents.defaults");
const chatLink = (id, name) => html`<a class="button small" href=${url`#/chat/+/${id}`} aria-label="Chat with ${name}">Chat</a>`;

const configuredCard = (agent) => html`<section key=${agent.assistant_id} class="card stack agent">
  <div class="row apart"><h3>${agent.name}</h3>${agent.default && html`<${Badge} tone="good">default<//>`}</div>
  ${agent.description && html`<p class="muted">${agent.description}</p>`}
  <dl class="facts"><dt>Model</dt><dd>${agent.model}</dd><dt>Mode</dt><dd>${agent.mode}</dd><dt>Skills</dt><dd>${listed(agent.skills)}</dd></dl>
  <div class="row">${chatLink(agent.assistant_id, agent.name)}</div>
</section>`;

function customCard(agent, assistants) {
  const running = assistants.find((assistant) => assistant.custom && assistant.assistant_id === agent.name);
  return html`<section key=${agent.name} class="card stack agent">
    <div class="row apart"><h3>${agent.name}</h3>${agent.read_only && html`<${Badge}>shared, read-only<//>`}</div>
    ${agent.description && html`<p class="muted">${agent.description}</p>`}
    <dl class="facts">
      <dt>Model</dt><dd>${agent.model ?? running?.model ?? "The default"}</dd>
      <dt>Tools</dt><dd>${listed(agent.tool_groups)}</dd>
      <dt>Skills</dt><dd>${listed(agent.skills)}</dd>
    </dl>
    ${agent.error && html`<p class="notice bad">${agent.error}</p>`}
    <div class="row">
      ${!agent.error && chatLink(agent.name, agent.name)}
      ${!agent.read_only && html`<a class="button small" href=${url`#/agents/edit/${agent.name}`} aria-label="Edit ${agent.name}">Edit</a>`}
    </div>
  </section>`;
}

const none = (enabled) => enabled
  ? html`<${Empty} icon="agents" title="No custom agents yet">
      <p>Give one a name and a personality, and talk to it at once, here or with <code>/agent</code> in any chat.</p>
      <a class="button" href="#/agents/new">Create an agent</a>
    <//>`
  : html`<${Empty} icon="agents" title="Custom agents are off">
      <p>To create agents here, add this line to the config and save it:</p>
      <code>agentsApi: {enabled: true}</code>
    <//>`;
