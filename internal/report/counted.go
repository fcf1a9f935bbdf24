package report

// Standings is a report's Records without its figures: copies of the episodes, in a fixed order, each with its Standing.
func Standings(episodes []Episode) []*Episode { return standings(episodes) }
