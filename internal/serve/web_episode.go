package serve

import (
	"html/template"
	"net/http"
)

// episodeState is what the page of an open episode remembers between requests.
type episodeState struct{}

func episodeFuncs() template.FuncMap { return template.FuncMap{} }

func (s *Web) routeEpisode() {}

func showEpisode(v *visit) error { return v.render(http.StatusOK, "episode", v.seat.Snapshot()) }
