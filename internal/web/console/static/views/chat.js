// The chat: the list of threads beside the open one. At #/chat a phone shows the list alone.
// #/chat/+ starts a thread; no thread can have that id.
import { api, url } from "../lib/api.js";
import { agentName, capital } from "../lib/format.js";
import { useLoad, useSettled } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Icon } from "../lib/icons.js";
import { Badge, Loaded, When } from "../lib/parts.js";
import { NewThread } from "./chat/new.js";
import { Thread } from "./chat/thread.js";

const pageSize = 100, mostThreads = 1000;

export function Chat({ path: [id, agent] }) {
  const [limit, setLimit] = useState(pageSize);
  const [typed, setTyped] = useState("");
  const query = useSettled(typed.trim());
  // A search reads every thread's messages, which is too much for a poll.
  const threads = useLoad(() => api.post("/api/threads/search", { limit, query }), [limit, id, query], query ? 0 : 5000);
  const show = (found) => html`
    ${!found.length && html`<p class="muted">${query ? "No thread has these words." : "Your threads, and the conversations of every channel, will be listed here."}</p>`}
    <ul>
      ${found.map((thread) => item(thread, thread.thread_id === id))}
      ${found.length === limit && html`<li key="">${limit < mostThreads
        ? html`<button class="quiet" onClick=${() => setLimit(limit + pageSize)}>Show older</button>`
        : html`<small>Search to find older ones.</small>`}</li>`}
    </ul>`;
  return html`<div class="chat ${id ? "" : "listing"}">
    <nav class="threads" aria-label="Threads">
      <header>
        <a class="button" href="#/chat/+"><${Icon} name="plus" />New chat</a>
        <input type="search" aria-label="Search all threads" placeholder="Search all threads" value=${typed} onInput=${({ target }) => setTyped(target.value)} />
      </header>
      <${Loaded} from=${threads}>${show}<//>
    </nav>
    ${id && id !== "+"
      ? html`<${Thread} key=${id} id=${id} onChange=${threads.reload} />`
      : html`<${NewThread} key=${agent} preferred=${agent} />`}
  </div>`;
}

const origin = (thread) => (thread.channel === "api" ? "" : `${capital(thread.channel)} · `) + agentName(thread.assistant_id);
const states = { busy: ["good", "working"], interrupted: ["warn", "needs approval"], error: ["bad", "failed"] };

function item(thread, isCurrent) {
  const [tone, state] = thread.awaits_answer ? ["warn", "awaits an answer"] : states[thread.status] ?? [];
  return html`<li key=${thread.thread_id}>
    <a href=${url`#/chat/${thread.thread_id}`} aria-current=${isCurrent ? "page" : null}>
      <span class="clip">${thread.title || "Untitled"}</span>
      ${thread.excerpt && html`<span class="clip muted excerpt">${thread.excerpt}</span>`}
      <small>
        <span class="clip">${origin(thread)}</span>
        ${state ? html`<${Badge} tone=${tone}>${state}<//>` : html`<${When} time=${thread.updated_at} />`}
      </small>
    </a>
  </li>`;
}
