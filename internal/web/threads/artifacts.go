package threads

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"

	"parley/internal/gateway"
	"parley/internal/threads"
	"parley/internal/web/route"
)

// pictures are the only types that a download declares. In an <img> not even SVG runs a script.
var pictures = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".webp": "image/webp", ".svg": "image/svg+xml",
}

func listArtifacts(c *call) error {
	snapshot, err := c.service.Get(c.ctx, c.user, c.id)
	if err != nil {
		return err
	}
	outputs, err := snapshot.Outputs().List(c.ctx)
	if err != nil {
		return err
	}
	return c.respondFiles(append(snapshot.Artifacts(), outputs...))
}

func download(c *call) error {
	name := strings.TrimPrefix(c.r.PathValue("path"), "mnt/user-data/outputs/") // as DeerFlow's clients spell it
	return c.serveFile(name, func(name string) (io.ReadCloser, error) { return c.service.OpenArtifact(c.ctx, c.user, c.id, name) })
}

// serveFile never gives a file this origin, since a model or a stranger wrote it and the origin holds the console.
func (c *call) serveFile(name string, open func(string) (io.ReadCloser, error)) error {
	view := c.r.URL.Query().Get("view")
	if err := oneOf("view", view, "page", "rows", "spreadsheet"); err != nil {
		return err
	}
	file, err := open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	var content io.Reader = file
	switch view {
	case "page":
		return showFile(c.w, file)
	case "rows":
		return showRows(c.w, file)
	case "spreadsheet":
		if content, err = forSpreadsheets(file); err != nil {
			return err
		}
	}
	header := c.w.Header()
	header.Set("Content-Type", cmp.Or(pictures[strings.ToLower(path.Ext(name))], "application/octet-stream"))
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(name)}))
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	if _, err := io.Copy(c.w, content); err != nil {
		panic(http.ErrAbortHandler) // so that a part cannot pass for the whole
	}
	return nil
}

func showFile(w http.ResponseWriter, file io.Reader) error {
	const maxPageBytes = 8 << 20
	page, err := io.ReadAll(io.LimitReader(file, maxPageBytes+1))
	if err != nil {
		return err
	} else if len(page) > maxPageBytes {
		return invalid("a file of over %d MiB can only be downloaded", maxPageBytes>>20)
	}
	showPage(w, page)
	return nil
}

// followLink needs no token: the secret in the path stands for one, for this page alone.
func followLink(g *gateway.Gateway) func(http.ResponseWriter, *http.Request, route.Caller) error {
	return func(w http.ResponseWriter, r *http.Request, _ route.Caller) error {
		page, err := g.Threads().Linked(r.Context(), r.PathValue("secret"))
		if errors.Is(err, threads.ErrNoFile) {
			return route.Error(http.StatusNotFound, "this link has expired or is wrong; the chat still has the page as a file")
		} else if err == nil {
			showPage(w, page)
		}
		return err
	}
}

// pagePolicy gives a page no origin and no network. It may run its own scripts.
const pagePolicy = "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; " +
	"img-src data: blob:; font-src data:; media-src data: blob:; form-action 'none'; base-uri about:; frame-ancestors 'self'"

// A page that filled the tab could send it to any address, with whatever had been typed into the page. In
// a frame it is held by the policy, which allows no address there. The base keeps links to "#part" working.
const (
	beforePage = `<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1"><title>Artifact</title>` +
		`<style>iframe{position:fixed;inset:0;width:100%;height:100%;border:0}</style>` +
		`<iframe title="Artifact" sandbox="allow-scripts" srcdoc="<base href='about:srcdoc'>`
	afterPage = `"></iframe>`
)

var inAttribute = strings.NewReplacer("&", "&amp;", `"`, "&quot;")

func showPage(w http.ResponseWriter, page []byte) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Content-Security-Policy", pagePolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("X-DNS-Prefetch-Control", "off")
	header.Set("X-Robots-Tag", "noindex")
	_, _ = io.WriteString(w, beforePage+inAttribute.Replace(string(page))+afterPage) // the client has left
}
