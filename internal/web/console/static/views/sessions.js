import { api, send, url } from "../lib/api.js";
import { agentName, clock, count, parsed, placeName, pretty } from "../lib/format.js";
import { go, useAction, useLoad } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Icon } from "../lib/icons.js";
import { Choice, Dialog, Empty, Loaded, Page, Problem, Table, When } from "../lib/parts.js";

export const Sessions = ({ path: [id] }) => (id ? html`<${Log} key=${id} id=${id} />` : html`<${List} />`);

const titleOf = ({ title }) => title || "Untitled";

const columns = {
  Session: (session) => html`<a href=${url`#/sessions/${session.id}`}>${titleOf(session)}</a>
    <small>${session.id}${session.parent && html`, a part of <a href=${url`#/sessions/${session.parent}`}>another session</a>`}</small>`,
  Agent: ({ agent }) => agentName(agent),
  Where: ({ place, room_name: room, owner, owner_name: name }) => html`${placeName(place, room)}${place?.direct && html`<small>${name || owner}</small>`}`,
  Started: ({ created }) => html`<${When} time=${created} />`,
  "Last used": ({ updated }) => html`<${When} time=${updated} />`,
};

const pageSize = 100, mostSessions = 1000;

function List() {
  const [limit, setLimit] = useState(pageSize);
  const sessions = useLoad(() => api.get(`/api/operator/sessions?limit=${limit}`), [limit], 10000);
  return html`<${Page} title="Sessions" lead="A session is the log of one conversation. Open one to see exactly what the model was sent.">
    <${Loaded} from=${sessions}>${(rows) => (rows.length ? html`<${Table} columns=${columns} rows=${rows} />` : none())}<//>
    ${sessions.data?.length === limit && (limit < mostSessions
      ? html`<button onClick=${() => setLimit(limit + pageSize)}>Show older</button>`
      : html`<small>To find an older one, search the threads under Chat.</small>`)}
  <//>`;
}

const none = () => html`<${Empty} icon="sessions" title="No sessions yet">
  <p>The first message that an agent answers starts one.</p>
  <a class="button" href="#/chat/+">Start a chat</a>
<//>`;

// fork opens a copy that ends at an event. A sub-agent's or another user's session is no thread, so its copy is only a log.
async function fork({ id, thread_id: thread }, seq) {
  if (thread) go(url`/chat/${(await api.post(url`/api/threads/${thread}/branches`, { seq })).thread_id}`);
  else go(url`/sessions/${(await api.post(url`/api/operator/sessions/${id}/fork`, { at: seq })).id}`);
}

function Log({ id }) {
  const log = useLoad(() => api.get(url`/api/operator/sessions/${id}`));
  const session = log.data?.session;
  return html`<${Page} title=${session ? titleOf(session) : "Session"} back=${{ href: "#/sessions", label: "Sessions" }}
    lead=${session && `${id} · ${placeName(session.place, session.room_name)} · agent ${agentName(session.agent)}. Open a step/start event to see what the model was sent.`}
    actions=${session && html`<button onClick=${log.reload}>Refresh</button>
      ${session.thread_id && html`<a class="button" href=${url`#/chat/${session.thread_id}`}>Open in chat</a>`}`}>
    <${Loaded} from=${log}>${({ events }) => events.length
      ? html`<div class="card events">${events.map((event) => html`<${Event} key=${event.seq} session=${session} event=${event} />`)}</div>`
      : html`<p class="notice">Nothing has been said in this session.</p>`}
    <//>
  <//>`;
}

const ranks = ["guest", "member", "admin"]; // by the number that the log holds

const gists = {
  "turn/start": ({ speaker }) => `${speaker.name || speaker.id} (${ranks[speaker.rank]})`,
  "turn/end": ({ reason, failure }) => (failure ? `${reason}: ${failure}` : reason),
  "request/header": ({ system, tools = [] }) => `system prompt of ${count(system.length)} characters, ${tools.length} tools`,
  "step/start": ({ model }) => [model.provider, model.id].filter(Boolean).join("/"),
  "step/end": ({ usage, failure }) => failure ?? (usage && `${count(usage.input + (usage.cacheRead ?? 0) + (usage.cacheWrite ?? 0))} tokens in, ${count(usage.output)} out`),
  "assistant/message": ({ text, calls = [] }) => text || `calls ${calls.map((call) => call.name).join(", ")}`,
  "tool/call": ({ callId }) => callId,
  "approval/asked": ({ call }) => `${call.name} ${call.arguments}`,
  "approval/decided": ({ approved, by }) => `${approved ? "approved" : "denied"} by ${by.name || by.id}`,
  "mode/set": ({ mode }) => mode,
  "todos/set": ({ todos }) => `${todos?.length ?? 0} todos`,
};

const gist = ({ type, data }) => (gists[type]?.(data) ?? data.text ?? data.summary ?? "").slice(0, 200);

function Event({ session, event }) {
  const [open, setOpen] = useState(false);
  return html`<details class="event ${event.type === "turn/start" ? "turn" : ""}" onToggle=${({ target }) => setOpen(target.open)}>
    <summary>
      <small>${event.seq}</small><strong>${event.type}</strong><span class="clip muted">${gist(event)}</span><small>${clock(event.time)}</small>
    </summary>
    ${open && html`<${Details} session=${session} event=${event} />`}
  </details>`;
}

function Details({ session, event }) {
  const [showing, setShowing] = useState(false);
  const action = useAction();
  return html`<div class="stack tight">
    <div class="row">
      ${event.type === "step/start" && html`<button class="small primary" onClick=${() => setShowing(true)}>Show the request</button>`}
      <button class="small" disabled=${action.busy} onClick=${() => action.run(() => fork(session, event.seq))}><${Icon} name="fork" />Fork from here</button>
    </div>
    <${Problem} error=${action.error} />
    <pre tabindex="0">${pretty(event.data)}</pre>
    ${showing && html`<${Request} id=${session.id} seq=${event.seq} onClose=${() => setShowing(false)} />`}
  </div>`;
}

function Request({ id, seq, onClose }) {
  const address = url`/api/operator/sessions/${id}/requests/${seq}`;
  const body = useLoad(async () => (await send("GET", address)).text());
  const [form, setForm] = useState("indented");
  return html`<${Dialog} wide title="The request of event ${seq}" onClose=${onClose}>
    <div class="row apart">
      <${Choice} label="Form" options=${{ indented: "Indented", exact: "As sent" }} value=${form} onChange=${setForm} />
      <a class="button small" href=${address} download="${id}-${seq}.json">Download</a>
    </div>
    <${Loaded} from=${body}>${(text) => html`<pre tabindex="0">${form === "exact" ? text : pretty(parsed(text))}</pre>`}<//>
  <//>`;
}
