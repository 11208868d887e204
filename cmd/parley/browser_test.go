package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
	"github.com/go-rod/rod/lib/utils"
)

const browserPatience = time.Minute

var signInLink = regexp.MustCompile(`(http://\S+/)#token=\S+`)

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("the browser tests need chromium on PATH")
	}
	t.Skip("the browser tests need chromium on PATH")
	return ""
}

func startChromium(t *testing.T) *rod.Browser {
	process := launcher.New().Bin(findChromium(t)).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("hide-scrollbars").Set("disable-quic").Set("disable-component-update").Set("no-proxy-server").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	address, err := process.Launch()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		process.Kill()
		process.Cleanup()
	})
	browser := rod.New().ControlURL(address)
	if err := browser.Connect(); err != nil {
		t.Fatal(err)
	}
	return browser
}

// tab is the console of a world's gateway, in a browser profile of its own. Unless the pointer is
// the point, it is worked by keyboard, which shows that one can, and which a shifting layout cannot make miss.
type tab struct {
	*world
	page *rod.Page
}

// watchFaults notes what should never happen on any page.
const watchFaults = `window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective + " " + event.blockedURI));`

func newTab(w *world, browser *rod.Browser) *tab {
	profile, err := browser.Incognito()
	w.must(err)
	page, err := profile.Page(proto.TargetCreateTarget{})
	w.must(err)
	_, err = page.EvalOnNewDocument(watchFaults)
	w.must(err)
	b := &tab{world: w, page: page}
	w.t.Cleanup(func() {
		defer func() { w.must(profile.Close()) }()
		equal(w.t, "the page's faults", b.eval(`() => window.faults?.join("\n") ?? ""`), "")
	})
	return b
}

func (b *tab) patient() *rod.Page {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(b.t.Context()), browserPatience)
	b.t.Cleanup(cancel)
	return b.page.Context(ctx).Sleeper(func() utils.Sleeper { return utils.BackoffSleeper(10*time.Millisecond, 100*time.Millisecond, nil) })
}

// link waits for the nth start-up link, and returns it with and without its token.
func (b *tab) link(n int) (signIn, bare string) {
	b.t.Helper()
	var links [][]string
	b.until("the gateway prints the console's link", func() bool {
		links = signInLink.FindAllStringSubmatch(b.output.String(), -1)
		return len(links) >= n
	})
	return links[n-1][0], links[n-1][1]
}

func (b *tab) visit(address string) {
	b.t.Helper()
	b.must(b.patient().Navigate(address))
	b.must(b.patient().WaitLoad())
}

func (b *tab) signIn(start int) {
	b.t.Helper()
	link, _ := b.link(start)
	b.visit(link)
	b.see(".shell", "")
	b.open("chat/+")
	b.see("main", "Start a conversation")
}

func (b *tab) eval(function string) string {
	b.t.Helper()
	result, err := b.patient().Eval(function)
	b.must(err)
	return result.Value.String()
}

func (b *tab) waitFor(what, function, selector, text string) {
	b.t.Helper()
	if err := b.patient().Wait(rod.Eval(function, selector, text)); err != nil {
		b.t.Fatalf("waiting for %s %q in %s: %v\nthe page says:\n%s", what, text, selector, err, b.eval(`() => document.body.innerText`))
	}
}

func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.waitFor("the text", `(selector, text) => [...document.querySelectorAll(selector)].some((e) => e.innerText.includes(text))`, selector, text)
}

// focus moves to the first usable control whose name holds label.
func (b *tab) focus(selector, label string) {
	b.t.Helper()
	b.waitFor("the control", `(selector, label) => [...document.querySelectorAll(selector)].some((e) => {
		const name = e.ariaLabel ?? (e.labels?.[0] ?? e).innerText;
		if (!name.includes(label) || e.closest("[aria-busy=true]")) return false;
		e.focus();
		return document.activeElement === e;
	})`, selector, label)
}

func (b *tab) press(label string) {
	b.t.Helper()
	b.pressIn("a, button", label)
}

func (b *tab) pressIn(selector, label string) {
	b.t.Helper()
	b.focus(selector, label)
	b.must(b.page.Keyboard.Type(input.Enter))
}

func (b *tab) tick(label string) {
	b.t.Helper()
	b.focus("input", label)
	b.must(b.page.Keyboard.Type(input.Space))
}

func (b *tab) fill(label, text string) {
	b.t.Helper()
	b.focus("input, textarea", label)
	b.must(b.patient().InsertText(text))
}

func (b *tab) send(text string) {
	b.t.Helper()
	b.fill("Message", text)
	b.must(b.page.Keyboard.Type(input.Enter))
}

func (b *tab) attach(path string) {
	b.t.Helper()
	picker, err := b.patient().Element("input[type=file]")
	b.must(err)
	b.must(picker.SetFiles([]string{path}))
}

func (b *tab) resize(width, height int) {
	b.must(b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}))
}

// open goes to a view without the navigation, which a phone folds away.
func (b *tab) open(path string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`() => { location.hash = %q }`, "/"+path))
}

func (b *tab) reloadPage() {
	b.t.Helper()
	b.eval(`() => { window.stale = true; location.reload() }`)
	b.until("the page is loaded again", func() bool {
		loaded, err := b.patient().Eval(`() => !window.stale && !!document.querySelector("main")`)
		return err == nil && loaded.Value.Bool() // it fails while there is no page
	})
}

