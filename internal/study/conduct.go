package study

// ConductNotice tells participants in the browser what is recorded beside their turns.
const ConductNotice = "During the episodes, this site also records any text that you paste into it, and how long you spend in " +
	"another tab or window. It cannot see what you do there."

// Observation is something that a browser saw during a counted episode.
type Observation struct {
	// ID is chosen by the browser, so that one that is sent twice counts once.
	ID string `json:"id"`
	// Episode counts from 1.
	Episode     int     `json:"episode"`
	Pasted      string  `json:"pasted,omitempty"`
	AwaySeconds float64 `json:"away_seconds,omitempty"`
}

// Conduct sums the observations of one episode.
type Conduct struct {
	Pasted           []string
	PastedCharacters int
	AwaySeconds      float64
}

// Observe records observations.
func (s *Session) Observe(observations []Observation) error { return nil }

// readConduct gives a person's conduct by the episode's number. folder is the study's episodes folder.
func readConduct(folder, pseudonym string) (map[int]Conduct, error) { return nil, nil }
