import { api } from "../lib/api.js";
import { accountName, agentName, capital, placeName } from "../lib/format.js";
import { useLoad, useSettled } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Badge, Empty, Field, Loaded, Page, Table, When } from "../lib/parts.js";

const pageSize = 100;
const results = {
  answered: ["answered", "good"], working: ["in progress"], command: ["command"], approval: ["needed approval", "warn"],
  silent: ["no reply"], stopped: ["stopped"], failed: ["failed", "bad"], undelivered: ["not delivered", "bad"],
  "over-budget": ["over budget", "bad"], throttled: ["throttled", "warn"], ignored: ["ignored"],
};

const columns = {
  When: ({ time }) => html`<${When} time=${time} />`,
  From: ({ name, person, rank }) => html`<strong>${person === "api:default" ? "The operator" : name}</strong><small>${rank} · ${person}</small>`,
  Where: ({ place, room_name: room, agent }) => html`${placeName(place, room)}${agent && html`<small>Agent ${agentName(agent)}</small>`}`,
  Outcome: ({ result }) => html`<${Badge} tone=${results[result][1]}>${results[result][0]}<//>`,
  Why: ({ rule, result, explanation }) =>
    html`<code>${rule}</code><small>${result === "working" ? "The reply is being written, or waits to be sent" : capital(explanation)}</small>`,
};

export function Messages() {
  const [typed, setTyped] = useState({ person: "", room: "", result: "" });
  const filter = useSettled(typed);
  // Each page but the first begins before the last message of the page above it.
  const [starts, setStarts] = useState([]);
  const query = new URLSearchParams({ ...filter, limit: pageSize + 1, before: starts.at(-1) ?? "" }).toString();
  const messages = useLoad(() => api.get(`/api/operator/messages?${query}`), [query], starts.length ? 0 : 3000);
  const { data: rooms = [] } = useLoad(() => api.get("/api/operator/rooms"));
  const bound = (name) => ({ value: typed[name], onInput: ({ target }) => (setTyped({ ...typed, [name]: target.value }), setStarts([])) });
  const turnTo = (starts) => (setStarts(starts), document.querySelector("main").scrollTo(0, 0));
  const show = (rows) => {
    if (!rows.length && !starts.length) return Object.values(filter).some(Boolean) ? html`<p class="notice">No message matches these filters.</p>` : none();
    return html`<${Table} columns=${columns} rows=${rows.slice(0, pageSize)} />
      ${(starts.length > 0 || rows.length > pageSize) && html`<div class="row apart">
        <button disabled=${!starts.length} onClick=${() => turnTo(starts.slice(0, -1))}>Newer</button>
        <small>Page ${starts.length + 1}</small>
        <button disabled=${rows.length <= pageSize} onClick=${() => turnTo([...new Set([...starts, rows[pageSize - 1].id])])}>Older</button>
      </div>`}`;
  };
  return html`<${Page} title="Messages" lead="Every message that reached the bot in the last 30 days, what came of it, and why.">
    <div class="filters" role="search">
      <${Field} label="Person"><input type="search" placeholder="Name or id" ...${bound("person")} /><//>
      <${Field} label="Room"><input type="search" placeholder="Name or id" list="rooms" ...${bound("room")} /><//>
      <datalist id="rooms">${rooms.map(({ place, name }) => html`<option value=${name || place.chat}>${accountName(place.account)}</option>`)}</datalist>
      <${Field} label="Outcome"><select ...${bound("result")}>
        <option value="">Any</option>
        ${Object.entries(results).map(([result, [text]]) => html`<option value=${result}>${capital(text)}</option>`)}
      </select><//>
    </div>
    <${Loaded} from=${messages}>${show}<//>
  <//>`;
}

const none = () => html`<${Empty} icon="messages" title="No message has reached the bot yet">
  <p>Write to it on one of its channels. If the message does not appear here, <code>parley doctor</code> finds out why.</p>
<//>`;
