package report

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"userbench/internal/report/plots"
	"userbench/internal/txt"
)

// panel is a small plot with its text alternative.
type panel struct {
	plots.Panel
	groups  []*Group
	summary string
	details []string
}

func panelPages(panels []panel, key plots.Key) []plots.Chart {
	return plots.Pages(panels, func(panels []panel) plots.Chart {
		chart := plots.Panels{Key: key}
		for _, p := range panels {
			if note := failureNote(p.groups); note != "" {
				p.Name, chart.Note = p.Name+" †", note
			}
			chart.Panels = append(chart.Panels, p.Panel)
		}
		return chart
	})
}

// drawFigures gives each file's content by its name. A figure with nothing to show has no file.
func (r *Report) drawFigures() (map[string][]byte, error) {
	var scores, losses []plots.Chart
	if len(withScores(r.Groups)) > 0 {
		scores, losses = plots.Pages(r.Groups, scoreRows), plots.Pages(r.Groups, r.lossRows)
	}
	sweeps := sweepPanels(r)
	files := map[string][]byte{}
	for _, each := range []struct {
		name, label string
		pages       []plots.Chart
	}{
		{name: "scores", label: scoresLabel, pages: scores},
		{name: "losses", label: LossesTitle, pages: losses},
		{name: "found", label: "Preferences found by turn", pages: panelPages(turnPanels(r, foundPanel), foundKey)},
		{name: "sweeps", label: "Score as one rule changes", pages: panelPages(sweeps, sweepKey(sweeps))},
	} {
		for i, chart := range each.pages {
			name := each.name
			if i > 0 {
				name += fmt.Sprint("-page", i+1)
			}
			svg, svgErr := plots.SVG(chart, plots.Column, each.label)
			pdf, pdfErr := plots.PDF(chart)
			if err := errors.Join(svgErr, pdfErr); err != nil {
				return nil, fmt.Errorf("cannot draw the figure of %s: %w", each.name, err)
			}
			files[name+".svg"], files[name+".pdf"] = []byte(svg), pdf
		}
	}
	return files, nil
}

const scoresLabel = "Scores with their intervals, against the floors"

func withScores(groups []*Group) []*Group {
	return slices.DeleteFunc(slices.Clone(groups), func(g *Group) bool { return g.Score == nil })
}

// WriteFigures writes each figure to dir as SVG and PDF, and lists the files.
// It first removes the figures of an earlier report, so the folder never mixes two.
func (r *Report) WriteFigures(dir string) (paths []string, err error) {
	files, err := r.drawFigures()
	if err != nil {
		return nil, err
	}
	if err := removeFigures(dir, files); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		if err := txt.ReplaceFile(path, files[name], 0o644); err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// removeFigures removes nothing if a file that we did not make stands where one is to be written.
func removeFigures(dir string, toWrite map[string][]byte) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot write figures: %w", txt.Explain(dir, err))
	}
	const mostBytes = 16 << 20
	ourName := regexp.MustCompile(`^(scores|losses|found|sweeps)(-page\d+)?\.(svg|pdf)$`)
	var old []string
	for _, entry := range entries {
		if !ourName.MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		content, err := txt.ReadRaw(path, mostBytes)
		switch {
		case err == nil && bytes.Contains(content, []byte(plots.Signature)):
			old = append(old, path)
		case toWrite[entry.Name()] != nil:
			return fmt.Errorf("%s is not a figure that userbench made; move it, or choose another folder", path)
		}
	}
	for _, path := range old {
		if err := os.Remove(path); err != nil {
			return txt.Explain(path, err)
		}
	}
	return nil
}
