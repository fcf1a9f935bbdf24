package report

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"userbench/internal/runner"
	"userbench/internal/txt"
)

//go:embed templates/*.tmpl
var templateFiles embed.FS

//go:embed templates/page.css
var styleSource string

// templates is parsed on first use, so that other commands do not pay for it.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":  func(text any) string { return clip(txt.Line(fmt.Sprint(text))) },
		"text":  func(text string) string { return clip(strings.TrimSpace(txt.Clean(text))) },
		"count": txt.Count,
	}).ParseFS(templateFiles, "templates/*.tmpl"))
})

// mostLetters bounds any one text on the page.
const mostLetters = 4000

func clip(text string) string {
	if utf8.RuneCountInString(text) <= mostLetters {
		return text
	}
	letters := []rune(text)
	return fmt.Sprintf("%s… [%s not shown]", string(letters[:mostLetters]), txt.Count(len(letters)-mostLetters, "more character"))
}

type page struct {
	*Report
	Style                    template.CSS
	Policy, Version          string
	Gaps, Scores             rowFigure
	GapCautions              footnotes
	Losses                   lossSection
	Questions, Found, Sweeps gallery
	OtherTables              []Table
	// Players has one group for each label.
	Players []*Group
	LeftOut []omission
	Sample  pageSample
}

// WriteHTML writes the page. It reads the transcripts that it shows again, one at a time.
func WriteHTML(w io.Writer, r *Report) error {
	// A browser hashes the style sheet with LF line ends, whatever the checkout had.
	style := strings.ReplaceAll(styleSource, "\r\n", "\n")
	digest := sha256.Sum256([]byte(style))
	styleHash := base64.StdEncoding.EncodeToString(digest[:])
	sweeps := sweepPanels(r)
	p := page{
		Report:    r,
		Style:     template.CSS(style),
		Version:   runner.ProgramVersion(),
		Policy:    "default-src 'none'; style-src 'sha256-" + styleHash + "'; base-uri 'none'; form-action 'none'",
		Scores:    scoreFigure(r),
		Questions: newGallery(turnPanels(r, questionPanel), questionKey()),
		Found:     foundGallery(r),
		Sweeps:    newGallery(sweeps, sweepKey(sweeps)),
		LeftOut:   omissions(r),
		Sample:    drawSample(r, mostEpisodes),
		Players:   slices.CompactFunc(slices.Clone(r.Groups), func(a, b *Group) bool { return a.Label == b.Label }),
	}
	p.Gaps, p.GapCautions = gapFigure(r)
	p.Losses, p.OtherTables = newLossSection(r, p.Sample)
	out := bufio.NewWriter(w)
	if err := templates().ExecuteTemplate(out, "page", p); err != nil {
		return err
	}
	return out.Flush()
}

// mostNamed bounds the files that are named for each reason.
const mostNamed = 50

// omission is the files that are out of the score for one reason.
type omission struct {
	Name, Why string
	Count     int
	Files     []string
}

func (o *omission) add(file string) {
	if o.Count++; o.Count <= mostNamed {
		o.Files = append(o.Files, file)
	}
}

// Unnamed counts the files past mostNamed.
func (o omission) Unnamed() int { return o.Count - len(o.Files) }

func omissions(r *Report) []omission {
	const asZero = " It counts as zero in the score with failures."
	all := []omission{
		{Name: string(Errored), Why: "A step failed through no fault of the player's." + asZero},
		{Name: string(Unfinished), Why: "The episode has not ended." + asZero},
		{Name: string(Mixed), Why: "More than one player took turns."},
		{Name: string(Excluded), Why: "The transcript is marked to stay out of baselines."},
		{Name: string(Duplicate), Why: "A copy or a rerun of another episode."},
		{Name: string(Repeat), Why: "A later try, by a person or an outside agent, at a scenario that they had met."},
		{Name: "damaged", Why: "The file cannot be read, or the rules contradict it."},
	}
	for _, e := range r.Records {
		if e.Standing == Scored {
			continue
		}
		i := slices.IndexFunc(all, func(o omission) bool { return o.Name == string(e.Standing) })
		if e.Excluded != "" {
			all[i].add(e.Path + " (" + e.Excluded + ")")
		} else {
			all[i].add(e.Path)
		}
	}
	damaged := &all[len(all)-1]
	for _, file := range r.Damaged {
		damaged.add(file.Problem)
	}
	return slices.DeleteFunc(all, func(o omission) bool { return o.Count == 0 })
}
