package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	kit "userbench/internal/testkit"
)

// chromiumPatience bounds one wait, and is only reached by a test that fails.
const chromiumPatience = time.Minute

// device is a screen, and the only way in which its owner works the page.
type device struct {
	name          string
	width, height int64
	hand          hand
}

var (
	laptop      = device{name: "laptop", width: 1280, height: 800, hand: byKeyboard}
	phone       = device{name: "phone", width: 390, height: 844, hand: byTouch}
	mouseLaptop = device{name: "laptop", width: 1280, height: 800, hand: byMouse}
)

func onLaptopAndPhone(t *testing.T, test func(*testing.T, device)) {
	for _, d := range []device{laptop, phone} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			test(t, d)
		})
	}
}

func findChromium(t *testing.T) string {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "the browser tests need chromium, chromium-browser or google-chrome on PATH"
	if os.Getenv("USERBENCH_REQUIRE_BROWSER") != "" {
		t.Fatal(missing + ", and USERBENCH_REQUIRE_BROWSER forbids skipping them")
	}
	t.Skip(missing)
	return ""
}

// tab is a Chromium tab that watches its pages for faults.
type tab struct {
	device
	t    *testing.T
	ctx  context.Context
	site *webSite

	mu        sync.Mutex
	faults    []string
	documents map[network.RequestID]bool
}

// openChromium starts a browser with an empty profile. chromedp turns the sandbox off only for root.
func openChromium(t *testing.T, site *webSite, d device) *tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU, chromedp.WSURLReadTimeout(chromiumPatience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-smooth-scrolling", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// These only cost processes: for an address bar that nobody sees, and for pages that never come.
		chromedp.Flag("disable-features", "Translate,InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"+
			"WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,RenderDocument"),
	)
	browser, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	return openTab(browser, t, site, d)
}

func openTab(parent context.Context, t *testing.T, site *webSite, d device) *tab {
	b := &tab{device: d, t: t, site: site, documents: map[network.RequestID]bool{}}
	ctx, stop := chromedp.NewContext(parent, chromedp.WithListener(b.hear), chromedp.WithNewWindow(false))
	b.ctx = ctx
	t.Cleanup(func() {
		b.reportFaults("the last page")
		stop()
	})
	// The tab lives as long as the context of its first action, so this one has no deadline.
	kit.Check(t, chromedp.Do(ctx))
	var touch []chromedp.EmulateViewportOption
	if d.hand == byTouch {
		touch = append(touch, chromedp.EmulateMobile, chromedp.EmulateTouch)
	}
	b.run(chromedp.EmulateViewport(d.width, d.height, touch...))
	b.toFront()
	return b
}

func (b *tab) newTab() *tab { return openTab(b.ctx, b.t, b.site, b.device) }

func (b *tab) toFront() { devtools(b, page.BringToFront, cdp.Empty{}) }

func (b *tab) forgetCookies() { devtools(b, network.ClearBrowserCookies, cdp.Empty{}) }

