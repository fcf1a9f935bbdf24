package offline

import (
	"context"
	"errors"
	"slices"
	"strings"

	"userbench/env"
	"userbench/internal/domain"
)

type replyBook struct {
	LeadIns, Neutral []string
	SmallTalk        []smallTalk
}

type smallTalk struct {
	Kind    string
	Replies []string
}

// newReplyBook lets each of a domain's lists take the place of the usual one.
func newReplyBook(d *domain.Domain) (book replyBook, err error) {
	var own replyBook
	decodeEmbedded(repliesFile, &book)
	if err := decodeWords(d, repliesFile, &own); err != nil {
		return book, err
	}
	if len(own.LeadIns) > 0 {
		book.LeadIns = own.LeadIns
	}
	if len(own.Neutral) > 0 {
		book.Neutral = own.Neutral
	}
	for _, talk := range own.SmallTalk {
		i := slices.IndexFunc(book.SmallTalk, func(usual smallTalk) bool { return usual.Kind == talk.Kind })
		if i < 0 || len(talk.Replies) == 0 {
			err := errors.New(`give a known kind of small talk, such as "greeting", and at least one reply`)
			return book, inWords(repliesFile, inTable(talk.Kind, err))
		}
		book.SmallTalk[i] = talk
	}
	return book, nil
}

func (traveller) Reply(_ context.Context, request env.ReplyRequest) (string, error) {
	known, err := languageOf(request.Domain)
	if err != nil {
		return "", err
	}
	book, err := known.replies()
	if err != nil {
		return "", err
	}
	pick := func(choices []string) string {
		return strings.ReplaceAll(choices[request.Draw%uint64(len(choices))], "{task}", known.domain.Terms.Task)
	}
	if preference := request.Preference; preference != nil {
		if !request.Volunteered {
			return preference.Cue, nil
		}
		return strings.ReplaceAll(pick(book.LeadIns), "{aspect}", preference.Aspect.Noun()) + " " + preference.Cue, nil
	}
	l, err := known.lexicon()
	if err != nil {
		return "", err
	}
	kinds := l.smallTalkIn(request.Text)
	for _, talk := range book.SmallTalk {
		if slices.Contains(kinds, talk.Kind) {
			return pick(talk.Replies), nil
		}
	}
	return pick(book.Neutral), nil
}
