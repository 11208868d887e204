import { dateTime, pretty } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { Markdown } from "../../lib/markdown.js";
import { Badge } from "../../lib/parts.js";
import { ArtifactCard, Attachment } from "./artifact.js";

// Writing is the answer that the model has not finished.
export function Transcript({ thread, writing }) {
  const { messages } = thread.values;
  const all = writing?.text && !messages.some(({ id }) => id === writing.id) ? [...messages, { id: writing.id, type: "ai", content: writing.text }] : messages;
  return all.flatMap((message, i) => {
    if (message.type === "tool") {
      return (message.artifacts ?? []).map((artifact) => html`<${ArtifactCard} key=${artifact.path} thread=${thread} artifact=${artifact} />`);
    }
    if (message.type === "human") return [spoken(thread, message)];
    if (message.notice || message.type === "system") return [notice(message)];
    const calls = (message.tool_calls ?? []).map((call) => toolCall(message, call, resultOf(call, all, i), thread.status));
    return message.content ? [html`<div key=${message.id} class="message bot"><${Markdown} text=${message.content} /></div>`, ...calls] : calls;
  });
}

// A call's id is unique only within its message, so the result is the first one after that.
const resultOf = (call, messages, from) => messages.find((message, i) => i > from && message.tool_call_id === call.id);

// The line by which the gateway tells the model of a file. Anyone can type one, so one with other words stays in sight.
const notes = [
  "saved as \\S*/([^/\\n]+)", "shown to you", "quoted above as attachment \\d+", "its transcript (?:follows|is quoted above)", "you could not open it",
];
const attachment = new RegExp(`^\\(attached "([^"\\n]{1,100})": (?:${notes.join("|")})\\)$\\n?`, "gm");

// In a channel's conversation, each message says who wrote it.
function spoken(thread, message) {
  const files = [];
  const text = message.content.replace(attachment, (line, name, saved = name) => {
    if (saved !== name && !thread.uploads.some(({ filename }) => filename === saved)) return line;
    files.push([name, saved]);
    return "";
  }).trim();
  return html`<div key=${message.id} class="message user">
    ${thread.read_only && message.name && html`<small>${message.name}</small>`}
    ${text && html`<p class="literal" title=${message.created_at && dateTime(message.created_at)}>${text}</p>`}
    ${files.map(([name, saved]) => html`<${Attachment} key=${saved} thread=${thread} name=${name} saved=${saved} />`)}
    ${message.kind === "inject" && html`<small>A note, which asks for no answer</small>`}
  </div>`;
}

const failures = ["model-failed", "broken", "over-budget", "out-of-steps", "repeating"];
const notice = (message) =>
  html`<p key=${message.id} class=${failures.includes(message.notice) ? "notice bad" : "aside"}>${message.content || message.notice}</p>`;

function toolCall(message, call, result, status) {
  const values = Object.values(call.args ?? {});
  const shortPath = call.args?.path?.replace?.(/^.*\/user-data\//, "…/");
  const gist = call.args?.title ?? shortPath ?? values.find((value) => typeof value === "string") ?? "";
  return html`<details key=${`${message.id}/${call.id}`} class="call">
    <summary><${Icon} name="tool" /><strong>${call.name}</strong><span class="clip">${String(gist).slice(0, 200)}</span>${outcome(result, status)}</summary>
    <div class="stack tight">
      <h3 class="caption">Arguments</h3><pre tabindex="0">${pretty(call.args)}</pre>
      ${result && html`<h3 class="caption">Result</h3><pre tabindex="0">${result.content}</pre>`}
    </div>
  </details>`;
}

const outcomes = {
  done: ["done", "good"], failed: ["failed", "bad"], waiting: ["waiting", "warn"], running: ["running"], approved: ["approved later"],
  denied: ["denied"], expired: ["expired"], stopped: ["stopped"], "not-run": ["not run"],
};

function outcome(result, status) {
  const [text, tone] = outcomes[result?.outcome ?? (status === "interrupted" ? "waiting" : "running")];
  return html`<${Badge} tone=${tone}>${text}${result?.exit_status && `: exit ${result.exit_status}`}<//>`;
}
