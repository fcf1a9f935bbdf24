package words

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"You’ll LOVE Zürich's café": "you will love zurich cafe",
		"can't, won't, isn't":       "can not , will not , is not",
		"Nov15th→Tromsø":            "nov 15 th > tromso",
		"ｗｉ\u200bｆｉ":                "wifi",
	} {
		var got []string
		for _, token := range Split(text) {
			got = append(got, token.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestPhrases(t *testing.T) {
	for _, c := range []struct{ phrase, finds, misses string }{
		{"child seat", "two child seats", "child, seat"},
		{"child seat", "childseat", "seat child"},
		{"hand/carry-on bag", "a carry on bag", "a carry bag"},
		{"@pet big? bed", "cat bed", "cat small bed"},
		{"long _ wait", "long and very dull wait", "long and very very dull wait"},
		{"eat & late", "late is when I eat", "late"},
		{"^ any # $", "so, any 12", "so any 12"},
		{"parking", "parkign", "packing"},
		{"points", "points", "point"},
		{"is noted", "is noted", "is note"},
		{"vacate", "vacating", "vacation"},
	} {
		vocabulary := NewVocabulary(map[string]string{"pet": "dog cat"}, "")
		book := NewBook[bool](vocabulary)
		if err := book.Add(c.phrase, true); err != nil {
			t.Fatal(err)
		}
		if len(book.Find(vocabulary.Read(Split(c.finds)))) == 0 {
			t.Errorf("%q was not found in %q", c.phrase, c.finds)
		}
		if len(book.Find(vocabulary.Read(Split(c.misses)))) > 0 {
			t.Errorf("%q was found in %q", c.phrase, c.misses)
		}
	}
}

func TestALongerPhraseHidesOnlyTheWordsItNames(t *testing.T) {
	vocabulary := NewVocabulary(nil, "")
	book := NewBook[string](vocabulary)
	for _, phrase := range []string{"child _ seat", "seat", "car"} {
		if err := book.Add(phrase, phrase); err != nil {
			t.Fatal(err)
		}
	}
	got := Longest(book.Find(vocabulary.Read(Split("child car seat"))), nil)
	if len(got) != 2 || got[0].Meaning != "child _ seat" || got[1].Meaning != "car" {
		t.Errorf("got %v", got)
	}
}

func TestASparedNameIsNoTypo(t *testing.T) {
	v := NewVocabulary(nil, "")
	_ = NewBook[int](v).Add("solo", 1)
	if v.Read(Split("oslo"))[0].ID == Unknown {
		t.Fatal("the word was not repaired to begin with")
	}
	v.Spare("Oslo")
	if v.Read(Split("oslo"))[0].ID != Unknown {
		t.Error("the name was repaired")
	}
}
