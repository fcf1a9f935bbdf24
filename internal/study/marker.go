package study

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"userbench/internal/txt"
)

// exportMarker is export.json. It tells report and withdraw that a folder is an export, and what was written there.
type exportMarker struct {
	stamp
	Study       string   `json:"study"`
	Complete    bool     `json:"complete"`
	Identifying bool     `json:"identifying"`
	Holds       snapshot `json:"holds"`
	// Files gives the digest of each file as it was written. One that is listed and missing was deleted on purpose.
	Files map[string]string `json:"files"`
	// Pending are the digests of files about to be written, so that a crash does not make them look edited.
	Pending map[string]string `json:"pending,omitempty"`
}

// markerIn is zero for a folder that is not an export.
func markerIn(folder string) (marker exportMarker) {
	if readJSON(filepath.Join(folder, markerFile), &marker) != nil {
		return exportMarker{}
	}
	return marker
}

// export is an export's folder, in which the researcher may have changed anything.
type export struct {
	exportMarker
	folder string
	// key stays in the study. A plain digest would let a reader test guesses at what was redacted.
	key string
}

func openExport(folder string, l *ledger) *export {
	x := &export{exportMarker: markerIn(folder), folder: folder, key: l.Salt}
	for name, digest := range x.Pending {
		if x.Files != nil && x.digestOnDisk(name) == digest {
			x.Files[name] = digest
		}
	}
	x.Pending = nil
	return x
}

func (x *export) path(name string) string { return filepath.Join(x.folder, filepath.FromSlash(name)) }

func (x *export) save() error { return writeJSON(x.path(markerFile), x.exportMarker) }

func (x *export) digest(content []byte) string {
	mac := hmac.New(sha256.New, []byte(x.key))
	mac.Write(content)
	return fmt.Sprintf("%.16x", mac.Sum(nil))
}

// foreign stands for the digest of something that the program cannot have written.
const foreign = "foreign"

// digestOnDisk is empty for a missing file.
func (x *export) digestOnDisk(name string) string {
	info, err := os.Lstat(x.path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	if err != nil || !info.Mode().IsRegular() {
		return foreign
	}
	content, err := txt.ReadRaw(x.path(name), storedLimit)
	if err != nil {
		return foreign
	}
	return x.digest(content)
}

// isUntouched is true of a file that is as it was written, and of one that was never written and is not there.
func (x *export) isUntouched(name string) bool { return x.digestOnDisk(name) == x.Files[name] }

// update takes these files from a draft, and returns the paths of those that it must not replace.
func (x *export) update(d *draft, names []string) (kept []string, err error) {
	x.Pending = map[string]string{}
	for _, name := range names {
		content, err := d.read(name)
		switch {
		case err != nil:
			return nil, err
		case !x.isUntouched(name):
			kept = append(kept, x.path(name))
		case x.digest(content) != x.Files[name]:
			x.Pending[name] = x.digest(content)
		}
	}
	wasComplete := x.Complete
	x.Complete = false
	if err := x.save(); err != nil {
		return nil, err
	}
	for name, digest := range x.Pending {
		content, err := d.read(name)
		if err != nil {
			return nil, err
		}
		if err := writePrivate(x.path(name), content); err != nil {
			return nil, err
		}
		x.Files[name] = digest
	}
	x.Pending, x.Complete = nil, wasComplete
	slices.Sort(kept)
	return kept, x.save()
}
