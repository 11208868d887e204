// What a thread has besides its messages: todos, artifacts and uploads.
import { api, url } from "../../lib/api.js";
import { plural } from "../../lib/format.js";
import { html, useState } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { Confirm, IconButton } from "../../lib/parts.js";
import { ArtifactDialog, artifactsOf, iconOf, uploaded } from "./artifact.js";

export function Panel({ thread, onChange }) {
  const [opened, setOpened] = useState();
  const [unfolded, setUnfolded] = useState(false);
  const { todos } = thread.values, artifacts = artifactsOf(thread.values), uploads = thread.uploads.map(({ filename }) => uploaded(filename));
  const done = todos.filter(({ status }) => status === "completed").length;
  const files = artifacts.length + uploads.length;
  if (!todos.length && !files) return null;
  const gist = [todos.length && `${done} of ${todos.length} todos done`, files && plural(files, "file")];
  const opener = (file) => html`
    <button onClick=${() => setOpened(file)} title=${file.title}><${Icon} name=${iconOf(file)} /><span class="clip">${file.title}</span></button>`;
  const remover = ({ path }) => html`<${Confirm} label="Delete" title="Delete ${path}?" onDone=${onChange}
    action=${() => api.delete(url`/api/threads/${thread.thread_id}/uploads/${path}`)}
    trigger=${(ask) => html`<${IconButton} icon="trash" label="Delete ${path}" onClick=${ask} />`}>
    The file is deleted for good, and the agent can no longer open it.
  <//>`;
  return html`<aside class="panel stack work ${unfolded ? "" : "folded"}" aria-label="Todos and files">
    <button class="quiet small fold" aria-expanded=${unfolded} onClick=${() => setUnfolded(!unfolded)}>
      ${gist.filter(Boolean).join(" · ")}<${Icon} name="back" />
    </button>
    ${section(`Todos · ${done} of ${todos.length}`, todos.map(todo))}
    ${section("Made by the agent", artifacts.map((file) => html`<li key=${file.path}>${opener(file)}</li>`))}
    ${section("Uploads", uploads.map((file) => html`<li key=${file.path} class="upload">${opener(file)}${!thread.read_only && remover(file)}</li>`))}
    ${opened && html`<${ArtifactDialog} thread=${thread} artifact=${opened} onClose=${() => setOpened()} />`}
  </aside>`;
}

const section = (title, items) => items.length > 0 && html`<section class="stack tight"><h2 class="caption">${title}</h2><ul>${items}</ul></section>`;

const todo = ({ content, status = "pending" }) => html`<li class="todo ${status}">
  <span class="mark" role="img" aria-label=${status.replace("_", " ")}>${status === "completed" && html`<${Icon} name="check" />`}</span>${content}
</li>`;
