package offline

import (
	"context"
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"userbench/env"
)

//go:embed replies.toml
var repliesFile string

type replyBook struct {
	LeadIns, Neutral []string
	SmallTalk        []struct {
		Kind    string
		Replies []string
	}
}

var loadReplies = sync.OnceValue(func() (book replyBook) {
	if _, err := toml.Decode(repliesFile, &book); err != nil {
		panic(err) // an embedded file that does not parse is a fault in the build
	}
	return book
})

func (traveller) Reply(_ context.Context, request env.ReplyRequest) (string, error) {
	book := loadReplies()
	pick := func(choices []string) string { return choices[request.Draw%uint64(len(choices))] }
	if preference := request.Preference; preference != nil {
		if !request.Volunteered {
			return preference.Cue, nil
		}
		return strings.ReplaceAll(pick(book.LeadIns), "{aspect}", preference.Aspect.Noun()) + " " + preference.Cue, nil
	}
	kinds := smallTalkIn(request.Text)
	for _, talk := range book.SmallTalk {
		if slices.Contains(kinds, talk.Kind) {
			return pick(talk.Replies), nil
		}
	}
	return pick(book.Neutral), nil
}
