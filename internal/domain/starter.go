package domain

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"userbench/internal/txt"
)

//go:embed starter.toml
var starter string

const starterName = "party"

// ErrOccupied marks a folder whose files a new domain would replace or take in.
var ErrOccupied = errors.New("choose a new folder, or one with no .toml files")

// WriteStarter writes a small working domain into a folder, and returns the file's path.
func WriteStarter(folder string) (string, error) {
	if found, _ := tomlFiles(folder); len(found) > 0 {
		return "", fmt.Errorf("%s exists; %w", found[0], ErrOccupied)
	}
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is a file; %w", folder, ErrOccupied)
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", txt.Explain(folder, err)
	}
	path := filepath.Join(folder, definitionFile)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", txt.Explain(path, err)
	}
	_, err = file.WriteString(strings.Replace(starter, strconv.Quote(starterName), strconv.Quote(nameAfter(folder)), 1))
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(txt.Explain(path, err), os.Remove(path))
	}
	return path, nil
}

// nameAfter avoids a shipped name, whose ids the new domain's would be taken for.
func nameAfter(folder string) string {
	absolute, _ := filepath.Abs(folder) // an empty path makes no valid name
	name := strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(filepath.Base(absolute)))
	if !domainName.MatchString(name) || slices.Contains(Shipped(), name) {
		return starterName
	}
	return name
}
