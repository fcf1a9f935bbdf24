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

// AidsGiven is the player's aids. A header that names none is a program's, or is from when every person had them all.
func (h *Header) AidsGiven() Aids {
	switch {
	case h.Aids != "":
		return h.Aids
	case h.Player.Kind == Human:
		return FullAids
	}
	return NoAids
}
