package offline

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"userbench/env/offline/internal/words"
	"userbench/internal/domain"
)

const answersFile = "answers.toml"

// replyWords mirrors replies.toml.
type replyWords struct {
	LeadIns, Neutral []string
	SmallTalk        []smallTalk
	Phrases          map[string]string
	Lines            map[string][]string
}

type smallTalk struct {
	Kind, Phrases string
	Replies       []string
}

// answers mirrors answers.toml. scenarios/domains/README.md explains it.
type answers struct {
	No             map[string][]string
	Topic, Plainly map[string]string
}

// replyBook is all that the traveller can say in one domain.
type replyBook struct {
	replyWords
	answers
	// The vocabulary is apart from the judge's, so that no reply's phrase can change a verdict.
	vocabulary *words.Vocabulary
	kinds      *words.Book[string]
	readKinds  words.Memo[[]string]
}

func newReplyBook(d *domain.Domain) (*replyBook, error) {
	book := &replyBook{vocabulary: words.NewVocabulary(nil, "")}
	book.kinds = words.NewBook[string](book.vocabulary)
	var own replyWords
	decodeEmbedded(repliesFile, &book.replyWords)
	if err := errors.Join(decodeWords(d, repliesFile, &own), decodeWords(d, answersFile, &book.answers)); err != nil {
		return nil, err
	}
	if err := book.adopt(own); err != nil {
		return nil, inWords(repliesFile, err)
	}
	for _, talk := range book.SmallTalk {
		book.Phrases[talk.Kind] = talk.Phrases
		book.Lines[talk.Kind] = slices.Concat(talk.Replies, book.Lines[talk.Kind])
	}
	return book, errors.Join(inWords(repliesFile, addLists(book.kinds, book.Phrases)), inWords(answersFile, book.check(d)))
}

// adopt lets a domain's replies take the place of the usual ones, and adds its phrases to theirs.
func (w *replyWords) adopt(own replyWords) error {
	if len(own.LeadIns) > 0 {
		w.LeadIns = own.LeadIns
	}
	if len(own.Neutral) > 0 {
		w.Neutral = own.Neutral
	}
	for _, talk := range own.SmallTalk {
		i := slices.IndexFunc(w.SmallTalk, func(usual smallTalk) bool { return usual.Kind == talk.Kind })
		if i < 0 || len(talk.Replies) == 0 && talk.Phrases == "" {
			return inTable(talk.Kind, errors.New(`give a known kind of small talk, such as "greeting", and at least one reply or phrase`))
		}
		w.SmallTalk[i].Phrases += "," + talk.Phrases
		if len(talk.Replies) > 0 {
			w.SmallTalk[i].Replies = talk.Replies
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own.Lines)) {
		if w.Lines[name] == nil || lacksText(own.Lines[name]) {
			return inTable(name, errors.New(`give a known kind of line, such as "vague", and at least one line, none of them empty`))
		}
		w.Lines[name] = own.Lines[name]
	}
	if err := checkKeys(own.Phrases, w.Phrases); err != nil {
		return err
	}
	w.Phrases = joined(w.Phrases, own.Phrases, ",")
	return nil
}

func lacksText(lines []string) bool {
	return len(lines) == 0 || slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
}

// check refuses an answer that nothing would read, or that would not read as a sentence.
func (a *answers) check(d *domain.Domain) error {
	subjects, err := loadSubjects(newParts(d))
	if err != nil {
		return nil //nolint:nilerr // The lexicon reports it.
	}
	preferences := map[string]*domain.Preference{}
	for _, p := range d.Preferences {
		preferences[p.Key] = p
	}
	var faults []error
	checkLines := func(name string, lines ...string) {
		text := strings.ReplaceAll(strings.Join(lines, "\n"), "{part}", "")
		var fault string
		switch {
		case subjects[name] == nil && preferences[name] == nil:
			fault = "it is neither a subject nor a preference's key; correct or remove it"
		case lacksText(lines):
			fault = "it is empty; write a line or remove it"
		case strings.Contains(text, "{"):
			fault = "it has a name in braces that nothing fills; use {part}, or in [plainly] the preference's {value}, {low} or {high}"
		case d.ReadCue(text) != nil:
			fault = "it contains a cue; say it in other words"
		default:
			return
		}
		faults = append(faults, inTable(name, errors.New(fault)))
	}
	for _, name := range slices.Sorted(maps.Keys(a.No)) {
		checkLines(name, a.No[name]...)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Topic)) {
		checkLines(name, a.Topic[name])
	}
	for _, key := range slices.Sorted(maps.Keys(a.Plainly)) {
		if p := preferences[key]; p != nil {
			checkLines(key, p.Wants[0].Fill(a.Plainly[key]))
		} else {
			faults = append(faults, inTable(key, errors.New("it is not a preference's key; correct or remove it")))
		}
	}
	return errors.Join(faults...)
}

// kindsIn lists what a text is doing, by the names in replies.toml. The result is shared.
func (b *replyBook) kindsIn(l *lexicon, text string) []string {
	return b.readKinds.Get(text, func() (kinds []string) {
		for _, s := range l.sentences(text) {
			tokens := make([]words.Token, len(s.words))
			for i, word := range s.words {
				tokens[i] = word.Token
			}
			for _, m := range b.kinds.Find(b.vocabulary.Read(tokens)) {
				kinds = append(kinds, m.Meaning)
			}
			if s.end == "?" {
				kinds = append(kinds, "question")
			}
			if s.has(month) || s.asks(check) {
				kinds = append(kinds, "check")
			}
		}
		return kinds
	})
}
