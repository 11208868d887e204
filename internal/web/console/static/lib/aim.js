// No control takes a click that was meant for another. This watches the whole page, so a view only has to
// give each row a key. A click is dropped in three cases:
//  - Its control has come under a pointer that stood still, as in a double click or under a poll.
//  - Another control stood there a moment ago, and the page has moved that by itself.
//  - It is the second of a double click on a button.
import { useEffect, useState } from "./html.js";

const controls = "a[href], button, summary, .tick, .choice label";
// In milliseconds: how long a person takes to notice a change, and to read it, and the gateway to answer.
const noticing = 500, reading = 1000, answering = 2000;
const now = () => performance.now();

let pointer, under, hold;
let acted = -Infinity, actedHere = false, changed = -Infinity;
let places = new Map(), vacated = [];

function controlAt({ x, y }) {
  const element = document.elementFromPoint(x, y)?.closest(controls);
  return { element, purpose: element?.matches("button") ? (element.ariaLabel ?? element.textContent) : element?.href };
}

// Someone who has just acted expects a change, and only needs time to read it. Anyone else may have looked
// away, so their clicks are held until they move.
function look() {
  if (!pointer) return;
  const before = under;
  under = controlAt(pointer);
  if (under.element === before.element && under.purpose === before.purpose) return;
  const expected = pointer.touch || (actedHere && now() - acted < answering);
  hold = expected ? { ...pointer, slack: 24, until: now() + reading } : { ...pointer, slack: 4, until: Infinity };
}

const layerOf = (element) => element.closest("dialog, .feed, nav, main");

function survey(unprompted) {
  const before = places;
  places = new Map([...document.querySelectorAll(controls)].map((element) => [element, { box: element.getBoundingClientRect(), layer: layerOf(element) }]));
  vacated = vacated.filter(({ time }) => now() - time < noticing);
  for (const [element, place] of unprompted ? before : []) {
    const box = places.get(element)?.box;
    if (box?.x !== place.box.x || box.y !== place.box.y) vacated.push({ ...place, element, time: now() });
  }
}

function onShift() {
  look();
  survey(now() - acted > noticing);
}

function onChange() {
  changed = now();
  onShift();
}

// A feed follows its end right after it has grown. Any other scrolling is the reader's own way to aim.
function onScroll({ target }) {
  if (now() - changed < noticing && target.matches?.(".feed") && target.scrollHeight - target.scrollTop - target.clientHeight < 2) return onShift();
  if (pointer) under = controlAt(pointer);
  survey(false);
}

function onPoint({ clientX: x, clientY: y, pointerType }) {
  look();
  if (hold && Math.hypot(x - hold.x, y - hold.y) > hold.slack) hold = undefined;
  if (pointer && Math.hypot(x - pointer.x, y - pointer.y) > 4) actedHere = false;
  pointer = { x, y, touch: pointerType === "touch" };
  under = controlAt(pointer);
}

function onAct() {
  acted = now();
  actedHere = true;
}

function isMisaimed(control, { clientX: x, clientY: y }) {
  look();
  const stoodThere = ({ element, layer, box, time }) => element !== control && layer === layerOf(control) && now() - time < noticing &&
    x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  return now() < hold?.until || vacated.some(stoodThere);
}

function onClick(event) {
  const control = event.target.closest?.(controls), repeats = event.detail > 1;
  // A click with no detail comes from the keyboard, whose focus stays with its control.
  if (!control || !event.detail || !(isMisaimed(control, event) || (repeats && control.matches("button")))) return onAct();
  event.preventDefault();
  event.stopPropagation();
  if (hold?.until === Infinity) hold.until = now() + reading;
  if (!repeats && now() - acted > noticing) dispatchEvent(new Event("misaimed"));
}

function onKey(event) {
  if (event.repeat && event.key === "Enter" && event.target.closest?.(controls)) event.preventDefault(); // it would go on into a dialog
  onAct();
}

new MutationObserver(onChange).observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
const listeners = {
  pointermove: onPoint, pointerdown: onPoint, click: onClick, keydown: onKey, hashchange: onAct,
  scroll: onScroll, resize: onScroll, wheel: () => void (hold = undefined),
};
for (const [type, listener] of Object.entries(listeners)) addEventListener(type, listener, { capture: true, passive: type === "wheel" });

// useMisaimed is true for a while after a click was dropped that its author is likely to miss.
export function useMisaimed() {
  const [time, setTime] = useState();
  useEffect(() => {
    const note = () => setTime(now());
    const timer = setTimeout(() => setTime(), 4000);
    addEventListener("misaimed", note);
    return () => (clearTimeout(timer), removeEventListener("misaimed", note));
  }, [time]);
  return time !== undefined;
}
