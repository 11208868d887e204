import { api, url } from "../lib/api.js";
import { withArticle } from "../lib/format.js";
import { useAction, useLoad } from "../lib/hooks.js";
import { html, useState } from "../lib/html.js";
import { Action, Badge, Confirm, Empty, Loaded, Page, Problem, Table, When } from "../lib/parts.js";

const grant = (code, rank) => () => api.post("/api/operator/pairings", { code, rank });
const revoke = (person) => () => api.delete(url`/api/operator/pairings/${person}`);

// Anyone can take a name, so the id goes with it.
const named = ({ name, person }) => (name ? `${name} (${person})` : person);
const who = ({ name, person }) => html`<strong>${name}</strong><small>${person}</small>`;
const stillAdmitted = ({ config_rank: rank, admitted_by: setting }) => `The config still admits them as ${withArticle(rank)}, by ${setting}. Change that in the config file.`;

export function Pairing() {
  const pairings = useLoad(() => api.get("/api/operator/pairings"), [], 3000);
  const action = useAction();
  const [revoked, setRevoked] = useState();
  const button = (label, look, call) => html`<${Action} label=${label} look="small ${look}" within=${action} call=${call} onDone=${pairings.reload} />`;
  const makeAdmin = (label, person, code) => html`
    <${Confirm} label=${label} look="small" title="Make ${named(person)} an admin?" action=${grant(code, "admin")} onDone=${pairings.reload}>
      An admin can approve commands that run on this machine, admit rooms, and change the bot's settings from a chat.
    <//>`;

  const requestColumns = {
    Person: who,
    Code: ({ code }) => html`<code>${code}</code>`,
    Expires: ({ expires }) => html`<${When} time=${expires} />`,
    Decide: (request) => html`<div class="row">
      ${button("Approve", "primary", grant(request.code, "member"))}
      ${makeAdmin("Approve as admin", request, request.code)}
      ${button("Turn down", "danger", revoke(request.person))}
    </div>`,
  };
  const peopleColumns = {
    Person: who,
    Rank: ({ rank, blocked, config_rank: configured = "guest", admitted_by: setting }) => html`
      <${Badge} tone=${blocked ? "bad" : ""}>${blocked ? "blocked" : configured === "admin" ? configured : rank}<//>
      ${configured !== "guest" && html`<small>The config makes them ${withArticle(configured)}, by ${setting}</small>`}`,
    Change: (person) => person.blocked ? html`<small>To let them back in, send the bot <code>/unblock ${person.person}</code></small>` : html`<div class="row">
      ${person.rank === "admin" ? button("Make member", "", grant(person.person, "member")) : makeAdmin("Make admin", person, person.person)}
      <${Confirm} label="Revoke" look="small danger" title="Revoke the pairing of ${named(person)}?" action=${revoke(person.person)}
        onDone=${() => (setRevoked(person), pairings.reload())}>
        ${person.admitted_by ? stillAdmitted(person) : "They become a guest, unless a role of theirs gives them a rank."} The services that they have connected are disconnected.
      <//>
    </div>`,
  };
  return html`<${Page} title="Pairing" lead="A stranger who sends the bot a DM gets a code. Ask them for it, and approve the request that has that code to make them a member.">
    <${Problem} error=${action.error} />
    ${revoked?.admitted_by && html`<p class="notice warn" role="status">${named(revoked)} is no longer paired. ${stillAdmitted(revoked)}</p>`}
    <${Loaded} from=${pairings}>${({ requests, people }) => html`
      ${requests.length ? html`<h2>Waiting</h2><${Table} id="code" columns=${requestColumns} rows=${requests} />` : none()}
      ${people.length > 0 && html`<h2>Paired and blocked people</h2><${Table} id="person" columns=${peopleColumns} rows=${people} />`}`}
    <//>
  <//>`;
}

const none = () => html`<${Empty} icon="pairing" title="No one is waiting">
  <p>To pair someone, have them send the bot a DM. If the account has <code>dmPolicy: pairing</code>, their request appears here.</p>
<//>`;
