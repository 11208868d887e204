import { Composer } from "../../lib/composer.js";
import { changeDraft, draftOf, randomID, useDraft } from "../../lib/drafts.js";
import { count } from "../../lib/format.js";
import { html, useLayoutEffect, useRef, useState } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { Choice, IconButton, Problem } from "../../lib/parts.js";

const modes = { agent: "Agent", ask: "Ask", plan: "Plan" };
const invitations = { agent: "Give the agent a task", ask: "Ask a question; nothing will be changed", plan: "Describe what to plan" };
const mostFiles = 10, mostMiB = 20;

// Prompt is the chat's composer, with attachments, the mode switch and the context window. Stop ends the given run.
export function Prompt({ name, mode, context, run, onMode, onSend, onStop }) {
  const { files } = useDraft(name);
  const [refusal, setRefusal] = useState();
  const picker = useRef();
  const attach = (added) => {
    const fitting = [...added].filter((file) => file.size <= mostMiB * 2 ** 20);
    const all = [...draftOf(name).files, ...fitting.map((file) => ({ id: randomID(), file }))];
    const leftOut = [...added].filter((file) => !all.slice(0, mostFiles).some((kept) => kept.file === file)).map((file) => file.name);
    setRefusal(leftOut.length > 0 && new Error(`Not attached: ${leftOut.join(", ")}. A message takes up to ${mostFiles} files of ${mostMiB} MiB each.`));
    changeDraft(name, { files: all.slice(0, mostFiles) });
  };
  useOfferedFiles(attach);
  const trailing = html`
    ${context?.capacity > 0 && contextWindow(context)}
    ${run && html`<${IconButton} key=${run} icon="stop" label="Stop" class="square" onClick=${onStop} />`}`;
  return html`
    <${Problem} error=${refusal} />
    ${files.length > 0 && html`<div class="row">${files.map(({ id, file }) => html`
      <button key=${id} class="small attachment" aria-label="Remove ${file.name}" onClick=${() => changeDraft(name, { files: files.filter((other) => other.id !== id) })}>
        <span class="clip">${file.name}</span><${Icon} name="close" />
      </button>`)}
    </div>`}
    <${Composer} name=${name} placeholder=${invitations[mode]} onSend=${(message) => (setRefusal(), onSend(message))} trailing=${trailing}>
      <input ref=${picker} type="file" multiple hidden onChange=${({ target }) => (attach(target.files), (target.value = ""))} />
      <${IconButton} icon="attach" label="Attach files" onClick=${() => picker.current.click()} />
      <${Choice} label="Mode" options=${modes} value=${mode} onChange=${onMode} />
    <//>`;
}

// useOfferedFiles takes the files that are pasted or dropped anywhere on the page.
function useOfferedFiles(take) {
  useLayoutEffect(() => {
    const onOffer = (event) => {
      const { types, files } = event.clipboardData ?? event.dataTransfer;
      // Office programs put a picture of the copied text beside it.
      if (!types.includes("Files") || (event.type === "paste" && types.includes("text/html") && types.includes("text/plain"))) return;
      event.preventDefault();
      if (event.type !== "dragover") take(files);
    };
    const types = ["paste", "dragover", "drop"];
    for (const type of types) addEventListener(type, onOffer);
    return () => types.forEach((type) => removeEventListener(type, onOffer));
  }, []);
}

function contextWindow({ model, used = 0, capacity }) {
  const percent = Math.min(100, Math.round((100 * used) / capacity));
  const text = `${count(used)} of ${count(capacity)} tokens`;
  return html`<span class="window ${percent >= 80 ? "full" : ""}" role="meter" aria-label="Context window"
    aria-valuenow=${percent} aria-valuetext=${text} title="This thread fills ${text} that ${model} can read at once">
    <span class="bar"><span style=${{ width: `${percent}%` }} /></span><span class="figures">${count(used)} / ${count(capacity)}</span>
  </span>`;
}
