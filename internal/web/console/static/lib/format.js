const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" });
const units = [["day", 86400], ["hour", 3600], ["minute", 60]];

// ago says how far a time is from now, in either direction.
export function ago(time) {
  const seconds = (new Date(time) - Date.now()) / 1000;
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return unit ? relative.format(Math.round(seconds / size), unit) : seconds > 5 ? "in a moment" : "just now";
}

// knownZone returns the browser's own zone in place of one that it does not know.
export function knownZone(name) {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone && name;
  } catch {
    return new Intl.DateTimeFormat().resolvedOptions().timeZone;
  }
}

export const dateTime = (time, timeZone) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long", timeZone });
export const clock = (time) => new Date(time).toLocaleTimeString(undefined, { timeStyle: "long" });
export const plural = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
export const withArticle = (rank) => `${rank === "admin" ? "an" : "a"} ${rank}`;
export const count = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function dollars(amount) {
  const digits = amount > 0 && amount < 0.1 ? 1 - Math.floor(Math.log10(amount)) : 2;
  return amount.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits: digits });
}

// parsed returns undefined for text that is not JSON, as a model's arguments may be.
export function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const pretty = (value) => JSON.stringify(value, null, 2);

// The console is the user "default", whose custom agents need no prefix here.
export const agentName = (id) => id.replace(/^default\//, "");

export const accountName = ({ platform, id }) => (platform === "api" ? "API" : capital(platform)) + (id && id !== "default" ? ` (${id})` : "");

export function placeName(place, room) {
  if (!place?.account.platform) return "No room";
  if (place.account.platform === "api") return place.account.id === "default" ? "The console" : accountName(place.account);
  return [accountName(place.account), place.direct ? "DM" : room || place.chat, place.thread && "thread"].filter(Boolean).join(" · ");
}
