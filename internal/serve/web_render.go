package serve

import (
	"bytes"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"userbench/internal/study"
)

//go:embed web
var webFiles embed.FS

// pageTemplates holds a set for each web/NAME.html, made of the layout, that file and any web/NAME_*.html.
var pageTemplates = sync.OnceValue(func() map[string]*template.Template {
	base := template.New("").Funcs(template.FuncMap{
		"paragraphs":        paragraphs,
		"screenedOutNotice": func() string { return study.ScreenedOutNotice },
	})
	base = template.Must(base.ParseFS(webFiles, "web/layout.html"))
	sets := map[string]*template.Template{}
	files, _ := fs.Glob(webFiles, "web/*.html") // the pattern is well formed
	for _, file := range files {
		name, _, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".html"), "_")
		if sets[name] == nil {
			sets[name] = template.Must(base.Clone())
		}
		template.Must(sets[name].ParseFS(webFiles, file))
	}
	return sets
})

// frame is what every template gets.
type frame struct {
	// Study is the title, and Root leads from this page's address to the study's.
	Study, Root string
	Preview     bool
	// The rest is zero for someone who is not signed in, but for Data, which is the page's own.
	Token, StageKey string
	Stage           study.Stage
	Progress        []milestone
	// ReturnCode is set for a recruited person.
	ReturnCode string
	// Instructed says that the instructions are behind them, and may be read again.
	Instructed bool
	Data       any
}

func (s *Web) frame(r *http.Request, data any) frame {
	depth := max(0, strings.Count(r.URL.EscapedPath(), "/")-1)
	return frame{
		Study: s.Study.Settings.Title, Root: "./" + strings.Repeat("../", depth), Preview: s.Preview, Data: data,
	}
}

func (v *visit) frame(data any) frame {
	f := v.web.frame(v.r, data)
	if v.gone {
		return f
	}
	f.Token, f.StageKey, f.Stage = v.token, stageKey(v.stage), v.stage
	f.Progress, f.Instructed = milestones(v.web.Study.Settings, v.stage), instructed(v.stage)
	if v.recruited {
		f.ReturnCode = study.Spelled(v.code)
	}
	return f
}

// render sends web/NAME.html in the layout.
func (v *visit) render(status int, name string, data any) error {
	return v.renderBlock(status, name, "layout", data)
}

// renderBlock sends one template of a page's set, for a script to put in place.
func (v *visit) renderBlock(status int, name, block string, data any) error {
	v.web.write(v.w, status, name, block, v.frame(data))
	return nil
}

func (s *Web) write(w http.ResponseWriter, status int, name, block string, f frame) {
	var body bytes.Buffer
	if err := pageTemplates()[name].ExecuteTemplate(&body, block, f); err != nil {
		s.Log.Print(err)
		http.Error(w, broken.Text, broken.status)
		return
	}
	s.allowWriting(w)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(body.Bytes()) // a browser that has gone can ask again
}

// assetTypes does not leave it to the system, whose table can be wrong.
var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

func (s *Web) serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, err := webFiles.ReadFile("web/" + name)
	if err != nil || assetTypes[path.Ext(name)] == "" {
		s.tell(w, r, notFound)
		return
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)])
	_, _ = w.Write(content)
}

// paragraph is some lines of plain text, and then any list that they lead to.
type paragraph struct {
	Text  string
	Items []string
}

// paragraphs splits text at its blank lines, and takes a line that begins with "- " as an item of a list.
func paragraphs(text string) []paragraph {
	var all []paragraph
	open := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		item, isItem := strings.CutPrefix(line, "- ")
		if line == "" {
			open = false
			continue
		}
		if !open || !isItem && len(all[len(all)-1].Items) > 0 {
			all, open = append(all, paragraph{}), true
		}
		if last := &all[len(all)-1]; isItem {
			last.Items = append(last.Items, item)
		} else {
			last.Text = strings.TrimSpace(last.Text + "\n" + line)
		}
	}
	return all
}
