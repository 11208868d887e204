import { api, url } from "../../lib/api.js";
import { Approval } from "../../lib/approval.js";
import { connect, Consent } from "../../lib/consent.js";
import { changeDraft, forgetDraft, useDraft } from "../../lib/drafts.js";
import { agentName, capital } from "../../lib/format.js";
import { go, useAction } from "../../lib/hooks.js";
import { html, useEffect, useState } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { Markdown } from "../../lib/markdown.js";
import { Action, Dialog, Empty, Feed, Field, IconButton, Loaded, Problem, submitting } from "../../lib/parts.js";
import { say, useThread } from "./live.js";
import { Panel } from "./panel.js";
import { Prompt } from "./prompt.js";
import { Transcript } from "./transcript.js";

export const BackToThreads = () => html`<a class="button quiet square narrow" href="#/chat" aria-label="All threads"><${Icon} name="back" /></a>`;

export function Thread({ id, onChange }) {
  const live = useThread(id);
  useEffect(onChange, [live.data?.status, live.data?.title]);
  if (live.error?.status === 404) {
    return html`<section class="room"><${Empty} icon="chat" title="There is no such thread">
      <p>It may have been deleted.</p><a class="button" href="#/chat/+">Start a chat</a>
    <//></section>`;
  }
  return html`<section class="room">
    ${live.data ? html`<${Conversation} thread=${live.data} live=${live} />` : html`<${Loaded} from=${live} />`}
  </section>`;
}

function Conversation({ thread, live }) {
  const id = thread.thread_id, address = url`/api/threads/${id}`;
  const { approvals, queued, context, active_run_id: run, plan_ready: planReady, retry_at: retryAt } = thread.values;
  const { reply } = useDraft(id);
  const action = useAction();
  const act = (call) => action.run(call).then(live.reload);
  const offer = (label, path, note) => !thread.read_only && html`<div class="row">
    <${Action} label=${label} look="primary" within=${action} call=${() => api.post(address + path)} onDone=${live.reload} /><small>${note}</small>
  </div>`;

  const onSend = async (message) => {
    const next = await say(id, message).finally(live.reload);
    if (next !== id) go(url`/chat/${next}`);
  };
  const fork = () => action.run(async () => go(url`/chat/${(await api.post(`${address}/branches`, {})).thread_id}`));
  const decide = (approval, decision) => act(() => api.post(url`/api/approvals/${approval.id}`, decision));
  const cancel = (run) => act(() => api.post(address + url`/runs/${run}/cancel`));

  return html`
    <${Heading} thread=${thread} onFork=${!action.busy && fork} onChange=${live.reload} />
    <div class="split">
      <div class="room">
        <${Feed} label="Messages">
          <${Transcript} thread=${thread} writing=${thread.status === "busy" && live.writing} />
          ${approvals.map((approval) => html`<${approval.service ? Consent : approval.question ? Question : Approval} key=${approval.id} approval=${approval} disabled=${action.busy}
            own=${!thread.read_only} onDecide=${decide} onConnect=${(service) => act(() => connect(service))} />`)}
          ${planReady && offer("Carry out the plan", "/plan/confirm", "or say what to change.")}
          ${thread.status === "error" && offer("Retry", "/retry")}
          ${retryAt && html`<p class="notice warn">The model is not answering. Parley keeps trying for up to 15 minutes.</p>${offer("Retry now", "/retry")}`}
          ${thread.status === "busy" && !retryAt && html`<p class="working">Working…</p>`}
          ${queued.map((message) => html`<${Queued} key=${message.run_id} message=${message} isNext=${message.run_id === run}
            onCancel=${!thread.read_only && (() => cancel(message.run_id))} />`)}
          ${reply && html`<section class="reply stack tight" aria-label="Answer to the command">
            <div class="row apart"><code>${reply.command}</code><${IconButton} icon="close" label="Dismiss" onClick=${() => changeDraft(id, { reply: undefined })} /></div>
            <${Markdown} text=${reply.text} />
          </section>`}
        <//>
        <footer>
          <${Problem} error=${live.error ?? action.error} />
          ${thread.read_only
            ? html`<div class="notice row apart">
                This conversation takes place ${["api", "schedule"].includes(thread.channel) ? "elsewhere" : `on ${capital(thread.channel)}`}, so you can only read it here.
                <button class="small" disabled=${action.busy} onClick=${fork}>Continue in a fork</button>
              </div>`
            : html`<${Prompt} name=${id} mode=${thread.mode} context=${context} run=${run} onSend=${onSend} onStop=${() => cancel(run)}
                onMode=${(mode) => act(() => api.patch(address, { mode }))} />`}
        </footer>
      </div>
      <${Panel} thread=${thread} onChange=${live.reload} />
    </div>`;
}

