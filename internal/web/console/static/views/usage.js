import { api } from "../lib/api.js";
import { agentName, count, dollars } from "../lib/format.js";
import { useLoad } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Choice, Empty, Loaded, Page } from "../lib/parts.js";

const periods = { 7: "7 days", 30: "30 days", 90: "90 days" };
const measures = { usd: "Cost", tokens: "Tokens", calls: "Model calls" };
const formats = { usd: dollars, tokens: count, calls: count };
const fewShares = 10;

const exactly = (amount, inUSD) => amount.toLocaleString("en", inUSD ? { style: "currency", currency: "USD", maximumFractionDigits: 8 } : {});

// A sum's own words for its cost say if some of it is not known.
function figure(sum, measure, exact) {
  if (!exact) return measure === "usd" ? sum.cost : count(sum[measure]);
  const unknown = measure === "usd" && sum.unpriced_tokens > 0 ? ` and ${exactly(sum.unpriced_tokens)} tokens of unknown price` : "";
  return exactly(sum[measure], measure === "usd") + unknown;
}

export function Usage() {
  const [days, setDays] = useState("30");
  const [exact, setExact] = useState(false);
  const usage = useLoad(() => api.get(`/api/operator/usage?days=${days}`), [days], 30000);
  return html`<${Page} title="Usage" lead="What the models have cost. A cost is the provider's own figure, or else comes from the model's listed price."
    actions=${html`<label class="tick"><input type="checkbox" checked=${exact} onChange=${() => setExact(!exact)} />Exact figures</label>
      <${Choice} label="Period" options=${periods} value=${days} onChange=${setDays} />`}>
    <${Loaded} from=${usage}>${(data) => html`
      ${data.total.calls ? html`<${Report} usage=${data} exact=${exact} />` : none()}
      <h2>Today's budgets</h2>
      ${data.budgets.length ? html`<div class="grid">${data.budgets.map((budget) => html`<${Budget} key=${budget.key} budget=${budget} exact=${exact} />`)}</div>`
        : html`<p class="muted">No budget is set. <code>limits.dailyUsd</code> in the config sets one.</p>`}`}
    <//>
  <//>`;
}

function Report({ usage, exact }) {
  const [measure, setMeasure] = useState(usage.total.usd ? "usd" : "tokens");
  const share = (largest) => (sum) => ({ key: sum.key, name: sum.name, text: figure(sum, measure, exact), part: sum[measure] / (largest || 1) });
  const shares = (sums) => html`<${Shares} all=${sums.map(share(Math.max(...sums.map((sum) => sum[measure]))))} />`;
  const ranking = (title, sums) => html`<section class="card stack"><h2>${title}</h2>${shares(sums.toSorted((a, b) => b[measure] - a[measure]))}</section>`;
  return html`
    <div class="totals">${Object.entries(measures).map(([name, label]) => html`
      <div class="card stack tight"><small>${label}</small><strong title=${figure(usage.total, name, true)}>${figure(usage.total, name, exact)}</strong></div>`)}
    </div>
    <section class="card stack">
      <div class="row apart"><h2>By day</h2><${Choice} label="Measure" options=${measures} value=${measure} onChange=${setMeasure} /></div>
      ${columnChart(usage.by_day, measure)}
      ${exact && shares(usage.by_day.filter((day) => day.calls).toReversed())}
    </section>
    <div class="grid">${ranking("By agent", usage.by_agent)}${ranking("By room", usage.by_room)}${ranking("By person", usage.by_person)}</div>`;
}

const holders = { total: "Everything together", agent: "Each agent", room: "Each room", person: "Each person", guest: "Each guest", guests: "All guests together", jobs: "All schedules and hooks together" };

function Budget({ budget: { key, in_usd: inUSD, allowed, shares }, exact }) {
  const amount = (value) => (exact ? exactly(value, inUSD) : inUSD ? dollars(value) : count(value)) + (inUSD ? "" : " tokens");
  const all = shares.map(({ key, name, used, left }) => ({ key, name: key ? name : `${amount(used)} used`, text: `${amount(left)} left`, part: used / allowed }));
  return html`<section class="card stack budget">
    <div><h3>${holders[key.split(".").at(-1)]}: ${amount(allowed)} a day</h3><small>${key}</small></div>
    ${all.length ? html`<${Shares} all=${all} />` : html`<p class="muted">Nothing is used today, so all of it is left.</p>`}
  </section>`;
}

// Each share has a name or a key, a text, and the part of its bar that it fills.
function Shares({ all }) {
  const [whole, setWhole] = useState(false);
  return html`${(whole ? all : all.slice(0, fewShares)).map(({ key, name, text, part }) => html`<div class="share">
      <span title=${key}>${name || agentName(key)}</span>
      <span class="muted">${text}</span>
      <span class="bar"><span style=${{ width: `${100 * Math.min(part, 1)}%` }} /></span>
    </div>`)}
    ${!whole && all.length > fewShares && html`<button class="small" onClick=${() => setWhole(true)}>Show all ${all.length}</button>`}`;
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
  const label = (day) => `${dayName(day.key)}: ${figure(day, measure, true)}`;
  return html`<div class="chart">
    <div class="scale" aria-hidden="true">${marks.map((value) => html`<span>${format(value)}</span>`)}</div>
    <div class="columns">${days.map((day) => html`
      <div role="img" aria-label=${label(day)} title=${label(day)}><span style=${{ height: `${(100 * day[measure]) / top}%` }} /></div>`)}
    </div>
    <div class="dates" aria-hidden="true">${[0, days.length >> 1, -1].map((i) => html`<span>${dayName(days.at(i).key)}</span>`)}</div>
  </div>`;
}

const none = () => html`<${Empty} icon="usage" title="No model was called in this period">
  <p>Once an agent has answered, its tokens and cost are charted here.</p>
  <a class="button" href="#/chat/+">Start a chat</a>
<//>`;
