import { changeDraft, draftOf, randomID, unsent, useDraft } from "./drafts.js";
import { useAction } from "./hooks.js";
import { html, useLayoutEffect, useRef } from "./html.js";
import { Icon } from "./icons.js";
import { Problem, submitting } from "./parts.js";

// sendDraft gives a message the same key each time that it is tried, since a try without an answer may have arrived.
async function sendDraft(name, onSend) {
  const { text: typed, files, tried } = draftOf(name), text = typed.trim();
  const content = JSON.stringify([text, files.map(({ id }) => id)]);
  const key = tried?.content === content ? tried.key : randomID();
  changeDraft(name, { text: "", sending: text, tried: { content, key } });
  try {
    await onSend({ text, files, key });
  } catch (error) {
    changeDraft(name, unsent(draftOf(name)));
    throw error.status === 0 ? new Error(`${error.message} You can send the message again: it will not run twice.`) : error;
  }
  changeDraft(name, { sending: undefined, tried: undefined, files: draftOf(name).files.filter((file) => !files.includes(file)) });
}

// Composer is the box in which the draft of that name is typed. Text that could not be sent comes back to it.
// Its children go to the left of the row below, and trailing goes beside the Send button.
export function Composer({ name, placeholder, onSend, trailing, children }) {
  const draft = useDraft(name);
  const box = useRef();
  const action = useAction();
  const touch = matchMedia("(pointer: coarse)").matches; // there, focus would raise the keyboard
  useLayoutEffect(() => void (touch || box.current.focus()), []);

  const isReady = ({ text, files, sending }) => sending === undefined && (text.trim() || files.length > 0);
  const submit = () => isReady(draftOf(name)) && action.run(() => sendDraft(name, onSend));
  const onKeyDown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || touch) return;
    event.preventDefault();
    submit();
  };
  return html`<${Problem} error=${action.error} />
    <form class="composer" aria-busy=${draft.sending !== undefined} onSubmit=${submitting(submit)}>
      <textarea ref=${box} rows="2" aria-label="Message" placeholder=${placeholder} value=${draft.text}
        onInput=${({ target }) => changeDraft(name, { text: target.value })} onKeyDown=${onKeyDown} />
      <div class="row">
        ${children}
        <div class="row push">
          ${trailing}
          <button class="primary square" aria-label="Send" title="Send" disabled=${!isReady(draft)}><${Icon} name="send" /></button>
        </div>
      </div>
    </form>`;
}
