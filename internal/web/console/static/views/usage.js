import { api } from "../lib/api.js";
import { count, dollars } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Choice, Empty, Loaded, Page } from "../lib/parts.js";

const periods = { 7: "7 days", 30: "30 days", 90: "90 days" };
const measures = { usd: "Cost", tokens: "Tokens", calls: "Model calls" };
const formats = { usd: dollars, tokens: count, calls: count };

// A sum's own words for its cost say if some of it is not known.
const figure = (sum, measure) => (measure === "usd" ? sum.cost : count(sum[measure]));

export function Usage() {
  const [days, setDays] = useState("30");
  const usage = useLoad(() => api.get(`/api/operator/usage?days=${days}`), [days], 30000);
  return html`<${Page} title="Usage" lead="Tokens and cost, as the provider reports it or by the model's listed price."
    actions=${html`<${Choice} label="Period" options=${periods} value=${days} onChange=${setDays} />`}>
    <${Loaded} from=${usage}>${(data) => (data.total.calls ? html`<${Report} usage=${data} />` : none())}<//>
  <//>`;
}

function Report({ usage }) {
  const [measure, setMeasure] = useState(usage.total.usd ? "usd" : "tokens");
  return html`
    <div class="totals">${Object.entries(measures).map(([name, label]) => html`
      <div class="card stack tight"><small>${label}</small><strong>${figure(usage.total, name)}</strong></div>`)}
    </div>
    <section class="card stack">
      <div class="row apart"><h2>By day</h2><${Choice} label="Measure" options=${measures} value=${measure} onChange=${setMeasure} /></div>
      ${columnChart(usage.by_day, measure)}
    </section>
    <div class="grid">
      ${shares("By agent", usage.by_agent, measure)}${shares("By room", usage.by_room, measure)}${shares("By person", usage.by_person, measure)}
    </div>`;
}

// roundUp returns a top for the scale whose half is a round number too.
function roundUp(value) {
  if (!value) return 2;
  const power = 10 ** Math.floor(Math.log10(value));
  return Math.ceil(value / power / 2) * 2 * power;
}

const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString(undefined, { month: "short", day: "numeric" });

function columnChart(days, measure) {
  const format = formats[measure];
  const top = roundUp(Math.max(...days.map((day) => day[measure])));
  const marks = days.some((day) => day[measure]) ? [top, top / 2, 0] : [];
  const label = (day) => `${dayName(day.key)}: ${figure(day, measure)}`;
  return html`<div class="chart">
    <div class="scale" aria-hidden="true">${marks.map((value) => html`<span>${format(value)}</span>`)}</div>
    <div class="columns">${days.map((day) => html`
      <div role="img" aria-label=${label(day)} title=${label(day)}><span style=${{ height: `${(100 * day[measure]) / top}%` }} /></div>`)}
    </div>
    <div class="dates" aria-hidden="true">${[0, days.length >> 1, -1].map((i) => html`<span>${dayName(days.at(i).key)}</span>`)}</div>
  </div>`;
}

function shares(title, sums, measure) {
  const largest = sums.toSorted((a, b) => b[measure] - a[measure]).slice(0, 10);
  return html`<section class="card stack">
    <h2>${title}</h2>
    ${largest.map((sum) => html`<div class="share">
      <span class="clip" title=${sum.key}>${sum.key || "No room"}</span>
      <span class="muted">${figure(sum, measure)}</span>
      <span class="bar"><span style=${{ width: `${(100 * sum[measure]) / (largest[0][measure] || 1)}%` }} /></span>
    </div>`)}
    ${sums.length > largest.length && html`<small>${sums.length - largest.length} more are in <code>parley usage</code>.</small>`}
  </section>`;
}

const none = () => html`<${Empty} icon="usage" title="No model was called in this period">
  <p>Once an agent has answered, its tokens and cost are charted here.</p>
  <a class="button" href="#/chat/+">Start a chat</a>
<//>`;
