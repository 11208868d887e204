// A draft is what has been typed and attached in one place. It outlasts the page, until a sign-out.
import { parsed } from "./format.js";
import { useLayoutEffect, useReducer } from "./html.js";

const prefix = "draft:", drafts = new Map();

export const randomID = () => [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

const result = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));

// Only IndexedDB takes files. Where a browser refuses it, they last as long as the page.
let database;
function storedFiles(use) {
  database ??= result(Object.assign(indexedDB.open("drafts"), { onupgradeneeded: ({ target }) => target.result.createObjectStore("files") }));
  return database.then((db) => result(use(db.transaction("files", "readwrite").objectStore("files")))).catch(() => {});
}

export function draftOf(name) {
  if (!drafts.has(name)) {
    const draft = { text: "", ...parsed(localStorage.getItem(prefix + name)), files: [] };
    drafts.set(name, { ...draft, ...unsent(draft) });
    storedFiles((store) => store.get(name)).then((files) => files && changeDraft(name, { files: [...files, ...draftOf(name).files] }));
  }
  return drafts.get(name);
}

// unsent puts a message that was on its way back before what has been typed since.
export const unsent = ({ sending, text }) => ({ sending: undefined, text: sending && text ? `${sending}\n${text}` : sending || text });

export function changeDraft(name, part) {
  drafts.set(name, { ...draftOf(name), ...part });
  const { files, ...rest } = drafts.get(name);
  if (part.files) storedFiles((store) => (files.length ? store.put(files, name) : store.delete(name)));
  try {
    if (Object.values(rest).some(Boolean)) localStorage.setItem(prefix + name, JSON.stringify(rest));
    else localStorage.removeItem(prefix + name);
  } catch {
    // The storage is full, and the draft lasts as long as the page.
  }
  dispatchEvent(new Event("draft"));
}

export function forgetDraft(name) {
  drafts.delete(name);
  localStorage.removeItem(prefix + name);
  storedFiles((store) => store.delete(name));
}

export function forgetDrafts() {
  drafts.clear();
  for (const key of Object.keys(localStorage)) if (key.startsWith(prefix)) localStorage.removeItem(key);
  return storedFiles((store) => store.clear());
}

export function useDraft(name) {
  const [, redraw] = useReducer((count) => count + 1, 0);
  useLayoutEffect(() => {
    addEventListener("draft", redraw);
    return () => removeEventListener("draft", redraw);
  }, []);
  return draftOf(name);
}
