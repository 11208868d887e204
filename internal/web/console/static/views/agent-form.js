import { api, url } from "../lib/api.js";
import { go, useAction } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Confirm, Field, Page, Problem, submitting } from "../lib/parts.js";

const toolGroups = ["read", "write", "runtime", "memory", "web", "automation", "chat", "mcp"];
const blank = { name: "", description: "", model: null, soul: "", skills: null, tool_groups: null };
const labels = { description: "Description", model: "Model", soul: "Soul", tool_groups: "Tool groups", skills: "Skills" };

const differing = (a, b) => Object.keys(labels).filter((field) => JSON.stringify(a[field]) !== JSON.stringify(b[field]));
const pick = (from, fields) => Object.fromEntries(fields.map((field) => [field, from[field]]));

// AgentForm edits an agent, or without one creates one. It saves only what was changed here, and not over
// a change to the same field that was made elsewhere and has not been shown.
export function AgentForm({ agent, assistants }) {
  const [values, setValues] = useState(agent ?? blank);
  const [theirs, setTheirs] = useState({});
  const action = useAction();
  const set = (name) => (value) => setValues((values) => ({ ...values, [name]: value }));
  const bound = (name) => ({ value: values[name] ?? "", onInput: ({ target }) => set(name)(target.value) });
  const address = url`/api/agents/${values.name}`;
  const store = async (wanted) => {
    if (!agent) return api.post("/api/agents", wanted);
    const changed = differing(agent, wanted), seen = { ...agent, ...theirs };
    return api.put(address, { ...pick(wanted, changed), expected: pick(seen, changed) }).catch(async (error) => {
      if (error.status !== 412) throw error;
      const stored = await api.get(address);
      setTheirs(pick(stored, differing(agent, stored).filter((field) => changed.includes(field))));
      throw new Error("Nothing was saved, because the same field was changed elsewhere meanwhile. Its text is above. Save again to replace it with yours.");
    });
  };
  const save = () => action.run(() => store({ ...values, model: values.model?.trim() || null }).then(() => go("/agents")));
  return html`<${Page} title=${agent ? `Edit ${agent.name}` : "New agent"} back=${{ href: "#/agents", label: "Agents" }}>
    <form class="card stack" onSubmit=${submitting(save)}>
      ${!agent && html`<${Field} label="Name" hint="Letters, digits and hyphens. It cannot be changed later.">
        <input required maxlength="64" pattern="[A-Za-z0-9\\-]+" autocapitalize="none" placeholder="release-notes" ...${bound("name")} />
      <//>`}
      <${Field} label="Description"><input placeholder="What it is for" ...${bound("description")} /><//>
      <${Field} label="Model" hint="Write it as provider/model. Leave it empty for the default model."><input list="models" ...${bound("model")} /><//>
      <datalist id="models">${[...new Set(assistants.map(({ model }) => model))].map((model) => html`<option value=${model} />`)}</datalist>
      <${Field} label="Soul" hint="Its personality and standing instructions, in Markdown."><textarea rows="7" ...${bound("soul")} /><//>
      <${Subset} label="Tool groups" known=${[...toolGroups, ...(agent?.tool_groups ?? [])]} value=${values.tool_groups} onChange=${set("tool_groups")} />
      <${Subset} label="Skills" known=${[...assistants.flatMap(({ skills }) => skills), ...(agent?.skills ?? [])]} value=${values.skills} onChange=${set("skills")} />
      ${Object.entries(theirs).map(([field, value]) => html`<div class="stack tight">
        <strong>${labels[field]}, as saved elsewhere</strong><pre>${String(value ?? "The default")}</pre>
      </div>`)}
      <${Problem} error=${action.error} />
      <div class="row">
        <button class="primary" disabled=${action.busy}>${agent ? "Save" : "Create agent"}</button>
        <a class="button" href="#/agents">Cancel</a>
        ${agent && html`<${Confirm} label="Delete" look="danger push" title="Delete ${agent.name}?" action=${() => api.delete(address)} onDone=${() => go("/agents")}>
          Its settings and soul are deleted for good. Its threads and memory stay.
        <//>`}
      </div>
    </form>
  <//>`;
}

// Subset picks some of the known names. Null stands for all that the defaults allow.
function Subset({ label, known, value, onChange }) {
  const toggle = (name) => onChange(value.includes(name) ? value.filter((other) => other !== name) : [...value, name]);
  return html`<fieldset>
    <legend>${label}</legend>
    <label class="tick"><input type="checkbox" checked=${!value} onChange=${() => onChange(value ? null : [])} />All ${label.toLowerCase()} that agents.defaults in the config allows</label>
    ${value && html`<div>
      ${[...new Set(known)].map((name) => html`
        <label class="tick"><input type="checkbox" checked=${value.includes(name)} onChange=${() => toggle(name)} />${name}</label>`)}
      ${!known.length && html`<small>No skill is installed.</small>`}
    </div>`}
  </fieldset>`;
}
