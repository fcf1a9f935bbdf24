package study

import (
	"context"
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

// leave takes someone out of an export, and erases the unedited totals that count them. recount writes those again.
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

// recount writes the totals of the episodes that an export holds, and brings in none that were played since.
func (x *export) recount(ctx context.Context, s *Study, l *ledger) error {
	d, err := s.draft(ctx, l, x.Holds, x.Identifying)
	if err == nil {
		_, err = x.update(d, totals)
	}
	return err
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
