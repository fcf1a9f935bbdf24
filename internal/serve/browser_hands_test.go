package serve

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	kit "userbench/internal/testkit"
)

// hand is how a person works the controls. Scripts only look, and scroll for a finger or a mouse.
type hand int

const (
	byKeyboard hand = iota
	byTouch
	byMouse
)

// control is an element of a tab's page.
type control struct {
	*tab
	label  string
	object runtime.RemoteObjectID
}

func (b *tab) object(expression string) runtime.RemoteObjectID {
	return devtools(b, runtime.Evaluate, runtime.EvaluateParams{Expression: expression}).Result.ObjectID
}

// find waits for the first control that a screen reader gives this role, and a name that begins so.
func (b *tab) find(role, name string) control {
	b.t.Helper()
	c := control{tab: b, label: fmt.Sprintf("the %s %q", role, name)}
	b.eventually(c.label, func() bool {
		query := accessibility.QueryAXTreeParams{ObjectID: b.object("document"), Role: role}
		for _, node := range devtools(b, accessibility.QueryAXTree, query).Nodes {
			if !node.Ignored && strings.HasPrefix(spoken(node.Name), name) {
				c.object = devtools(b, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node.BackendDOMNodeID}).Object.ObjectID
				return true
			}
		}
		return false
	})
	return c
}

// inspect gives the value of an expression in which this is the control.
func inspect[T any](c control, expression string) (value T) {
	c.t.Helper()
	reply := devtools(c.tab, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		ObjectID: c.object, FunctionDeclaration: "async function() { return " + expression + "; }",
		ReturnByValue: new(true), AwaitPromise: new(true),
	})
	if reply.ExceptionDetails != nil {
		c.t.Fatalf("%s: %v", c.label, &chromedp.ExceptionError{ExceptionDetails: reply.ExceptionDetails})
	}
	kit.Check(c.t, json.Unmarshal(reply.Result.Value, &value))
	return value
}

// tabTo moves the focus to the control, with tab and shift+tab, a link that skips to it, or an arrow among radio buttons.
func (c control) tabTo() {
	c.t.Helper()
	const way = `this === document.activeElement ? "here"
		: document.activeElement.hash === "#" + this.id ? "skip"
		: this.type === "radio" && this.name === document.activeElement.name ? "beside"
		: this.compareDocumentPosition(document.activeElement) & Node.DOCUMENT_POSITION_FOLLOWING ? "before" : "after"`
	for range 200 {
		switch inspect[string](c, way) {
		case "here":
			return
		case "skip":
			c.enter()
			c.awaitFocus()
		case "beside":
			c.run(chromedp.KeyEvent(kb.ArrowDown))
		case "before":
			c.run(chromedp.KeyEvent(kb.Tab, chromedp.KeyModifiers(kb.ModifierShift)))
		default:
			c.run(chromedp.KeyEvent(kb.Tab))
		}
	}
	c.t.Fatalf("the keyboard cannot reach %s", c.label)
}

// aim scrolls to the control, and gives a point at which nothing covers it.
func (c control) aim() (x, y float64) {
	c.t.Helper()
	const locate = `(async () => {
		this.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
		await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
		const box = this.getClientRects()[0];
		if (!box) return [];
		const x = box.x + box.width / 2, y = box.y + box.height / 2, top = document.elementFromPoint(x, y);
		const isHit = this.contains(top) || top?.closest("label")?.control === this;
		return isHit ? [x - visualViewport.offsetLeft, y - visualViewport.offsetTop] : [];
	})()`
	var point []float64
	c.eventually(c.label+" to be uncovered", func() bool {
		point = inspect[[]float64](c, locate)
		return len(point) == 2
	})
	return point[0], point[1]
}

func (c control) focus() {
	c.t.Helper()
	if c.hand == byKeyboard {
		c.tabTo()
		return
	}
	c.press()
	c.awaitFocus()
}

func (c control) awaitFocus() {
	c.t.Helper()
	c.eventually(c.label+" to have the focus", func() bool { return inspect[bool](c, "this === document.activeElement") })
}

func (c control) press() *tab {
	c.t.Helper()
	switch c.hand {
	case byKeyboard:
		c.tabTo()
		if inspect[bool](c, `this.type === "radio"`) {
			c.run(chromedp.KeyEvent(" "))
		} else {
			c.enter()
		}
	case byMouse:
		c.run(chromedp.MouseClickXY(c.aim()))
	case byTouch:
		c.run(chromedp.TapXY(c.aim()))
	}
	return c.tab
}

func (c control) doubleClick() *tab {
	c.t.Helper()
	x, y := c.aim()
	c.run(chromedp.Steps(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2))))
	return c.tab
}

func (b *tab) press(button string) *tab {
	b.t.Helper()
	return b.find("button", button).press()
}

func (b *tab) follow(link string) *tab {
	b.t.Helper()
	return b.find("link", link).press()
}

func (b *tab) choose(radio string) *tab {
	b.t.Helper()
	c := b.find("radio", radio)
	c.press()
	b.eventually(c.label+" to be chosen", func() bool { return inspect[bool](c, "this.checked") })
	return b
}

// write replaces the text of a field.
func (b *tab) write(label, text string) *tab {
	b.t.Helper()
	b.find("textbox", label).focus()
	b.edit("selectAll")
	devtools(b, input.InsertText, input.InsertTextParams{Text: text})
	return b
}

// enter sends the key with its text. KeyEvent sends the text apart, to wherever the key has moved the focus.
func (b *tab) enter() {
	b.t.Helper()
	key := input.DispatchKeyEventParams{Type: "keyDown", Key: "Enter", Code: "Enter", WindowsVirtualKeyCode: 13, Text: "\r"}
	devtools(b, input.DispatchKeyEvent, key)
	key.Type, key.Text = "keyUp", ""
	devtools(b, input.DispatchKeyEvent, key)
}

// edit does what a shortcut such as ctrl+v does, on any system.
func (b *tab) edit(commands ...string) {
	b.t.Helper()
	devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "rawKeyDown", Commands: commands})
	devtools(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp"})
}

// holds waits until a field has this text.
func (b *tab) holds(label, text string) *tab {
	b.t.Helper()
	c := b.find("textbox", label)
	b.eventually(fmt.Sprintf("%s to hold %q", c.label, text), func() bool { return inspect[string](c, "this.value") == text })
	return b
}

// selectSecond types the initial of a list's second choice. A phone's own picker is outside the page, and out of reach.
func (b *tab) selectSecond(label string) *tab {
	b.t.Helper()
	c := b.find("combobox", label)
	c.tabTo()
	b.run(chromedp.KeyEvent(inspect[string](c, "this.options[1].text[0]")))
	return b
}
