import { api, url } from "../lib/api.js";
import { count, dollars } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Icon } from "../lib/icons.js";
import { Badge, Choice, Confirm, Dialog, Empty, Field, Loaded, Page, Problem, submitting, When } from "../lib/parts.js";

const tabs = { open: "Open", all: "All", taught: "Taught", sources: "Sources" };
const outcomes = {
  answered: ["answered", "good"],
  "nothing-found": ["nothing found", "warn"],
  "handed-over": ["handed over", "warn"],
  unfinished: ["not answered", "bad"],
};

export function Questions() {
  const [tab, setTab] = useState("open");
  const [limit, setLimit] = useState(100);
  const [lesson, setLesson] = useState();
  const review = useLoad(() => api.get(url`/api/operator/questions?limit=${limit}`), [limit], 10000);
  const known = useLoad(() => api.get("/api/operator/knowledge"), [tab], tab === "sources" ? 3000 : 0);
  const reload = () => (review.reload(), known.reload());
  const actions = html`<${Choice} label="Show" options=${tabs} value=${tab} onChange=${setTab} />
    <a class="button" href="/api/operator/questions/export" download><${Icon} name="download" />Export</a>`;
  return html`<${Page} title="Questions" lead="What was asked of agents with knowledge in the last 30 days." actions=${actions}>
    <${Loaded} from=${review}>${({ week, questions, more }) => html`
      <${Week} ...${week} />
      ${tab === "open" && html`<${Open} questions=${questions} onTeach=${setLesson} onChange=${reload} />`}
      ${tab === "all" && (questions.length ? questions.map((q) => html`<section key=${q.id} class="card stack">${question(q)}</section>`) : noQuestions())}
      ${tab === "all" && more > 0 && html`<button onClick=${() => setLimit(Math.min(limit + 200, 5000))}>Show older ones (${more})</button>`}`}
    <//>
    ${tab === "taught" && html`<${Loaded} from=${known}>${({ lessons }) => html`<${Lessons} lessons=${lessons} onTeach=${setLesson} onChange=${reload} />`}<//>`}
    ${tab === "sources" && html`<${Loaded} from=${known}>${({ sources }) => (sources.length ? sources.map(source) : noQuestions())}<//>`}
    ${lesson && html`<${Teach} lesson=${lesson} onClose=${() => (setLesson(), reload())} />`}
  <//>`;
}

const Week = ({ asked, answered, cost }) => asked > 0 && html`<p class="notice" role="status">
  In the last 7 days, <strong>${Math.round((100 * answered) / asked)}%</strong> of ${asked} questions were answered from the knowledge without a 👎. They
  cost <strong>${dollars(cost.usd)}</strong>${cost.unpricedTokens > 0 && ` and ${count(cost.unpricedTokens)} tokens of unknown price`}.
</p>`;

const link = (href, text) => (/^https?:/.test(href ?? "") ? html`<a href=${href} target="_blank" rel="noreferrer">${text}</a>` : text);

const question = (q) => html`<div class="stack tight">
  <p class="written"><strong>${q.question}</strong></p>
  <div class="row">
    <${Badge} tone=${outcomes[q.outcome][1]}>${outcomes[q.outcome][0]}<//>
    ${q.rating && html`<${Badge} tone=${q.rating === "up" ? "good" : "bad"}>${q.rating === "up" ? "👍 helpful" : "👎 not helpful"}<//>`}
    <small>${q.asker.name} · ${link(q.link, html`<${When} time=${q.time} />`)} · ${q.agent}</small>
  </div>
  ${q.answer && html`<p class="written muted">${q.answer}</p>`}
  ${q.sources.length > 0 && html`<small>Sources: ${q.sources.map((page, i) => html`${i > 0 && ", "}${link(page.link, page.path)}`)}</small>`}
