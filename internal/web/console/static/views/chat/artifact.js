// What a tool has made to be looked at, and what was uploaded. A model or a stranger wrote it, so none of it
// becomes markup of this page: HTML runs in a frame that has no origin, and SVG is only ever an image.
import { api, send, url } from "../../lib/api.js";
import { useLoad } from "../../lib/hooks.js";
import { html, useMemo, useState } from "../../lib/html.js";
import { Icon } from "../../lib/icons.js";
import { Markdown } from "../../lib/markdown.js";
import { Dialog, IconButton, Loaded } from "../../lib/parts.js";

const longestText = 512 * 1024;

// A file in a folder has only its name to go by, and may be rewritten.
const tables = /\.[ct]sv$/i;
const kinds = [[/\.html?$/i, "html"], [/\.(png|jpe?g|gif|webp|svg)$/i, "image"], [tables, "table"], [/\.md$/i, "markdown"], [/\.pdf$/i, "binary"]];
const fromFile = (path) => ({ path, title: path, inFolder: true, kind: kinds.find(([ending]) => ending.test(path))?.[1] ?? "file" });
export const uploaded = (path) => ({ ...fromFile(path), upload: true });

export function artifactsOf({ artifacts, messages }) {
  const shown = new Map(messages.flatMap((message) => message.artifacts ?? []).map((artifact) => [artifact.path, artifact]));
  return artifacts.map((path) => shown.get(path) ?? fromFile(path));
}

export const iconOf = ({ kind }) => ({ html: "page", code: "code", table: "table", image: "image", chart: "usage" })[kind] ?? "file";

const addressOf = ({ thread_id: id }, { path, upload }) => (upload ? url`/api/threads/${id}/uploads/files/${path}` : url`/api/threads/${id}/artifacts/${path}`);

// Only the operator's own tables keep their formulas.
const downloadOf = (thread, file) => addressOf(thread, file) + (tables.test(file.path) && (!file.upload || thread.read_only) ? "?view=spreadsheet" : "");

// useAddress ends in a query. A page keeps a picture for as long as its address stays, so that of a file
// changes each time that it is opened, and with each tool that may have written it.
function useAddress(thread, file) {
  const [opened] = useState(Date.now);
  const version = file.upload ? opened : file.inFolder ? `${opened}-${thread.values.messages.filter(({ type }) => type === "tool").length}` : 0;
  return `${addressOf(thread, file)}?v=${version}`;
}

export function ArtifactCard({ thread, artifact }) {
  const [enlarged, setEnlarged] = useState(false);
  const { title } = artifact;
  return html`<figure class="artifact">
    <figcaption>
      <${Icon} name=${iconOf(artifact)} /><strong class="clip" title=${title}>${title}</strong>
      <${IconButton} icon="expand" label="Enlarge ${title}" onClick=${() => setEnlarged(true)} />
      <a class="button quiet square" href=${downloadOf(thread, artifact)} download aria-label="Download ${title}" title="Download"><${Icon} name="download" /></a>
    </figcaption>
    <${Exhibit} thread=${thread} artifact=${artifact} />
    ${enlarged && html`<${ArtifactDialog} thread=${thread} artifact=${artifact} onClose=${() => setEnlarged(false)} />`}
  </figure>`;
}

// Attachment is a message's file, which has the name saved among the uploads unless it was deleted.
export function Attachment({ thread, name, saved }) {
  const [opened, setOpened] = useState(false);
  const file = uploaded(saved), address = useAddress(thread, file);
  if (!thread.uploads.some(({ filename }) => filename === saved)) return html`<small class="row"><${Icon} name="attach" />${name}</small>`;
  return html`
    ${file.kind === "image" && html`<img class="thumbnail" src=${address} alt="" />`}
    <button class="small attachment" onClick=${() => setOpened(true)}><${Icon} name="attach" /><span class="clip">${name}</span></button>
    ${opened && html`<${ArtifactDialog} thread=${thread} artifact=${file} onClose=${() => setOpened(false)} />`}`;
}

export const ArtifactDialog = ({ thread, artifact, onClose }) => html`<${Dialog} wide title=${artifact.title} onClose=${onClose}>
  <${Exhibit} thread=${thread} artifact=${artifact} />
  <div class="row"><a class="button" href=${downloadOf(thread, artifact)} download>Download</a></div>
<//>`;

function Exhibit({ thread, artifact }) {
  const { kind, title, caption } = artifact, address = useAddress(thread, artifact);
  const View = { html: Page, image: Picture, chart: Picture, table: Rows, binary: unshown }[kind] ?? Text;
  return html`<div class="exhibit">
    <${View} address=${address} kind=${kind} title=${title} />
    ${caption && html`<p class="literal muted">${caption}</p>`}
  </div>`;
}

const unshown = () => html`<p class="muted">This file cannot be shown here. Download it to open it.</p>`;

const Page = ({ address, title }) => html`<iframe sandbox="allow-scripts" loading="lazy" title=${title} src="${address}&view=page" />`;

function Picture({ address, title }) {
  const [broken, setBroken] = useState();
  return broken === address ? unshown() : html`<img src=${address} alt=${title} onError=${() => setBroken(address)} />`;
}

function Text({ address, kind }) {
  const content = useLoad(async () => {
    const file = await (await send("GET", address)).blob();
    return { text: await file.slice(0, longestText).text(), cut: file.size > longestText };
  }, [address]);
  const show = ({ text, cut }) => {
    if (text.includes("\0")) return unshown();
    return [kind === "markdown" ? html`<${Markdown} text=${text} />` : html`<pre tabindex="0">${text}</pre>`, cut && onlyPart("This is only the start.")];
  };
  return html`<${Loaded} from=${content}>${show}<//>`;
}

const onlyPart = (shown) => html`<p class="muted">${shown} The download has all of it.</p>`;

function Rows({ address }) {
  const table = useLoad(() => api.get(`${address}&view=rows`), [address]);
  // The thread is drawn again for each piece of a streamed answer, and a table need not be.
  return useMemo(() => html`<${Loaded} from=${table}>${cells}<//>`, [table.data, table.error]);
}

function cells({ rows: [header = [], ...rows], more }) {
  const classes = header.map((_, i) => (rows.every((row) => /^([-+−]?[$€£¥]?[\d.,]+ ?[%kMB€]?|-)?$/.test(row[i] ?? "")) ? "figures" : null));
  const line = (tag, cells) => html`<tr>${cells.map((cell, i) => html`<${tag} class=${classes[i]}><div>${cell}</div><//>`)}</tr>`;
  return html`
    <div class="cells" tabindex="0"><table><thead>${line("th", header)}</thead><tbody>${rows.map((row) => line("td", row))}</tbody></table></div>
    ${more && onlyPart(`These are the first ${rows.length} rows.`)}`;
}
