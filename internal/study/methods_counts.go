package study

import (
	"fmt"
	"slices"

	"userbench/internal/report"
	"userbench/internal/txt"
	"userbench/transcripts"
)

const withdrawals = "Those who withdrew count as invited and as having consented. Their records were erased, and are in no other figure."

// share is a part of a whole, and what is true of it.
type share struct {
	count int
	fact  string
}

// breakdown names a whole and its parts, which have to add up to it. It leaves out the empty ones.
func breakdown(whole string, shares ...share) string {
	var parts []string
	for _, s := range shares {
		if s.count > 0 {
			parts = append(parts, fmt.Sprint(s.count, " ", s.fact))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Of the " + whole + ", " + txt.List(parts) + "."
}

func were(count int, fact string) share {
	if count == 1 {
		return share{count: count, fact: "was " + fact}
	}
	return share{count: count, fact: "were " + fact}
}

func (m *methodsPage) recruitment() {
	invited, recruited, erased := m.st.People.Invited, len(m.ledger.workers()), m.ledger.Withdrawn+m.ledger.Revoked
	sentences := []string{breakdown(fmt.Sprint(invited, " invited"),
		were(invited-recruited-erased, "given a personal invitation code"),
		share{count: recruited, fact: "came by a recruiting link"},
		were(erased, "later erased, with the record of how they came"),
	)}
	if recruited > 0 {
		sentences = append(sentences, "The link gave each worker id one place. Worker ids were kept apart from the data, for payment.")
	}
	if bonus := m.study.Settings.Recruiting.Bonus; recruited > 0 && bonus > 0 {
		sentences = append(sentences, fmt.Sprintf("At the time of this export, the workers' bonus was set to %.2f in the recruiting site's "+
			"currency for a mean score of 1, and in proportion below that.", bonus))
	}
	m.paragraph(append(sentences, "Everyone who played had consented, and appears under a random pseudonym.")...)
}

func (m *methodsPage) peopleCounts() {
	p := m.st.People
	m.paragraph(
		breakdown(fmt.Sprint(p.Invited, " invited"),
			share{count: p.Consented, fact: "consented"},
			share{count: p.Declined, fact: "declined"},
			share{count: p.Invited - p.Consented - p.Declined - m.ledger.Revoked, fact: "had not answered"},
			were(m.ledger.Revoked, "erased without having consented"),
		),
		breakdown(fmt.Sprint(p.Consented, " who consented"),
			share{count: p.Finished, fact: "finished"},
			share{count: p.Consented - p.Finished - p.ScreenedOut - p.Withdrawn, fact: "had not finished"},
			were(p.ScreenedOut, "screened out"),
			share{count: p.Withdrawn, fact: "withdrew"},
		))
	if p.Withdrawn > 0 {
		m.say(withdrawals)
	}
	m.table(m.st.peopleTable())
	m.table(m.st.conditionTable())
}

// finishedCounts sort finished, counted episodes. The first four fields add up to all of them.
type finishedCounts struct {
	scored, ruledOut, apart, byScript int
	// drivable are people's that came through JSON or a pipe.
	drivable int
	ways     map[string]int
}

func (c finishedCounts) byPeople() int { return c.scored + c.ruledOut + c.apart }

func (r *results) finished(people []*person) finishedCounts {
	c := finishedCounts{ways: map[string]int{}}
	for _, who := range people {
		for _, e := range r.played(who) {
			if !isFinished(e) {
				continue
			}
			c.ways[e.Via]++
			switch {
			case e.Player.Kind != transcripts.Human:
				c.byScript++
				continue
			case r.rules[e.Path] != "":
				c.ruledOut++
			case e.Standing == report.Scored && r.isInScore(e):
				c.scored++
			default:
				c.apart++
			}
			if e.Via == "json" || e.Via == "pipe" {
				c.drivable++
			}
		}
	}
	return c
}

func (c finishedCounts) sentence(whose string) string {
	return breakdown(txt.Count(c.byPeople()+c.byScript, "finished episode")+whose,
		were(c.scored, "scored"),
		were(c.ruledOut, "left out by an exclusion rule"),
		were(c.byScript, "played by a script"),
		were(c.apart, "set aside for other aids than the design's or for mixed play"),
	)
}

func (m *methodsPage) episodeCounts() {
	all := m.finished(m.ledger.People)
	m.table(m.st.episodeTable())
	m.waysIn(all.ways)
	if len(all.ways) > 0 {
		m.paragraph(all.sentence(""), `On this page, "scored" means in the human score with the exclusion rules applied.`)
	}
	m.table(m.st.coverageTable())
}

func (m *methodsPage) waysIn(ways map[string]int) {
	if len(ways) > 0 {
		m.say("Finished episodes by way in: %s.", listed(ways))
	}
}

// nonFinishers says what became of their episodes when no rule is about them.
func (m *methodsPage) nonFinishers() {
	if m.study.Settings.Exclude.DidNotFinish {
		return
	}
	people := slices.DeleteFunc(slices.Clone(m.ledger.People), func(who *person) bool {
		own := m.finished([]*person{who})
		return who.Consented.IsZero() || who.ScreenedOut != "" || own.byPeople()+own.byScript == m.study.Settings.People.Episodes
	})
	account := m.finished(people).sentence(fmt.Sprintf(" of the %d who had not finished", len(people)))
	if account == "" {
		account = "There were no such episodes."
	}
	m.paragraph("People who did not finish the study were not excluded for that, so the episodes that they did finish are included.", account)
}
