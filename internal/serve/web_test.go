package serve

import "testing"

func TestAnInvitationLeadsToTheFirstEpisode(t *testing.T) {
	newWebSite(t, smallStudy, nil).playing().has(200, "Episode 1 of 2").lacks(`action="start"`)
}
