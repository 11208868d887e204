import { api, url } from "../lib/api.js";
import { agentName, count, dollars, plural } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Icon } from "../lib/icons.js";
import { Markdown } from "../lib/markdown.js";
import { Action, Badge, Choice, Confirm, Dialog, Empty, Field, Loaded, Page, Problem, submitting, When } from "../lib/parts.js";

const tabs = { open: "Open", all: "All", taught: "Taught", sources: "Sources" };
const outcomes = {
  answered: ["answered", "good"],
  "nothing-found": ["not in the documents", "warn"],
  "handed-over": ["handed to a person", "warn"],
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
  return html`<${Page} title="Questions" lead="What people asked in the last 30 days of agents that answer from your documents." actions=${actions}>
    <${Loaded} from=${review}>${({ week, questions, more }) => html`
      ${["open", "all"].includes(tab) && html`<${Week} ...${week} />`}
      ${tab === "open" && html`<${Open} questions=${questions} onTeach=${setLesson} onChange=${reload} />`}
      ${tab === "all" && (questions.length ? questions.map((q) => html`<section key=${q.id} class="card stack">${question(q)}</section>`) : noQuestions())}
      ${tab === "all" && more > 0 && html`<button onClick=${() => setLimit(Math.min(limit + 200, 5000))}>Show older (${more} more)</button>`}`}
    <//>
    ${tab === "taught" && html`<${Loaded} from=${known}>${({ lessons }) => html`<${Lessons} lessons=${lessons} onTeach=${setLesson} onChange=${reload} />`}<//>`}
    ${tab === "sources" && html`<${Loaded} from=${known}>${({ sources }) => (sources.length ? sources.map(source) : noQuestions())}<//>`}
    ${lesson && html`<${Teach} lesson=${lesson} onClose=${() => (setLesson(), reload())} />`}
  <//>`;
}

const Week = ({ asked, answered, cost }) => asked > 0 && html`<p class="notice" role="status">
  In the last 7 days, <strong>${Math.round((100 * answered) / asked)}%</strong> of ${asked} questions were answered from your documents and not rated unhelpful. Together they cost${" "}
  <strong>${dollars(cost.usd)}</strong>${cost.unpricedTokens > 0 && ` and ${count(cost.unpricedTokens)} tokens of unknown price`}.
</p>`;

const link = (href, text) => (/^https?:/.test(href ?? "") ? html`<a href=${href} target="_blank" rel="noreferrer">${text}</a>` : text);

const question = (q) => html`<div class="stack tight">
  <p class="written"><strong>${q.question}</strong></p>
  <div class="row">
    <${Badge} tone=${outcomes[q.outcome][1]}>${outcomes[q.outcome][0]}<//>
    ${q.rating && html`<${Badge} tone=${q.rating === "up" ? "good" : "bad"}>${q.rating === "up" ? "rated helpful" : "rated unhelpful"}<//>`}
    <small>${q.asker.name} · ${link(q.link, html`<${When} time=${q.time} />`)} · agent ${agentName(q.agent)}</small>
  </div>
  ${q.answer && html`<div class="answer" tabindex="0"><${Markdown} text=${q.answer} /></div>`}
  ${q.sources.length > 0 && html`<small>Sources: ${q.sources.map((page, i) => html`${i > 0 && ", "}${link(page.link, page.path)}`)}</small>`}
</div>`;

function Open({ questions, onTeach, onChange }) {
  const dismiss = useAction();
  const groups = Object.values(Object.groupBy(questions.filter((q) => q.open), (q) => q.group));
  if (!questions.length) return noQuestions();
  if (!groups.length) return html`<${Empty} icon="check" title="No question is open"><p>A question is open if the documents had no answer, if its answer was rated unhelpful, or if it was handed to a person.</p><//>`;
  return html`<${Problem} error=${dismiss.error} />${groups.map((group) => {
    const [first] = group, closes = group.map((q) => q.id);
    return html`<section key=${first.id} class="card stack">
      ${question(first)}
      ${group.length > 1 && html`<details class="more"><summary>${group.length - 1} more like this</summary><div class="stack">${group.slice(1).map(question)}</div></details>`}
      <div class="row">
        <button class="small primary" onClick=${() => onTeach({ agent: first.agent, question: first.question.slice(0, 300), closes })}>Teach the answer</button>
        <${Action} label="Dismiss" look="small" within=${dismiss} call=${() => api.post("/api/operator/questions/close", { closes })} onDone=${onChange} />
      </div>
    </section>`;
  })}`;
}

