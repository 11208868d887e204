import { api, url } from "../../lib/api.js";
import { changeDraft } from "../../lib/drafts.js";
import { useLoad } from "../../lib/hooks.js";
import { useEffect, useRef, useState } from "../../lib/html.js";

const changes = [
  "turn/start", "turn/end", "user/message", "assistant/message", "assistant/partial", "tool/result", "approval/asked", "approval/decided",
  "compaction", "mode/set", "todos/set", "agent/status", "thread/changed",
];

// useThread keeps a thread up to date. The gateway's state is the truth: events only say when to
// read it again, and bring the answer that the model is still writing.
export function useThread(id) {
  const address = url`/api/threads/${id}`;
  const [writing, setWriting] = useState();
  const heard = useRef(0); // counts the users' messages among the events
  const loaded = useLoad(async () => {
    const asOf = heard.current;
    const [thread, uploads] = await Promise.all([api.get(address), api.get(`${address}/uploads/list`).catch(() => ({}))]);
    return { ...thread, asOf, uploads: uploads.files ?? [] };
  }, [id]);
  const exists = loaded.error?.status !== 404;

  useEffect(() => {
    if (!exists) return;
    let source, retry, after = "0";
    const connect = () => {
      source?.close();
      clearTimeout(retry);
      if (document.hidden) return; // a browser has only six connections for all its tabs
      source = new EventSource(`${address}/events?after=${after}`);
      source.onopen = () => {
        setWriting();
        loaded.reload();
      };
      source.onerror = () => {
        source.close();
        loaded.reload();
        retry = setTimeout(connect, 2000);
      };
      for (const type of changes) {
        source.addEventListener(type, (event) => {
          after = event.lastEventId || after;
          if (type === "user/message") heard.current++;
          loaded.reload();
        });
      }
      source.addEventListener("thread/rewound", () => {
        after = "0";
        connect();
      });
      source.addEventListener("text/delta", (event) => {
        const { message_id: id, text = "", replace } = JSON.parse(event.data).data;
        setWriting((writing) => ({ id, follows: heard.current, text: (writing?.id === id && !replace ? writing.text : "") + text }));
      });
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      document.removeEventListener("visibilitychange", connect);
      source?.close();
      clearTimeout(retry);
    };
  }, [id, exists]);

  // An answer is held back until the message that it answers has been read.
  return { ...loaded, writing: writing?.follows <= loaded.data?.asOf ? writing : null };
}

// say uploads a message's files, and starts a run that waits its turn. Each step may be repeated without harm.
// It returns the id of the thread in which to go on, which a command can change.
export async function say(id, { text, files, key }, assistant) {
  const address = url`/api/threads/${id}`, uploads = [];
  for (const { id: key, file } of files) {
    const form = new FormData();
    form.append("files", file);
    uploads.push((await api.post(`${address}/uploads`, form, { key })).files[0].filename);
  }
  const run = { input: { messages: [{ role: "user", content: text }] }, uploads, multitask_strategy: "enqueue", assistant_id: assistant };
  const reply = text.startsWith("/") ? await api.post(`${address}/commands`, { text, uploads }, { key }) : await api.post(`${address}/runs`, run, { key });
  changeDraft(id, { reply: reply.text && { command: text, text: reply.text } });
  return reply.thread_id ?? id;
}
