package study

import (
	"bytes"
	"encoding/csv"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"userbench/internal/txt"
	"userbench/transcripts"
)

// totals are the files whose figures take in everybody.
var totals = []string{methodsFile, summaryFile}

// aliases are the cells that mark a row as a person's, though its pseudonym was taken out.
func (s *Study) aliases(who *person) (cells []string) {
	if who.Completion != "" {
		cells = append(cells, strings.ToLower(who.Completion))
	}
	paths, _ := transcripts.Find(s.path(episodesFolder, who.Pseudonym))
	for _, path := range paths {
		if t, err := transcripts.Read(path); err == nil {
			cells = append(cells, t.ID, anonymousID(t.ID))
		}
	}
	return cells
}

// remove takes a person's transcripts and rows out of an export, edited or not.
// It returns the edited tables that should have had a row of theirs, and in which it found none.
func (x *export) remove(pseudonym string, aliases []string) (unsure []string, err error) {
	if !pseudonymShape.MatchString(pseudonym) {
		return nil, nil
	}
	folder := transcriptsFolder + "/" + pseudonym
	isTheirs := func(cell string) bool {
		return cell == pseudonym || strings.HasPrefix(cell, folder+"/") || slices.Contains(aliases, cell)
	}
	for _, name := range []string{peopleFile, episodesFile} {
		untouched := x.isUntouched(name)
		found, err := x.removeRows(name, isTheirs)
		if err != nil {
			return nil, err
		}
		if _, held := x.Holds[pseudonym]; held && !found && !untouched && exists(x.path(name)) {
			unsure = append(unsure, x.path(name))
		}
		if untouched && found {
			x.Files[name] = x.digestOnDisk(name)
		}
	}
	delete(x.Holds, pseudonym)
	delete(x.Inattentive, pseudonym)
	maps.DeleteFunc(x.Files, func(name, _ string) bool { return strings.HasPrefix(name, folder+"/") })
	return unsure, erase(x.path(folder))
}

func (x *export) removeRows(name string, isChosen func(cell string) bool) (found bool, err error) {
	if !isFile(x.path(name)) {
		return false, nil
	}
	path := resolved(x.path(name))
	info, err := os.Stat(path)
	if err != nil {
		return false, txt.Explain(path, err)
	}
	table, err := txt.ReadRaw(path, storedLimit)
	if err != nil {
		return false, err
	}
	rest := withoutRows(table, isChosen)
	if len(rest) == len(table) {
		return false, nil
	}
	return true, notWritten(txt.ReplaceFile(path, rest, info.Mode().Perm()))
}

// leave takes someone out of an export, and erases the unedited totals that count them. Withdraw writes those again.
func (w *Withdrawal) leave(x *export, aliases []string) error {
	_, held := x.Holds[w.Pseudonym]
	unsure, err := x.remove(w.Pseudonym, aliases)
	if err != nil {
		return err
	}
	w.Unsure = append(w.Unsure, unsure...)
	for _, name := range totals {
		switch {
		case x.isUntouched(name):
			delete(x.Files, name)
			if err := erase(x.path(name)); err != nil {
				return err
			}
		case exists(x.path(name)) && (held || x.Files == nil):
			w.Stale = append(w.Stale, x.path(name))
		}
	}
	if x.Files == nil {
		return nil
	}
	return x.save()
}

// exports finds those inside the study. The usual folder counts even if it is a link or has lost its marker.
func (s *Study) exports(l *ledger) (found []*export, err error) {
	usual := s.path(exportFolder)
	if exists(usual) && !isFile(usual) {
		found = append(found, openExport(usual, l))
	}
	err = s.walk(func(path string, entry os.DirEntry) error {
		if path = filepath.Clean(path); entry.IsDir() && path != usual && markerIn(path).Study != "" {
			found = append(found, openExport(path, l))
		}
		return nil
	})
	return found, err
}

// withoutRows cuts the rows that have a chosen cell out of a table, and leaves every other byte as it is.
// A spreadsheet may have saved the table with another separator, line end or encoding.
func withoutRows(table []byte, isChosen func(cell string) bool) (out []byte) {
	text, start, width := narrowed(table)
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	head, _, _ := bytes.Cut(bytes.TrimLeft(text, "\r\n"), []byte("\n"))
	reader := csv.NewReader(bytes.NewReader(text))
	reader.LazyQuotes, reader.FieldsPerRecord = true, -1
	reader.Comma = slices.MaxFunc([]rune(",;\t|"), func(a, b rune) int {
		return bytes.Count(head, []byte{byte(a)}) - bytes.Count(head, []byte{byte(b)})
	})
	out = append(out, table[:start]...)
	for from := start; ; {
		row, err := reader.Read()
		if err != nil {
			return append(out, table[from:]...)
		}
		to := start + width*int(reader.InputOffset())
		if !slices.ContainsFunc(row, func(cell string) bool { return isChosen(strings.ToLower(strings.TrimSpace(cell))) }) {
			out = append(out, table[from:to]...)
		}
		from = to
	}
}

// narrowed gives a byte for each unit of a file after its byte-order mark, so that ASCII can be found in it
// without decoding the rest. The units begin at start, and each is width bytes.
func narrowed(raw []byte) (text []byte, start, width int) {
	low := 0
	switch {
	case bytes.HasPrefix(raw, []byte("\xef\xbb\xbf")):
		return raw[3:], 3, 1
	case bytes.HasPrefix(raw, []byte("\xfe\xff")):
		low = 1
	case !bytes.HasPrefix(raw, []byte("\xff\xfe")):
		return raw, 0, 1
	}
	for i := 2; i+1 < len(raw); i += 2 {
		if raw[i+1-low] == 0 {
			text = append(text, raw[i+low])
		} else {
			text = append(text, '?')
		}
	}
	return text, 2, 2
}
