package transcripts

// Aids says how much help a player had that a model does not get.
type Aids string

// NoAids is the listing as a model gets it, and TableAids a table to sort and filter.
// FullAids adds totals, the filled-in search and free refusals.
const (
	NoAids    Aids = "none"
	TableAids Aids = "table"
	FullAids  Aids = "full"
)

// AidsGiven is the player's aids. A header that does not say is an agent's, which has none, or is older than the field:
// then every person had them all, and so did a script that played in prose.
func (h *Header) AidsGiven() Aids {
	switch {
	case h.Aids != "":
		return h.Aids
	case h.Player.Kind == Human, h.Player.Kind == Script && (h.Via == "plain" || h.Via == "pipe"):
		return FullAids
	}
	return NoAids
}