func (b *tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.documents[e.RequestID] = e.Type == network.ResourceTypeDocument
		// Chromium draws its own controls and error pages with data: images.
		if !strings.HasPrefix(e.Request.URL, b.site.url+"/") && !strings.HasPrefix(e.Request.URL, "data:") {
			b.faults = append(b.faults, "a request to another origin: "+e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		b.faults = append(b.faults, (&chromedp.ExceptionError{ExceptionDetails: e.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprintf("a script called console.%s", e.Type))
	case *cdplog.EventEntryAdded:
		// Chromium logs the 4xx status of a notice, and each request made while a test holds it offline.
		meant := b.documents[e.Entry.NetworkRequestID] && strings.Contains(e.Entry.Text, "status of 4") ||
			strings.Contains(e.Entry.Text, "ERR_INTERNET_DISCONNECTED")
		if e.Entry.Level == "error" && !meant {
			b.faults = append(b.faults, e.Entry.Text+" "+e.Entry.URL)
		}
	}
}

func (b *tab) reportFaults(where string) {
	b.t.Helper()
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, fault := range b.faults {
		b.t.Errorf("%s: %s", where, fault)
	}
	b.faults = nil
}

func attempt[T any](b *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, chromiumPatience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func perform[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := attempt(b, action)
	kit.Check(b.t, err)
	return value
}

func (b *tab) run(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	perform(b, action)
}

func command[P, R any](c cdp.Command[P, R], params P) chromedp.Action[R] {
	return func(ctx context.Context, target *chromedp.Target) (R, error) { return cdp.Call(ctx, target, c, params) }
}

func devtools[P, R any](b *tab, c cdp.Command[P, R], params P) R {
	b.t.Helper()
	return perform(b, command(c, params))
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	return perform(b, chromedp.Evaluate[T](expression))
}

// eventually polls a condition, and fails with the text of the page if it never holds.
func (b *tab) eventually(what string, holds func() bool) {
	b.t.Helper()
	poll, deadline := time.Tick(40*time.Millisecond), time.Now().Add(chromiumPatience)
	for !holds() {
		if now := <-poll; now.After(deadline) {
			b.t.Fatalf("gave up waiting for %s on\n%s\nThe log:\n%s", what, b.text(), b.site.logged())
		}
	}
}

// until waits for a loaded page on which the expression is true. An error means that a page is being replaced.
func (b *tab) until(expression string) {
	b.t.Helper()
	b.eventually(expression, func() bool {
		holds, err := attempt(b, chromedp.Evaluate[bool](`document.readyState === "complete" && !!(`+expression+`)`))
		return err == nil && holds
	})
}

func (b *tab) text() string { return evaluate[string](b, "document.body.innerText") }

// sees waits until the page shows each text.
func (b *tab) sees(texts ...string) *tab {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
	return b
}

func (b *tab) visit(path string) *tab {
	b.t.Helper()
	b.run(chromedp.Navigate(b.site.url + path))
	return b
}

// travel runs a script that leaves the page, and waits for the next one, which may look the same.
func (b *tab) travel(script string) *tab {
	b.t.Helper()
	evaluate[bool](b, `window.leaving = true; addEventListener("pagehide", () => { window.leaving = false; });
		setTimeout(() => `+script+`); true`)
	b.until("!window.leaving")
	return b
}

func (b *tab) reload() *tab { return b.travel("location.reload()") }

func (b *tab) back() *tab { return b.travel("history.back()") }

func (b *tab) setOffline(offline bool) {
	// cdproto has only this command's successor, which older browsers lack.
	emulate := cdp.Command[map[string]any, cdp.Empty]{Method: "Network.emulateNetworkConditions"}
	devtools(b, emulate, map[string]any{"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1})
}

var controlRoles = []string{
	"button", "link", "textbox", "searchbox", "combobox", "listbox", "radio", "radiogroup", "checkbox", "switch",
	"slider", "spinbutton", "tab", "menuitem", "dialog", "DisclosureTriangle",
}

func spoken(value *accessibility.Value) (text string) {
	if value != nil {
		_ = json.Unmarshal(value.Value, &text) // a value that is no string says nothing
	}
	return strings.TrimSpace(text)
}

// audit checks what must hold of every page, and saves its picture if USERBENCH_SCREENSHOTS names a folder.
func (b *tab) audit(name string) *tab {
	b.t.Helper()
	if width := evaluate[int64](b, "document.documentElement.scrollWidth"); width > b.width {
		b.t.Errorf("%s: the page is %d wide, and scrolls sideways", name, width)
	}
	if count := evaluate[int](b, `document.querySelectorAll("h1").length`); count != 1 {
		b.t.Errorf("%s: got %d h1 headings, want 1", name, count)
	}
	controls := 0
	for _, node := range devtools(b, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{}).Nodes {
		if role := spoken(node.Role); !node.Ignored && slices.Contains(controlRoles, role) {
			controls++
			if spoken(node.Name) == "" {
				b.t.Errorf("%s: control %d, a %s, has no accessible name", name, controls, role)
			}
		}
	}
	if controls == 0 {
		b.t.Errorf("%s: the accessibility tree has no controls", name)
	}
	b.reportFaults(name)
	if folder := os.Getenv("USERBENCH_SCREENSHOTS"); folder != "" {
		kit.Check(b.t, os.MkdirAll(folder, 0o755))
		picture := perform(b, chromedp.FullScreenshot(100))
		kit.Check(b.t, os.WriteFile(filepath.Join(folder, name+"-"+b.name+".png"), picture, 0o644))
	}
	return b
}
