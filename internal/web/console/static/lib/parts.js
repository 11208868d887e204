// What the views are built from.
import { ago, capital, dateTime } from "./format.js";
import { useAction } from "./hooks.js";
import { html, useId, useLayoutEffect, useRef, useState } from "./html.js";
import { Icon } from "./icons.js";

export const Page = ({ title, lead, back, actions, children }) => html`<div class="page">
  <header>
    <div>
      ${back && html`<a class="back" href=${back.href}><${Icon} name="back" />${back.label}</a>`}
      <h1>${title}</h1>
      ${lead && html`<p class="muted">${lead}</p>`}
    </div>
    ${actions && html`<div class="row">${actions}</div>`}
  </header>
  ${children}
</div>`;

export const Empty = ({ icon, title, children }) => html`<div class="empty">
  <span class="emblem"><${Icon} name=${icon} /></span>
  <h2>${title}</h2>
  ${children}
</div>`;

export const Problem = ({ error }) => error && html`<p class="notice bad" role="alert">${capital(error.message)}</p>`;

// Loaded shows the result of useLoad through its child, a function of the data.
export const Loaded = ({ from, children }) => html`
  <${Problem} error=${from.error} />
  ${from.data !== undefined ? children(from.data) : !from.error && html`<p class="loading" role="status">Loading…</p>`}`;

// A tone is "good", "warn", "bad" or none.
export const Badge = ({ tone = "", children }) => html`<span class="badge ${tone}">${children}</span>`;

export const When = ({ time }) => (time ? html`<time datetime=${time} title=${dateTime(time)}>${ago(time)}</time>` : "–");

export const IconButton = ({ icon, label, ...rest }) =>
  html`<button type="button" class="quiet square" aria-label=${label} title=${label} ...${rest}><${Icon} name=${icon} /></button>`;

export const Field = ({ label, hint, children }) => html`<label class="field">
  <span>${label}</span>${children}${hint && html`<small>${hint}</small>`}
</label>`;

// Choice is a row of radio buttons. Options maps each value to its label.
export function Choice({ label, options, value, onChange }) {
  const name = useId();
  return html`<div class="choice" role="radiogroup" aria-label=${label}>
    ${Object.entries(options).map(([option, text]) => html`<label>
      <input type="radio" name=${name} value=${option} checked=${option === value} onChange=${() => onChange(option)} />${text}
    </label>`)}
  </div>`;
}

// Columns maps each heading to a function from a row to its cell, and id names the field that tells rows apart.
// On a phone each row is a card.
export const Table = ({ columns, rows, id = "id" }) => html`<div class="card scroll"><table class="list">
  <thead><tr>${Object.keys(columns).map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
  <tbody>${rows.map((row) => html`<tr key=${row[id]}>
    ${Object.entries(columns).map(([heading, cell]) => html`<td data-label=${heading}><div>${cell(row)}</div></td>`)}
  </tr>`)}</tbody>
</table></div>`;

export function Dialog({ title, wide, onClose, children }) {
  const dialog = useRef(), heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element.showModal();
    return () => element.close(); // gives the focus back
  }, []);
  return html`<dialog ref=${dialog} class=${wide && "wide"} aria-labelledby=${heading} onClose=${onClose}>
    <header><h2 id=${heading}>${title}</h2><${IconButton} icon="close" label="Close" onClick=${onClose} /></header>
    ${children}
  </dialog>`;
}

// Confirm is a button that asks first. Its children name what the action is done to.
export function Confirm({ label, look = "", title, action, onDone, trigger, children }) {
  const [asking, setAsking] = useState(false);
  const doing = useAction();
  const confirm = async () => (await doing.run(action)) && (setAsking(false), onDone?.());
  const ask = () => setAsking(true);
  return html`${trigger ? trigger(ask) : html`<button type="button" class=${look} onClick=${ask}>${label}</button>`}
    ${asking && html`<${Dialog} title=${title} onClose=${() => setAsking(false)}>
      <div class="stack">
        <p class="written">${children}</p>
        <${Problem} error=${doing.error} />
        <div class="row">
          <button type="button" class="danger" disabled=${doing.busy} onClick=${confirm}>${label}</button>
          <button type="button" onClick=${() => setAsking(false)}>Cancel</button>
        </div>
      </div>
    <//>`}`;
}

// Action is a button that calls the gateway within a useAction. A new label makes it a new button, so that
// it does not keep the focus.
export const Action = ({ label, look = "", within, call, onDone }) =>
  html`<button key=${label} type="button" class=${look} disabled=${within.busy} onClick=${() => within.run(call).then(onDone)}>${label}</button>`;

// Feed is a scrolling list that follows its end until the reader scrolls away from it.
export function Feed({ label, children }) {
  const box = useRef(), following = useRef(true), lastTop = useRef(0);
  useLayoutEffect(() => {
    const follow = new ResizeObserver(() => following.current && box.current?.scrollTo(0, box.current.scrollHeight));
    follow.observe(box.current);
    follow.observe(box.current.firstChild);
    return () => follow.disconnect();
  }, []);
  const onScroll = ({ target }) => {
    const atEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 40;
    following.current = atEnd || (following.current && target.scrollTop >= lastTop.current);
    lastTop.current = target.scrollTop;
  };
  return html`<div class="feed" ref=${box} role="log" aria-label=${label} tabindex="0" onScroll=${onScroll}><div>${children}</div></div>`;
}

// submitting wraps a form's handler, which gets the form's data and the form.
export const submitting = (handle) => (event) => {
  event.preventDefault();
  handle(new FormData(event.target), event.target);
};
