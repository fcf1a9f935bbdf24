package agent

import (
	"sync"

	"userbench/internal/domain"
	"userbench/internal/runner"
)

// library finds the domain that an episode is set in. Episodes can share it.
type library struct {
	// configured stands in for a scenario that carries no domain, such as a published one.
	configured func() (*domain.Domain, error)
	// indexed maps a *domain.Domain to its *subjects.
	indexed sync.Map
}

// newLibrary checks the catalogue at once for data that will need it. A generated suite's may extend another domain.
func newLibrary(catalogPaths []string, generated bool) (*library, error) {
	l := &library{configured: sync.OnceValues(func() (*domain.Domain, error) { return domain.Open("", catalogPaths...) })}
	if generated {
		return l, nil
	}
	_, err := l.configured()
	return l, err
}

func (l *library) subjectsFor(p runner.Prompt) (*subjects, error) {
	load := p.Terms.Load
	if p.Terms == domain.DefaultTerms() {
		load = l.configured
	}
	d, err := load()
	if err != nil {
		return nil, err
	}
	all, known := l.indexed.Load(d)
	if !known {
		all, _ = l.indexed.LoadOrStore(d, newSubjects(d))
	}
	return all.(*subjects), nil
}