const Question = ({ approval }) => html`<section class="approval stack tight" aria-label="Question">
  <strong>Waiting for an answer</strong><p class="literal">${approval.question}</p>
</section>`;

const Queued = ({ message: { kind, content, uploads = [] }, isNext, onCancel }) => html`<div class="message user waiting">
  ${content && html`<p class="literal">${content}</p>`}
  ${uploads.map((name) => html`<small class="row"><${Icon} name="attach" />${name}</small>`)}
  <small class="row">
    ${kind === "inject" ? "A note for the agent's next step" : isNext ? "Starting…" : "Queued"}
    ${kind !== "inject" && !isNext && onCancel && html`<button class="small" onClick=${onCancel}>Cancel</button>`}
  </small>
</div>`;

function Heading({ thread, onFork, onChange }) {
  const [Opened, open] = useState();
  const { title, parent_thread_id: source } = thread;
  return html`<header>
      <${BackToThreads} />
      <div>
        <h1 class="clip" title=${title}>${title || "Untitled"}</h1>
        <small class="clip">
          ${source && html`<a href=${url`#/chat/${source}`}>Original</a> · `}${[agentName(thread.assistant_id), thread.values.context.model].filter(Boolean).join(" · ")}
        </small>
      </div>
      ${!thread.read_only && html`<${IconButton} icon="rename" label="Rename the thread" onClick=${() => open(() => Renaming)} />`}
      <a class="button quiet square" href=${url`#/sessions/${thread.session_id}`} aria-label="Session log" title="Session log"><${Icon} name="sessions" /></a>
      <${IconButton} icon="fork" label="Fork into a new thread" disabled=${!onFork} onClick=${onFork || null} />
      ${!thread.read_only && html`<${IconButton} icon="trash" label="Delete the thread" onClick=${() => open(() => Deletion)} />`}
    </header>
    ${Opened && html`<${Opened} thread=${thread} onClose=${() => (open(), onChange())} />`}`;
}

function Renaming({ thread, onClose }) {
  const action = useAction();
  const [title, setTitle] = useState(thread.title);
  const save = () => action.run(() => api.patch(url`/api/threads/${thread.thread_id}`, { metadata: { title: title.trim() || null } }).then(onClose));
  return html`<${Dialog} title="Rename the thread" onClose=${onClose}>
    <form class="stack" onSubmit=${submitting(save)}>
      <${Field} label="Title" hint="Leave it empty to use the first message.">
        <input maxlength="200" autofocus value=${title} onFocus=${({ target }) => target.select()} onInput=${({ target }) => setTitle(target.value)} />
      <//>
      <${Problem} error=${action.error} />
      <div class="row"><button class="primary" disabled=${action.busy}>Save</button><button type="button" onClick=${onClose}>Cancel</button></div>
    </form>
  <//>`;
}

function Deletion({ thread, onClose }) {
  const action = useAction();
  const remove = (form) => action.run(async () => {
    await api.delete(url`/api/threads/${thread.thread_id}?keep_files=${form.has("keep")}`);
    forgetDraft(thread.thread_id);
    go("/chat");
  });
  return html`<${Dialog} title="Delete this thread?" onClose=${onClose}>
    <form class="stack" onSubmit=${submitting(remove)}>
      <p class="written">“${thread.title || "Untitled"}” is deleted for good, with its messages and its log.</p>
      <label class="tick"><input type="checkbox" name="keep" />Keep its files on disk</label>
      <${Problem} error=${action.error} />
      <div class="row"><button class="danger" disabled=${action.busy}>Delete</button><button type="button" onClick=${onClose}>Cancel</button></div>
    </form>
  <//>`;
}
