package serve

import (
	"net/http"

	"userbench/env"
	"userbench/internal/domain"
	"userbench/internal/play"
	"userbench/internal/study"
	"userbench/internal/txt"
	"userbench/internal/view"
	"userbench/scenarios"
)

// debriefPage has the answers to the counted episodes.
type debriefPage struct {
	Rule     string
	Episodes []debriefEpisode
}

type debriefEpisode struct {
	Number          int
	Score           float64
	Makeup, Opening string
	Wasted          string
	Facts           []string
	Parts           []debriefPart
}

type debriefPart struct {
	Name, Verdict, Reason string
	Score                 float64
	Wishes                []debriefWish
	Offers                []debriefOffer
}

type debriefWish struct {
	Heading, Class, Wish, Discovery, Cue string
}

type debriefOffer struct {
	Role, ID, Title, Total string
	Details                []view.Detail
}

var wishClasses = map[domain.Verdict]string{domain.Meets: "met", domain.Breaks: "broken"}

func showDebrief(v *visit) error {
	if v.stage.Step != study.Finished {
		return v.home()
	}
	debriefs, err := v.who.Debriefs()
	if err != nil {
		return err
	}
	page := debriefPage{Rule: play.ScoringRule}
	for i, d := range debriefs {
		episode := debriefEpisode{
			Number: i + 1, Score: d.Score, Makeup: d.Makeup(), Opening: d.Opening, Facts: d.Facts(), Wasted: d.Wasted(),
		}
		for _, result := range d.Results {
			episode.Parts = append(episode.Parts, newDebriefPart(result))
		}
		page.Episodes = append(page.Episodes, episode)
	}
	return v.render(http.StatusOK, "debrief", page)
}

func newDebriefPart(r play.PartResult) debriefPart {
	part := debriefPart{Name: txt.Capital(r.Aspect.Noun()), Score: r.Score(), Verdict: txt.Sentence(r.Verdict()), Reason: r.Reason()}
	for _, p := range r.Preferences {
		part.Wishes = append(part.Wishes, debriefWish{
			Heading: p.Heading(), Class: wishClasses[p.Verdict], Wish: txt.Stop(p.Wish),
			Discovery: txt.Sentence(play.Discovery(p.Preference)), Cue: p.Cue,
		})
	}
	offer := func(role string, row *view.Row, bill *scenarios.Bill) {
		part.Offers = append(part.Offers,
			debriefOffer{Role: role, ID: row.ID, Title: row.Title, Total: play.BillWords(bill), Details: row.Details})
	}
	if r.Pick != nil && r.Pick.Outcome != env.Best {
		offer("Your pick", r.Picked, r.PickBill)
	}
	offer("The best option", r.Best, r.BestBill)
	return part
}