function Teach({ lesson, onClose }) {
  const save = useAction();
  const submit = submitting(async (form) => {
    // An edit sends only what was changed, so that it undoes nothing that was saved elsewhere.
    const body = { ...(!lesson.id && lesson), ...Object.fromEntries([...form].filter(([name, value]) => value !== lesson[name])) };
    if (await save.run(() => (lesson.id ? api.put(url`/api/operator/lessons/${lesson.id}`, body) : api.post("/api/operator/lessons", body)))) onClose();
  });
  return html`<${Dialog} title=${lesson.id ? "Edit the lesson" : "Teach the answer"} onClose=${onClose}>
    <form class="stack" onSubmit=${submit}>
      <p class="muted">The agent may quote the question and the answer to anyone, so leave out anything personal.</p>
      <${Field} label="Question"><input name="question" maxlength="300" defaultValue=${lesson.question} /><//>
      <${Field} label="Answer"><textarea name="text" rows="6" maxlength="2000" required autofocus defaultValue=${lesson.text} /><//>
      <${Problem} error=${save.error} />
      <div class="row"><button class="primary" disabled=${save.busy}>Save</button><button type="button" onClick=${onClose}>Cancel</button></div>
    </form>
  <//>`;
}

const Lessons = ({ lessons, onTeach, onChange }) => html`
  <div class="row"><button onClick=${() => onTeach({})}><${Icon} name="plus" />Teach something</button></div>
  ${!lessons.length && html`<p class="muted">Nothing has been taught yet. A lesson is an answer of your own, which the agent searches like your documents.</p>`}
  ${lessons.map((lesson) => html`<section key=${lesson.id} class="card stack tight">
    ${lesson.question && html`<p class="written"><strong>${lesson.question}</strong></p>`}
    <p class="written">${lesson.text}</p>
    <div class="row apart">
      <small>Taught by ${lesson.author || "a member"} · <${When} time=${lesson.time} /> · agent ${agentName(lesson.agent)}</small>
      <div class="row">
        <button class="small" onClick=${() => onTeach(lesson)}>Edit</button>
        <${Confirm} label="Remove" look="small danger" title="Remove this lesson?" action=${() => api.delete(url`/api/operator/lessons/${lesson.id}`)} onDone=${onChange}>${lesson.text}<//>
      </div>
    </div>
  </section>`)}`;

const source = (s) => html`<section key=${s.source} class="card stack tight">
  <h3 class="written">${s.source}</h3>
  <p>${s.refreshed ? html`${plural(s.pages, "page")}, refreshed <${When} time=${s.refreshed} />.` : "It has not been read yet."}
    ${s.progress && Date.now() - new Date(s.progress.at) < 120e3 && ` A refresh is under way, and has read ${plural(s.progress.read, "file")} so far.`}</p>
  ${s.error && html`<p class="notice bad">The last refresh failed: ${s.error}</p>`}
  ${s.skipped && html`<details class="more"><summary>${plural(s.skippedCount, "file")} skipped</summary>${s.skipped.map(({ path, reason }) => html`<p class="written"><code>${path}</code>: ${reason}</p>`)}</details>`}
</section>`;

const noQuestions = () => html`<${Empty} icon="questions" title="There is nothing here yet">
  <p>Give an agent your documents with <code>knowledge</code> in the config. The questions that people then ask it in rooms are listed here.</p>
<//>`;