// texts returns those of all that a selector finds, with a bar between them.
func (b *tab) texts(selector string) string {
	b.t.Helper()
	return b.eval(fmt.Sprintf(`() => [...document.querySelectorAll(%q)].map((e) => e.textContent.trim()).join("|")`, selector))
}

func (b *tab) seeOnly(selector, texts string) {
	b.t.Helper()
	b.waitFor("exactly", `(selector, texts) => [...document.querySelectorAll(selector)].map((e) => e.textContent.trim()).join("|") === texts`, selector, texts)
}

func (b *tab) seeTyped(text string) {
	b.t.Helper()
	b.waitFor("the draft", `(selector, text) => document.querySelector(selector)?.value === text`, ".composer:not([aria-busy=true]) textarea", text)
}

func (b *tab) replace(label, text string) {
	b.t.Helper()
	b.focus("input, textarea", label)
	b.eval(`() => document.activeElement.select()`)
	b.must(b.page.Keyboard.Type(input.Backspace))
	b.must(b.patient().InsertText(text))
}

// unfold shows a thread's files on a phone.
func (b *tab) unfold() {
	b.t.Helper()
	b.see(".panel", "")
	b.eval(`() => document.querySelector(".folded .fold")?.click()`)
}

// fits checks that nothing scrolls sideways or is cut off at the edge, but for a wide table in a message.
func (b *tab) fits() {
	b.t.Helper()
	equal(b.t, "what is too wide at "+b.eval(`() => location.hash`), b.eval(`() => [...document.querySelectorAll("html, body *")].filter((e) =>
		!e.closest(".cells, .markdown .scroll, .clip, input, textarea") && e.checkVisibility() && (e.getBoundingClientRect().right > innerWidth + 1 ||
			e.scrollWidth > e.clientWidth + 1 && (e.tagName === "HTML" || getComputedStyle(e).overflowX !== "visible"))
	).map((e) => e.tagName + "." + e.className).join()`), "")
}

// pointAt rests the pointer on the nth button that has this label.
func (b *tab) pointAt(label string, n int) {
	b.t.Helper()
	b.waitFor("the button", fmt.Sprintf(`(selector, label) => !!(window.aim = [...document.querySelectorAll(selector)].filter((e) =>
		e.innerText === label && !e.disabled)[%d])`, n), "button", label)
	// A person needs this long to find it, and the page takes no quicker click on what has just moved.
	var at proto.Point
	b.must(json.Unmarshal([]byte(b.eval(`async () => {
		aim.scrollIntoView({block: "nearest"});
		await new Promise((resume) => setTimeout(resume, 550));
		const box = aim.getBoundingClientRect();
		return JSON.stringify({x: box.x + box.width / 2, y: box.y + box.height / 2});
	}`)), &at))
	b.must(b.page.Mouse.MoveTo(proto.Point{}))
	b.must(b.page.Mouse.MoveTo(at))
}

func (b *tab) click() {
	b.t.Helper()
	b.must(b.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
}

// underPointer returns the label of the button on which the pointer rests.
func (b *tab) underPointer() string {
	at := b.page.Mouse.Position()
	return b.eval(fmt.Sprintf(`() => document.elementFromPoint(%f, %f).closest("button:enabled")?.innerText ?? ""`, at.X, at.Y))
}

// inOneMoment stops the page's clock, so that a slow machine cannot pass for a person who takes their time.
func (b *tab) inOneMoment(do func()) {
	b.t.Helper()
	b.eval(`() => { const moment = performance.now(); performance.now = () => moment }`)
	do()
	b.eval(`() => delete performance.now`)
}

// clickTwice makes the second click at the worst moment: as soon as the page has put a twin under the pointer.
func (b *tab) clickTwice(label string) {
	b.t.Helper()
	b.pointAt(label, 0)
	b.inOneMoment(func() {
		b.click()
		b.until("another "+label+" is under the pointer", func() bool { return b.eval(`() => aim.isConnected`) == "false" && b.underPointer() == label })
		b.click()
	})
}

// loseAnswer lets the next request to a path with this ending arrive, and keeps its answer from the page.
func (b *tab) loseAnswer(ending string) {
	b.eval(fmt.Sprintf(`() => {
		const real = fetch;
		window.fetch = async (path, options) => {
			const response = await real(path, options);
			if (!path.endsWith(%q)) return response;
			window.fetch = real;
			throw new TypeError("Failed to fetch");
		};
	}`, ending))
}

// offer pastes or drops a file.
func (b *tab) offer(how, name, content string) {
	b.t.Helper()
	b.focus("textarea", "Message")
	b.eval(fmt.Sprintf(`() => {
		const how = %q, data = new DataTransfer(), init = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
		data.items.add(new File([%q], %q));
		document.activeElement.dispatchEvent(how === "paste" ? new ClipboardEvent(how, init) : new DragEvent(how, init));
	}`, how, content, name))
	b.see(".attachment", name)
}

// download returns what the open dialog's link gives.
func (b *tab) download() string {
	b.t.Helper()
	return b.eval(`async () => (await fetch(document.querySelector("dialog a[download]").href)).text()`)
}
