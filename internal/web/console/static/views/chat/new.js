import { api, url } from "../../lib/api.js";
import { changeDraft, draftOf, useDraft } from "../../lib/drafts.js";
import { go, useLoad } from "../../lib/hooks.js";
import { html, useLayoutEffect } from "../../lib/html.js";
import { Empty, Feed, Problem } from "../../lib/parts.js";
import { say } from "./live.js";
import { Prompt } from "./prompt.js";
import { BackToThreads } from "./thread.js";

const name = "+";

// NewThread creates its thread only with the first message, so that no empty ones pile up.
export function NewThread({ preferred }) {
  const agents = useLoad(() => api.get("/api/assistants"));
  const { agent: chosen, mode } = useDraft(name);
  useLayoutEffect(() => void (preferred && changeDraft(name, { agent: preferred })), []);
  const all = agents.data?.assistants ?? [];
  const gone = agents.data && !all.some((agent) => agent.assistant_id === chosen);
  const id = gone ? all.find((agent) => agent.default)?.assistant_id : chosen;
  const usualMode = all.find((agent) => agent.assistant_id === id)?.mode ?? "agent";

  // The thread's id follows from the message's key, so that a second try finds what the first has done.
  const onSend = async (message) => {
    const thread = `session_${message.key.slice(0, 12)}`;
    const made = await api.post("/api/threads", { thread_id: thread, assistant_id: id, mode });
    if (mode && made.mode !== mode) await api.patch(url`/api/threads/${thread}`, { mode });
    const next = await say(thread, message, id);
    changeDraft(next, { text: draftOf(name).text }); // what was typed meanwhile
    changeDraft(name, { text: "", mode: undefined, agent: undefined });
    go(url`/chat/${next}`);
  };
  return html`<section class="room">
    <header><${BackToThreads} /><div><h1>New chat</h1></div></header>
    <${Feed} label="Messages">
      <${Empty} icon="chat" title="Start a conversation">
        <p>In Agent mode the agent can change files and run commands. In Ask mode it only reads and answers. In Plan mode it proposes steps for you to confirm.</p>
        <p>Type <code>/help</code> for the commands.</p>
        <label class="row">Talk to
          <select value=${id} onChange=${({ target }) => changeDraft(name, { agent: target.value })}>
            ${all.map((agent) => html`<option value=${agent.assistant_id}>${agent.name}</option>`)}
          </select>
        </label>
      <//>
    <//>
    <footer>
      <${Problem} error=${agents.error} />
      <${Prompt} name=${name} mode=${mode ?? usualMode} onMode=${(mode) => changeDraft(name, { mode })} onSend=${onSend} />
    </footer>
  </section>`;
}
