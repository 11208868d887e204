import { api, url } from "../lib/api.js";
import { agentName, capital, dateTime, knownZone } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html } from "../lib/html.js";
import { Action, Badge, Confirm, Empty, Loaded, Page, Problem, When } from "../lib/parts.js";

const states = { active: ["active", "good"], paused: ["paused", "warn"], finished: ["finished"], blocked: ["cannot run", "bad"], failing: ["failing", "bad"] };
const origins = { config: "The config", heartbeat: "The config, as a heartbeat", cli: "The command line" };
const targets = { "": "The first admin's DM", owner: "The first admin's DM", last: "Where a member or an admin last wrote", none: "Nowhere" };
const outcomes = {
  sent: ["sent", "good"], quiet: ["nothing to report"], unchanged: ["nothing had changed"], repeated: ["same as before, not sent"],
  skipped: ["skipped", "warn"], missed: ["missed", "warn"], failed: ["failed", "bad"],
};

export function Schedules() {
  const schedules = useLoad(() => api.get("/api/operator/schedules"), [], 3000);
  const show = (list) => (list.length ? list.map((job) => html`<${Schedule} key=${job.id} job=${job} onChange=${schedules.reload} />`) : none());
  return html`<${Page} title="Schedules" lead="What agents do at set times: reminders, reports and heartbeats.">
    <${Loaded} from=${schedules}>${show}<//>
  <//>`;
}

function Schedule({ job, onChange }) {
  const action = useAction();
  const address = url`/api/operator/schedules/${job.id}`, zone = knownZone(job.timezone), [state, tone] = states[job.state];
  const button = (label, verb) => html`<${Action} label=${label} look="small" within=${action} call=${() => api.post(`${address}/${verb}`)} onDone=${onChange} />`;
  const coming = job.state === "blocked" ? [] : job.next;
  return html`<section class="card stack schedule">
    <div class="row apart"><h2>${job.summary || job.id}</h2><${Badge} tone=${tone}>${state}<//></div>
    <div class="row">
      ${button("Run now", "run")}
      ${job.state !== "finished" && (job.paused ? button("Resume", "resume") : button("Pause", "pause"))}
      ${["config", "heartbeat"].includes(job.origin) ? html`<small>To remove it, edit the config.</small>` : html`
        <${Confirm} label="Remove" look="small danger" title="Remove the schedule ${job.id}?" action=${() => api.delete(address)} onDone=${onChange}>
          “${job.summary}” will not run again, and its past runs are deleted.
        <//>`}
    </div>
    <${Problem} error=${action.error} />
    ${job.reason && html`<p class="notice warn">${capital(job.reason)}.</p>`}
    <div class="grid">
      <dl class="facts">
        <dt>When</dt><dd>${/^(once|@every)/.test(job.when) ? capital(job.when.replace("@", "")) : html`<code>${job.when}</code>`}</dd>
        <dt>Times in</dt><dd>${zone}</dd>
        <dt>Agent</dt><dd>${agentName(job.agent)}</dd>
        <dt>Posts to</dt><dd>${job.target_name || (targets[job.target] ?? job.target)}</dd>
        <dt>Made by</dt><dd>${origins[job.origin] ?? (job.maker_name || job.maker)}</dd>
        <dt>Id</dt><dd>${job.id}</dd>
      </dl>
      ${runs("Next runs", coming.map((time) => html`<p>${dateTime(time, zone)} <small><${When} time=${time} /></small></p>`))}
      ${runs("Past runs", job.runs.map((run) => pastRun(run, zone)))}
    </div>
  </section>`;
}

// One entry stands for all the runs in a row that ended alike.
function pastRun({ slot, last_slot: last, slots, requested, session, outcome, detail }, zone) {
  const [text, tone] = outcomes[outcome] ?? [outcome];
  const notes = [slots > 1 && `${slots} runs since ${dateTime(slot, zone)}`, requested && "Started by hand", detail && capital(detail)];
  return html`<p key=${slot}>
    ${session ? html`<a href=${url`#/sessions/${session}`}>${dateTime(last, zone)}</a>` : dateTime(last, zone)} <${Badge} tone=${tone}>${text}<//>
    <small>${notes.filter(Boolean).join(" · ")}</small>
  </p>`;
}

const runs = (title, lines) => html`<div class="stack tight runs">
  <h3 class="caption">${title}</h3>
  ${lines.length ? lines : html`<p class="muted">None</p>`}
</div>`;

const none = () => html`<${Empty} icon="schedules" title="Nothing is scheduled">
  <p>Ask the bot for a reminder, run <code>parley schedule add</code>, or give an agent a <code>heartbeat</code> in the config.</p>
<//>`;