</div>`;

function Open({ questions, onTeach, onChange }) {
  const dismiss = useAction();
  const groups = Object.values(Object.groupBy(questions.filter((q) => q.open), (q) => q.group));
  if (!questions.length) return noQuestions();
  if (!groups.length) return html`<${Empty} icon="check" title="No question is open"><p>One shows here when nothing was found for it, it got a 👎, or it was handed over.</p><//>`;
  return html`<${Problem} error=${dismiss.error} />${groups.map((group) => {
    const [first] = group, closes = group.map((q) => q.id);
    return html`<section key=${first.id} class="card stack">
      ${question(first)}
      ${group.length > 1 && html`<details><summary>${group.length - 1} more like this</summary><div class="stack">${group.slice(1).map(question)}</div></details>`}
      <div class="row">
        <button class="primary" onClick=${() => onTeach({ agent: first.agent, question: first.question.slice(0, 300), closes })}>Teach the answer</button>
        <button disabled=${dismiss.busy} onClick=${() => dismiss.run(() => api.post("/api/operator/questions/close", { closes })).then(onChange)}>Dismiss</button>
      </div>
    </section>`;
  })}`;
}

function Teach({ lesson, onClose }) {
  const save = useAction();
  const submit = submitting(async (form) => {
    const body = { ...lesson, ...Object.fromEntries(form) };
    if (await save.run(() => (lesson.id ? api.put(url`/api/operator/lessons/${lesson.id}`, body) : api.post("/api/operator/lessons", body)))) onClose();
  });
  return html`<${Dialog} title=${lesson.id ? "Edit the lesson" : "Teach the answer"} onClose=${onClose}>
    <form class="stack" onSubmit=${submit}>
      <p class="muted">Everyone who asks the agent may see both texts, so leave out anything personal.</p>
      <${Field} label="Question"><input name="question" maxlength="300" defaultValue=${lesson.question} /><//>
      <${Field} label="Answer"><textarea name="text" rows="6" maxlength="2000" required autofocus defaultValue=${lesson.text} /><//>
      <${Problem} error=${save.error} />
      <div class="row"><button class="primary" disabled=${save.busy}>Save</button></div>
    </form>
  <//>`;
}

const Lessons = ({ lessons, onTeach, onChange }) => html`
  <div class="row"><button onClick=${() => onTeach({})}><${Icon} name="plus" />Teach something</button></div>
  ${lessons.map((lesson) => html`<section key=${lesson.id} class="card stack tight">
    ${lesson.question && html`<p class="written"><strong>${lesson.question}</strong></p>`}
    <p class="written">${lesson.text}</p>
    <div class="row apart">
      <small>${lesson.author || "a member"} · <${When} time=${lesson.time} /> · ${lesson.agent}</small>
      <div class="row">
        <button onClick=${() => onTeach(lesson)}>Edit</button>
        <${Confirm} label="Remove" title="Remove this lesson?" action=${() => api.delete(url`/api/operator/lessons/${lesson.id}`)} onDone=${onChange}>${lesson.text}<//>
      </div>
    </div>
  </section>`)}`;

const source = (s) => html`<section key=${s.source} class="card stack tight">
  <h2 class="written">${s.source}</h2>
  <p>${s.refreshed ? html`${s.pages} pages, refreshed <${When} time=${s.refreshed} />.` : "It has not been read yet."}
    ${s.progress && Date.now() - new Date(s.progress.at) < 120e3 && ` A refresh is under way, and has read ${s.progress.read} so far.`}</p>
  ${s.error && html`<p class="notice bad">The last refresh failed: ${s.error}</p>`}
  ${s.skipped && html`<details><summary>${s.skippedCount} skipped</summary>${s.skipped.map(({ path, reason }) => html`<p class="written"><code>${path}</code>: ${reason}</p>`)}</details>`}
</section>`;

const noQuestions = () => html`<${Empty} icon="questions" title="There is nothing here yet">
  <p>Give an agent <code>knowledge</code> in the config. What people then ask it in rooms is listed here.</p>
<//>`;
