package play

import (
	"errors"
	"slices"
	"sync"

	"userbench/internal/modes"
	"userbench/transcripts"
)

// WishList is a specification that a person is writing. It is safe for concurrent use.
type WishList struct {
	// WishForm has the subjects that a wish may name. It tells nothing about this user.
	*modes.WishForm

	mu     sync.Mutex
	wishes []transcripts.Wish
}

// OpenWishList returns the seat's one list, for when the snapshot awaits a specification.
func (s *Seat) OpenWishList() (*WishList, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.wishes != nil {
		return s.wishes, nil
	}
	form, err := s.episode.Form()
	if err != nil {
		return nil, s.public(err)
	}
	s.wishes = &WishList{WishForm: form}
	if snapshot := s.Snapshot(); s.suggestsWishes(snapshot) {
		s.wishes.wishes = form.Suggest(snapshot.Notes)
	}
	return s.wishes, nil
}

// HandIn records a specification, which ends the episode.
func (s *Seat) HandIn(list *WishList) Result {
	return s.result(Saved, s.episode.HandIn(list.Wishes(), s.options.By))
}

// Wishes returns a copy of the list as it stands.
func (l *WishList) Wishes() []transcripts.Wish {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.wishes)
}

// Replace takes a whole list, as a program sends it.
func (l *WishList) Replace(wishes []transcripts.Wish) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.wishes = wishes
}

// Add puts a wish at the end, and returns its number, from 1.
func (l *WishList) Add(wish transcripts.Wish) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case slices.Contains(l.wishes, wish):
		return 0, errors.New("that is on the list already")
	case len(l.wishes) >= modes.MaxWishes:
		return 0, modes.ErrTooManyWishes
	}
	l.wishes = append(l.wishes, wish)
	return len(l.wishes), nil
}

// Drop removes a wish by its number, and reports whether there was one.
func (l *WishList) Drop(number int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if number < 1 || number > len(l.wishes) {
		return false
	}
	l.wishes = slices.Delete(l.wishes, number-1, number)
	return true
}

// Find returns the number and the value of the first wish on a subject. The number is 0 if there is none.
func (l *WishList) Find(subject modes.Subject) (number int, value string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, wish := range l.wishes {
		if names(wish, subject) {
			return i + 1, wish.Value
		}
	}
	return 0, ""
}

// SortBySubject puts the wishes in the order of the form.
func (l *WishList) SortBySubject() {
	l.mu.Lock()
	defer l.mu.Unlock()
	place := func(wish transcripts.Wish) int {
		return slices.IndexFunc(l.Subjects, func(subject modes.Subject) bool { return names(wish, subject) })
	}
	slices.SortStableFunc(l.wishes, func(a, b transcripts.Wish) int { return place(a) - place(b) })
}

func names(wish transcripts.Wish, subject modes.Subject) bool {
	return wish.Aspect == string(subject.Aspect) && wish.Subject == subject.Name
}
