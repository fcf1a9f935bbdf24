package serve

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"userbench/internal/study"
)

// replyPatience is how long a step's form waits for the reply, before the page says that one is on its way.
const replyPatience = 400 * time.Millisecond

func (s *Web) routeEpisode() {
	s.get("/episode", showLatestBoard)
	s.get("/debrief", showDebrief)
	// A form of an episode that is over gets an answer too, and keeps its text.
	s.postAnyStage("/episode", postBoard)
	s.postAnyStage("/leave", postLeave)
	s.postAnyStage("/observe", postObservation)
}

func showEpisode(v *visit) error { return v.render(http.StatusOK, "episode", boardOf(v).draw(v)) }

// showLatestBoard shows the open episode, or else the one that has just ended, so that its last reply is read.
func showLatestBoard(v *visit) error {
	if v.seat != nil {
		return showEpisode(v)
	}
	stage, last, err := v.who.LastEpisode()
	switch {
	case err != nil:
		return err
	case last == nil:
		return v.home()
	}
	return v.render(http.StatusOK, "episode", endedPage(v.token, stage, last))
}

func postBoard(v *visit) error {
	f := readBoardForm(v.r.PostForm)
	// Only the button before an episode may start one.
	if v.seat == nil && !v.stage.Begun {
		return postToEnded(v, f)
	}
	if err := v.openSeat(); err != nil {
		return err
	}
	if f.Get("stage") == stageKey(v.stage) {
		boardOf(v).take(v, f)
	} else {
		boardOf(v).refuse(f, "That page was for an earlier episode, so nothing was sent and no turn was used.")
	}
	if _, isStep := f.action(); isStep {
		v.await(replyPatience)
	}
	redirect(v.w, "episode")
	return nil
}

// postToEnded changes nothing, so it may answer with a page that gives the text back.
func postToEnded(v *visit, f boardForm) error {
	stage, last, err := v.who.LastEpisode()
	if err != nil {
		return err
	}
	if last == nil || f.text == "" || f.Get("stage") == stageKey(stage) && f.played(last) {
		redirect(v.w, "episode")
		return nil
	}
	page := endedPage(v.token, stage, last)
	page.Notice, page.Stray = "The episode was over, so that was not sent.", f.text
	return v.render(http.StatusOK, "episode", page)
}

func postLeave(v *visit) error {
	if v.seat != nil {
		boardOf(v).leave(readBoardForm(v.r.PostForm))
	}
	v.w.WriteHeader(http.StatusNoContent)
	return nil
}

// postObservation answers 400 to one that it is no use to send again.
func postObservation(v *visit) error {
	var observation study.Observation
	err := study.ErrBadObservation
	if json.Unmarshal([]byte(v.r.PostFormValue("observation")), &observation) == nil {
		err = v.who.Session.Observe([]study.Observation{observation})
	}
	switch {
	case errors.Is(err, study.ErrBadObservation):
		http.Error(v.w, err.Error(), http.StatusBadRequest)
	case err != nil:
		return study.Public(err, v.who.Log)
	default:
		v.w.WriteHeader(http.StatusNoContent)
	}
	return nil
}
