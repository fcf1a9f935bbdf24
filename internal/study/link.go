package study

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	// LinkParameter carries a recruiting link's secret.
	LinkParameter = "join"
	// LocalAddress is where links lead until the study is given a URL.
	LocalAddress = "127.0.0.1:8080"

	codeParameter    = "code"
	prolificWorker   = "PROLIFIC_PID"
	studyParameter   = "STUDY_ID"
	sessionParameter = "SESSION_ID"
)

// link is the recruiting link's part of the ledger.
type link struct {
	Secret string           `json:"secret"`
	URL    override[string] `json:"url,omitzero"`
	Places override[int]    `json:"places,omitzero"`
	// Parameter is another site's NAME=PLACEHOLDER, or empty for Prolific's.
	Parameter string `json:"parameter,omitempty"`
	// Names are the other sites' parameters so far, so that a link that was handed out keeps working.
	Names []string `json:"names,omitempty"`
}

// override is a flag's value, which stands until its key in study.toml is changed.
type override[T comparable] struct {
	Value    T `json:"value"`
	Replaces T `json:"replaces"`
}

func (o override[T]) over(setting T) T {
	if o.Replaces != setting {
		return setting
	}
	return cmp.Or(o.Value, setting)
}

func (o *override[T]) update(flag, setting T) {
	if value := cmp.Or(flag, o.over(setting)); value != setting {
		*o = override[T]{Value: value, Replaces: setting}
	} else {
		*o = override[T]{}
	}
}

// LinkOptions change the recruiting link. One that is left at zero stays as it was.
type LinkOptions struct {
	URL    string
	Places int
	// Parameter carries the worker's id, as NAME or NAME=PLACEHOLDER.
	Parameter string
	// NewSecret makes every earlier link useless to people who have no place yet.
	NewSecret bool
}

var parameterShape = regexp.MustCompile(`^[A-Za-z][\w.-]{0,63}(=[^\s&#]{0,200})?$`)

func (o LinkOptions) validate() error {
	name, _, _ := strings.Cut(o.Parameter, "=")
	switch {
	case o.Places < 0 || o.Places > peopleLimit:
		return fmt.Errorf("--places is %d; it must be from 1 to %d", o.Places, peopleLimit)
	case o.Parameter != "" && !parameterShape.MatchString(o.Parameter):
		return fmt.Errorf("--param is %.60q; give a name such as id, or add the site's placeholder, as in id=%%SURVEY_CODE%%", o.Parameter)
	case slices.Contains([]string{LinkParameter, codeParameter, studyParameter, sessionParameter}, name):
		return fmt.Errorf("the link uses %s for something else; give --param another name", name)
	}
	return checkBaseURL("--url", o.URL)
}

// Link is the recruiting link as it stands.
type Link struct {
	URL           string
	Places, Taken int
	// Local is set if the study has no URL, so that the link leads to LocalAddress.
	Local bool
	// Placeholder is what a site other than Prolific has to replace with the worker's id.
	Placeholder string
}

// Link makes the recruiting link the first time, and remembers the options. It does not freeze the study.
func (s *Study) Link(options LinkOptions) (made Link, err error) {
	if err := options.validate(); err != nil {
		return made, err
	}
	// A design that cannot be drawn should fail here, and not in front of the first worker.
	if _, err := s.plan(); err != nil {
		return made, err
	}
	err = s.update(func(l *ledger) (err error) {
		l.Link = cmp.Or(l.Link, &link{})
		l.Link.change(options, s.latest().Recruiting)
		base := s.publicURL(l)
		made.URL, made.Local = frontPage(base)+"?"+l.Link.query(), base == ""
		_, made.Placeholder, _ = strings.Cut(l.Link.Parameter, "=")
		made.Taken = len(s.placeHolders(l))
		made.Places, err = s.places(l)
		return err
	})
	return made, err
}

func (k *link) change(options LinkOptions, settings Recruiting) {
	if k.Secret == "" || options.NewSecret {
		k.Secret = strings.ToLower(rand.Text())
	}
	k.URL.update(options.URL, settings.URL)
	k.Places.update(options.Places, settings.Places)
	switch name, placeholder, _ := strings.Cut(options.Parameter, "="); name {
	case "":
	case prolificWorker:
		k.Parameter = ""
	default:
		k.Parameter = name + "=" + cmp.Or(placeholder, placeholderFor(name))
		if !slices.Contains(k.Names, name) {
			k.Names = append(k.Names, name)
		}
	}
}

func placeholderFor(name string) string { return "{{%" + name + "%}}" }

// query is not escaped, since a site finds its placeholders by their spelling.
func (k *link) query() string {
	query := LinkParameter + "=" + k.Secret
	if k.Parameter != "" {
		return query + "&" + k.Parameter
	}
	for _, name := range []string{prolificWorker, studyParameter, sessionParameter} {
		query += "&" + name + "=" + placeholderFor(name)
	}
	return query
}

func frontPage(base string) string {
	return strings.TrimRight(cmp.Or(strings.TrimSpace(base), "http://"+LocalAddress), "/") + "/"
}

// PublicURL is where the recruiting link leads now, or empty if the study has been given no URL.
func (s *Study) PublicURL() (string, error) {
	l, err := s.read()
	if err != nil {
		return "", err
	}
	return s.publicURL(l), nil
}

func (s *Study) publicURL(l *ledger) string {
	return strings.TrimSpace(cmp.Or(l.Link, &link{}).URL.over(s.latest().Recruiting.URL))
}

// PersonalLink gives a locked-out worker a new code, and returns a link that signs them in with it. Their earlier
// code and session id stop working, since someone else may have them. base is empty for the recruiting link's.
func (s *Study) PersonalLink(workerID, base string) (address string, err error) {
	if err := checkBaseURL("--url", base); err != nil {
		return "", err
	}
	err = s.update(func(l *ledger) error {
		who := l.worker(workerID)
		if who == nil {
			return noSuchWorker(workerID)
		}
		code := grouped(randomSymbols(codeSymbols))
		who.CodeHash, who.Worker.HasSession = hashCode(code), false
		l.dropOtherClaims(who)
		address = frontPage(cmp.Or(base, s.publicURL(l))) + "?" + codeParameter + "=" + code
		return nil
	})
	return address, err
}

func noSuchWorker(id string) error {
	return fmt.Errorf("the study has no worker %.70q; study payments lists them, and a withdrawn one is gone", id)
}
