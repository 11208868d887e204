import { html } from "./html.js";
import { When } from "./parts.js";

// Characters that reorder or hide text are spelled out, so that what is read is what would run.
export const visible = (text) => text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0).toString(16)}}`);

export const Approval = ({ approval, disabled, onDecide, children }) => html`<section class="approval stack tight" aria-label="Approval">
  <div class="row apart"><strong>Allow this ${approval.tool} call?</strong><small>Expires <${When} time=${approval.expires_at} /></small></div>
  ${children}
  <pre>${visible(approval.subject)}</pre>
  <div class="row">
    <button class="primary" disabled=${disabled} onClick=${() => onDecide(approval, { approved: true })}>Approve</button>
    <button disabled=${disabled} title="This agent may repeat exactly this call without asking, until you revoke that under Approvals"
      onClick=${() => onDecide(approval, { approved: true, always: true })}>Always allow</button>
    <button class="danger" disabled=${disabled} onClick=${() => onDecide(approval, { approved: false })}>Deny</button>
  </div>
</section>`;
