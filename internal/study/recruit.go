package study

import (
	"errors"
	"net/url"
)

// LinkParameter carries a recruiting link's secret.
const LinkParameter = "join"

// Why a recruiting link did not admit someone. They may read each.
var (
	ErrBadLink    = errors.New("this link is incomplete or no longer in use; open it again from the site that recruited you")
	ErrFull       = errors.New("every place in this study is taken")
	ErrPlaceTaken = errors.New("you have begun this study in another browser; carry on there, or enter your return code")
)

// Recruiting is how people come from a recruiting site, go back to it and are paid.
type Recruiting struct {
	URL            string  `toml:"url"`
	Places         int     `toml:"places" range:"0 10000"`
	FinishedURL    string  `toml:"finished_url"`
	DeclinedURL    string  `toml:"declined_url"`
	ScreenedOutURL string  `toml:"screened_out_url"`
	Bonus          float64 `toml:"bonus"`
}

func (r Recruiting) validate() error { return nil }

type link struct{}

type worker struct{}

// Recruit admits the worker whom a recruiting link's query names, and returns the code that signs them in, as an
// invitation's does. held is the code that their browser has already, if any.
func (s *Study) Recruit(query url.Values, held string) (code string, err error) {
	return "", ErrBadLink
}

func (s *Study) returnURL(*person, Stage) string { return "" }
