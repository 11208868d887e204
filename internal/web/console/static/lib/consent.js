import { api, url } from "./api.js";
import { html } from "./html.js";
import { When } from "./parts.js";

// connect opens its tab at once, because a browser blocks one that comes after a wait.
export async function connect(service) {
  const tab = open();
  try {
    const link = await api.post(url`/api/services/${service}/link`);
    if (tab) tab.opener = null;
    (tab ?? window).location = link.url;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

// Consent is a call that waits for its service. In a chat's session only the person who asked can connect it.
export const Consent = ({ approval, own, disabled, onConnect }) => html`<section class="approval stack tight" aria-label="Connect a service">
  <div class="row apart"><strong>${approval.service} is not connected</strong><small>Expires <${When} time=${approval.expires_at} /></small></div>
  ${own ? html`<div class="row">
    <button class="primary" disabled=${disabled} onClick=${() => onConnect(approval.service)}>Connect ${approval.service}</button>
    <small>The agent goes on once you have signed in there.</small>
  </div>` : html`<small>${approval.asked_by_name || approval.asked_by} has been sent a link to connect it.</small>`}
</section>`;
