import { api } from "../lib/api.js";
import { Composer } from "../lib/composer.js";
import { accountName, agentName, capital, withArticle } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html, useEffect, useState } from "../lib/html.js";
import { Icon } from "../lib/icons.js";
import { Markdown } from "../lib/markdown.js";
import { Badge, Choice, Empty, Feed, Field, IconButton, Loaded, Problem } from "../lib/parts.js";

const address = "/api/operator/playground";

// usePlayground holds a request open, which the gateway answers when something has changed.
function usePlayground() {
  const [result, setResult] = useState({});
  useEffect(() => {
    const leaving = new AbortController();
    const follow = async () => {
      for (let query = ""; !leaving.signal.aborted; ) {
        try {
          const data = await api.get(address + query, undefined, { signal: leaving.signal });
          query = `?after=${data.version}`;
          setResult({ data });
        } catch (error) {
          query = "";
          setResult(({ data }) => ({ data, error }));
          await new Promise((resume) => setTimeout(resume, 2000));
        }
      }
    };
    follow();
    return () => leaving.abort();
  }, []);
  return result;
}

export function Playground() {
  const { data, error } = usePlayground();
  return data ? html`<${Room} ...${data} error=${error} />` : html`<div class="page"><${Loaded} from=${{ error }} /></div>`;
}

function Room({ accounts, entries, error }) {
  const [scene, setScene] = useState({ account: 0, rank: "admin", place: "room", chat: "", space: "", roles: "" });
  const [mention, setMention] = useState(false);
  const [quoted, setQuoted] = useState();
  const action = useAction();
  const account = accounts[scene.account] ?? accounts[0];
  const direct = scene.place === "direct";
  const [chat, thread] = (direct ? `playground-${scene.rank}` : scene.chat.trim() || "playground").split(":");
  const shown = entries.filter(({ place }) =>
    accountName(place.account) === accountName(account) && !!place.direct === direct && place.chat === chat && (!thread || place.thread === thread));

  const say = (message, key) => api.post(`${address}/messages`, {
    platform: account.platform, account: account.id, rank: scene.rank, direct,
    chat, space: scene.space.trim(), roles: scene.roles.split(/[\s,]+/).filter(Boolean),
    ...message,
  }, { key });
  const onSend = async ({ text, key }) => {
    await say({ text, mention: mention && !direct, reply_to: quoted?.id, thread: quoted?.place.thread ?? thread }, key);
    setQuoted();
  };
  const onPress = (entry, { command }) => action.run(() => say({ text: command, press: true, thread: entry.place.thread }));
  const change = (part) => {
    setScene({ ...scene, ...part });
    if (!part.rank || direct) setQuoted();
  };
  return html`<div class="room playground">
    <header>
      <div><h1>Playground</h1><small class="clip">See how the bot would treat a message. No one else sees it.</small></div>
      <button class="small" disabled=${!entries.length} onClick=${() => action.run(() => api.delete(address)).then(() => setQuoted())}>Start afresh</button>
    </header>
    <div class="split">
      <div class="room">
        <${Feed} label="Playground messages">
          ${shown.length ? shown.map((entry) => (entry.bot ? post(entry, setQuoted, onPress) : message(entry))) : none()}
        <//>
        <footer>
          <${Problem} error=${error ?? action.error} />
          ${quoted && html`<div class="quoting">
            <small class="clip">Replying to: ${quoted.text}</small><${IconButton} icon="close" label="Do not reply" onClick=${() => setQuoted()} />
          </div>`}
          <${Composer} name="+playground" placeholder="Say something as ${withArticle(scene.rank)}" onSend=${onSend}>
            <${Choice} label="Rank" options=${{ admin: "Admin", member: "Member", guest: "Guest" }} value=${scene.rank} onChange=${(rank) => change({ rank })} />
            ${!direct && html`<label class="tick"><input type="checkbox" checked=${mention} onChange=${() => setMention(!mention)} />Mention</label>`}
          <//>
        </footer>
      </div>
      <${Scene} scene=${scene} accounts=${accounts} onChange=${change} />
    </div>
  </div>`;
}

function Scene({ scene, accounts, onChange }) {
  const { data: rooms = [] } = useLoad(() => api.get("/api/operator/rooms"));
  const text = (name, label, hint) => html`<${Field} label=${label} hint=${hint}>
    <input list=${name === "chat" ? "rooms" : null} value=${scene[name]} onInput=${({ target }) => onChange({ [name]: target.value })} />
  <//>`;
  return html`<aside class="panel stack scene" aria-label="Where the message is sent">
    <h2 class="caption">Where</h2>
    <select aria-label="Account" value=${scene.account} onChange=${({ target }) => onChange({ account: target.value })}>
      ${accounts.map((account, i) => html`<option value=${i}>${accountName(account)}</option>`)}
    </select>
    <${Choice} label="Place" options=${{ room: "Room", direct: "DM" }} value=${scene.place} onChange=${(place) => onChange({ place })} />
    ${scene.place === "room" && html`<details>
      <summary>Stand in for a real room</summary>
      <div class="stack">
        ${text("chat", "Room id", "Its config applies, and what /allow, /pause and /agent have set there. Nothing is posted there.")}
        <datalist id="rooms">${rooms.filter(({ place }) => accountName(place.account) === accountName(accounts[scene.account] ?? accounts[0]))
          .map(({ place, name }) => html`<option value=${place.chat}>${name}</option>`)}</datalist>
        ${text("space", "Discord server or Slack workspace id", "Needed only for a room that the bot has not heard from.")}
        ${text("roles", "The sender's roles", "Their ids, separated by commas.")}
      </div>
    </details>`}
  </aside>`;
}

const message = (entry) => html`<div key=${entry.id} class="message user">
  <small>${[entry.name, entry.press && "pressed a button", entry.reply_to && "in reply", entry.place.thread && "in a thread"].filter(Boolean).join(" · ")}</small>
  <p class="literal">${entry.mention && !/@bot\b/i.test(entry.text) && html`<strong>@bot </strong>`}${entry.text}</p>
  ${entry.rule && html`<small class="verdict"><${Badge}>${entry.rule}<//> ${capital(entry.explanation)}${entry.agent && ` · agent ${agentName(entry.agent)}`}</small>`}
</div>`;

const post = (entry, onReply, onPress) => html`<div key=${entry.id} class="message bot stack tight">
  <div class="row">
    <strong>${entry.name}</strong>
    ${entry.place.thread && html`<${Badge}>${entry.thread_title ? `new thread: ${entry.thread_title}` : "in a thread"}<//>`}
    <button class="small quiet" onClick=${() => onReply(entry)}>Reply</button>
  </div>
  <${Markdown} text=${entry.text} />
  ${entry.file && html`<p class="row muted"><${Icon} name="file" />${entry.file}</p>`}
  ${entry.buttons?.length > 0 && html`<div class="row">${entry.buttons.map((button) => html`
    <button class="small ${button.primary ? "primary" : ""} ${button.danger ? "danger" : ""}" onClick=${() => onPress(entry, button)}>${button.label}</button>`)}
  </div>`}
</div>`;

const none = () => html`<${Empty} icon="playground" title="Try the bot without a bot account">
  <p>Write with and without <code>@bot</code>, and as an admin, a member or a guest. Each message shows why it was answered or ignored.</p>
<//>`;
