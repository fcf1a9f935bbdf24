package study

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"userbench/internal/txt"
)

// Recruiting is how people come from a recruiting site, go back to it and are paid.
type Recruiting struct {
	URL            string  `toml:"url"`
	Places         int     `toml:"places" range:"0 10000"`
	FinishedURL    string  `toml:"finished_url"`
	DeclinedURL    string  `toml:"declined_url"`
	ScreenedOutURL string  `toml:"screened_out_url"`
	Bonus          float64 `toml:"bonus" range:"0 1000000"`
}

func (r Recruiting) validate() error {
	return cmp.Or(
		checkBaseURL("recruiting.url", r.URL),
		checkReturnURL("recruiting.finished_url", r.FinishedURL),
		checkReturnURL("recruiting.declined_url", r.DeclinedURL),
		checkReturnURL("recruiting.screened_out_url", r.ScreenedOutURL),
	)
}

func checkWebURL(name, address string) error {
	if address = strings.TrimSpace(address); address == "" {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || strings.Contains(address, " ") {
		return fmt.Errorf("%s is %.80q; it must be a web address that begins with https:// or http://", name, address)
	}
	return nil
}

func checkBaseURL(name, address string) error {
	if strings.ContainsAny(address, "?#@") {
		return fmt.Errorf("%s has a ?, # or @ in it; give only the server's address, such as https://study.example.org", name)
	}
	return checkWebURL(name, address)
}

func checkReturnURL(name, address string) error {
	if strings.ContainsAny(fillIn(address, "", ""), "{}") {
		return fmt.Errorf("%s has a placeholder that would not be filled in; use {worker} or {code}", name)
	}
	return checkWebURL(name, address)
}

func fillIn(address, workerID, completion string) string {
	values := strings.NewReplacer("{worker}", url.QueryEscape(workerID), "{code}", url.QueryEscape(completion))
	return values.Replace(strings.TrimSpace(address))
}

// latest is study.toml as it is now, so that a running server follows the keys for recruiting. While the file
// is halfway through an edit, the settings that the study was opened with hold.
func (s *Study) latest() Settings {
	settings, path := defaults(), s.path(settingsFile)
	text, err := txt.ReadFile(path, settingsLimit)
	if err != nil || len(text) == 0 {
		return s.Settings
	}
	if txt.MergeTOML(&settings, path, s.Dir, text) != nil || settings.Recruiting.validate() != nil {
		return s.Settings
	}
	return settings
}

// returnURL is empty for someone who was invited, or whose path goes on.
func (s *Study) returnURL(who *person, stage Stage) string {
	var address string
	switch {
	case who.Worker == nil:
		return ""
	case stage.Step == Finished:
		address = s.latest().Recruiting.FinishedURL
	case stage.Step == ScreenedOut:
		address = s.latest().Recruiting.ScreenedOutURL
	case stage.Declined:
		address = s.latest().Recruiting.DeclinedURL
	}
	return fillIn(address, who.Worker.ID, who.Completion)
}
