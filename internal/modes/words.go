package modes

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"userbench/internal/domain"
	"userbench/internal/txt"
)

const (
	wishesFile  = "wishes.toml"
	historyFile = "history.toml"
)

//go:embed words/*.toml
var defaultWords embed.FS

// CheckWords names the faults in a domain's words/wishes.toml and words/history.toml.
func CheckWords(c *domain.Domain) error {
	_, wishesErr := parseWording(c)
	_, historyErr := parseHistoryWording(c)
	return errors.Join(wishesErr, historyErr)
}

// decodeWords reads the default file of this name, and then the domain's own over it.
func decodeWords(c *domain.Domain, name string, into any) error {
	if _, err := toml.DecodeFS(defaultWords, "words/"+name, into); err != nil {
		return err
	}
	if err := txt.SettingsLimits.CheckTOML([]byte(c.Words[name])); err != nil {
		return txt.Explain("words/"+name, err)
	}
	meta, err := toml.Decode(c.Words[name], into)
	if err != nil {
		return wordsFault(name, strings.TrimPrefix(err.Error(), "toml: "))
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return wordsFault(name, fmt.Sprintf("%q is not a setting", unknown[0].String()))
	}
	return nil
}

func wordsFault(name, problem string) error {
	return fmt.Errorf("words/%s: %s; see the format in docs/modes.md", name, problem)
}
