package offline

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"userbench/env/offline/internal/words"
)

// day is a day of a year that is never stated, counted from 1. The zero value is no day.
type day int

// A common year, since a year is rarely given; 29 February is kept apart as day 366.
const (
	year    = 2025
	leapDay = day(366)
)

func newDay(month, number int) day {
	if month == 2 && number == 29 {
		return leapDay
	}
	date := time.Date(year, time.Month(month), number, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != number {
		return 0
	}
	return day(date.YearDay())
}

func (d day) plus(days int) day { return day((int(d)+days-1)%365 + 1) }

// within reports whether d falls in a span, which may cross the new year.
func (d day) within(first, last day) bool {
	if first <= last {
		return first <= d && d <= last
	}
	return d >= first || d <= last
}

// date is a day as written at tokens[from:to].
type date struct {
	// readings holds it read month first and day first. They differ only for the likes of 4/5.
	readings [2]day
	from, to int
	// doubtful is set on "4.5" and "3-4", which are more often not dates.
	doubtful bool
}

type dateScanner struct {
	*grammar
	tokens []words.Token
	dates  []date
	// month is that of the last date, for a bare "the 22nd".
	month int
}

// findDates returns the dates in a text, in order.
func (g *grammar) findDates(tokens []words.Token) []date {
	s := &dateScanner{grammar: g, tokens: tokens}
	for i := 0; i < len(tokens); {
		if end := s.monthFirst(i); end > i {
			i = end
		} else if end := s.numeric(i); end > i {
			i = end
		} else {
			i = max(s.dayFirst(i), i+1)
		}
	}
	sure := slices.DeleteFunc(slices.Clone(s.dates), func(d date) bool { return d.doubtful })
	if len(sure) > 0 {
		return sure
	}
	return s.dates
}

func (s *dateScanner) at(i int) words.Token {
	if i < 0 || i >= len(s.tokens) {
		return words.Token{}
	}
	return s.tokens[i]
}

func (s *dateScanner) is(i int, texts ...string) bool { return slices.Contains(texts, s.at(i).Text) }

// skip steps over one token if it is among texts.
func (s *dateScanner) skip(i int, texts ...string) int {
	if s.is(i, texts...) {
		return i + 1
	}
	return i
}

func (s *dateScanner) number(i int) int {
	if token := s.at(i); token.IsNumber() && len(token.Text) <= 8 {
		n, _ := strconv.Atoi(token.Text) // eight digits always fit
		return n
	}
	return 0
}

func (s *dateScanner) isYear(i int) bool { return s.number(i) >= 1900 && s.number(i) < 2200 }

func (s *dateScanner) monthAt(i int) int {
	text := s.at(i).Text
	if len(text) < 3 || !s.at(i).IsWord() {
		return 0
	}
	for month := 1; month <= 12; month++ {
		name := s.months[month-1]
		if strings.HasPrefix(name, text) || len(name) > 4 && words.Near(text, name) && !words.IsEnglish(text) {
			return month
		}
	}
	return 0
}

// counts reports whether the number before i counts something, as in "2 adults" or "7-seat" or "8:30".
func (s *dateScanner) counts(i int) bool {
	if s.is(i, ":") && s.at(i+1).Joined && s.at(i+1).IsNumber() || s.is(i, "+", "%") && s.at(i).Joined {
		return true
	}
	// In "Nov 22 guests=2", the unit has a number of its own.
	unit := s.skip(i, "-")
	return s.units[strings.TrimSuffix(s.at(unit).Text, "s")] && !s.is(unit+1, "=", ":")
}

// dayAt reads "15", "15th", "the 15th" or "twenty-first". The number is 0 if there is none.
func (s *dateScanner) dayAt(i int) (number, end int, ordinal bool) {
	number, end, ordinal = s.certainDayAt(i)
	if !ordinal && s.counts(end) {
		return 0, i, false
	}
	return number, end, ordinal
}

// certainDayAt is dayAt where a day is expected, so that "Nov 15 king room" has one.
func (s *dateScanner) certainDayAt(i int) (number, end int, ordinal bool) {
	i = s.skip(i, "the")
	if number = s.number(i); number > 0 {
		end = s.skip(i+1, "st", "nd", "rd", "th")
		ordinal = end > i+1
	} else {
		number, end = s.spelledNumber(i)
		ordinal = number > 0 && slices.Contains(s.ordinals, s.at(end-1).Text)
	}
	if number > 31 || ordinal && s.ranked[s.at(end).Text] {
		return 0, i, false
	}
	return number, end, ordinal
}

func (s *dateScanner) spelledNumber(i int) (number, end int) {
	value := func(i int) int {
		return max(slices.Index(s.ordinals, s.at(i).Text), slices.Index(s.cardinals, s.at(i).Text)) + 1
	}
	number = value(i)
	if unit := s.skip(i+1, "-"); s.is(i, "twenty", "thirty") && value(unit) > 0 && value(unit) < 10 {
		return number + value(unit), unit + 1
	}
	return number, i + 1
}

// rangeMark steps over what joins two days, or returns i.
func (s *dateScanner) rangeMark(i int) int {
	end := i
	for end < i+3 && s.rangeMarks[s.at(end).Text] {
		end++
	}
	return end
}

// lastDayAt reads the day after a range mark at tokens[mark:i]. "15-22 king" ends on a day, but "15 - 2 adults" does not.
func (s *dateScanner) lastDayAt(mark, i, first int) (number, end int, ordinal bool) {
	number, end, ordinal = s.certainDayAt(i)
	if i > mark && number > first && (s.at(i).Joined || s.at(mark).IsWord() && !s.is(mark, "and")) {
		return number, end, ordinal
	}
	return s.dayAt(i)
}

func (s *dateScanner) add(month, number, from, to int) {
	d := newDay(month, number)
	s.dates, s.month = append(s.dates, date{readings: [2]day{d, d}, from: from, to: to}), month
}

func (s *dateScanner) skipYear(i int) int {
	if next := s.skip(i, ",", "-", "/"); s.isYear(next) {
		return next + 1
	}
	return i
}

// monthFirst reads "Nov 15" and "Nov 15-22". Like the other readers, it returns where it stopped, or 0.
func (s *dateScanner) monthFirst(i int) int {
	month := s.monthAt(i)
	if month == 0 {
		return 0
	}
	number, end, _ := s.certainDayAt(s.skip(s.skip(i+1, "."), "-", "/", "from"))
	if number == 0 {
		return 0
	}
	end = s.skipYear(end)
	s.add(month, number, i, end)
	next := s.skip(s.rangeMark(end), "/")
	last, stop, _ := s.lastDayAt(end, next, number)
	// In "Nov 15 - 2 Dec" and "Nov 15 - 11/22", the second date has a month of its own.
	if last == 0 || s.monthAt(s.skip(stop, "of")) > 0 || s.is(stop, "/") || (next == end || !s.at(stop-1).IsNumber() || s.is(end, "and", "&")) && last < number {
		return end
	}
	if last < number && number-last > 14 {
		month = month%12 + 1
	}
	s.add(month, last, next, s.skipYear(stop))
	return s.skipYear(stop)
}

// dayFirst reads "15 Nov", "15-22 Nov", "the 14th to the 19th of March" and a bare "the 22nd".
func (s *dateScanner) dayFirst(i int) int {
	number, end, ordinal := s.dayAt(i)
	if number == 0 {
		return 0
	}
	monthAfter := func(at int) (int, int) {
		at = s.skip(at, "of", "-", ".", "/")
		return s.monthAt(at), at + 1
	}
	if month, stop := monthAfter(end); month > 0 {
		// In "table for 2 Nov 15", the month belongs to the day after it.
		after, afterEnd, afterOrdinal := s.dayAt(s.skip(stop, "."))
		if after > 0 && !ordinal && !s.at(end).Joined && s.monthAt(s.skip(afterEnd, "of")) == 0 {
			const firstShortYear = 25 // as in "15 Nov 26"
			if after < firstShortYear || afterOrdinal || s.is(i-1, "for", "of", "under", "over") || s.scores[s.at(i-1).Text] || s.at(afterEnd).Joined && s.is(afterEnd, "-") {
				return 0
			}
			stop = afterEnd
		}
		if !ordinal && !s.at(end-1).IsNumber() && s.is(stop-1, "may") {
			return 0
		}
		if s.is(stop, "-") && s.at(stop-1).Joined && s.is(stop-2, "-") && s.number(stop+1) > 0 {
			stop += 2 // the year of 15-Nov-26
		}
		if s.at(stop-1).Joined && s.at(stop).Joined && s.at(stop).IsNumber() {
			stop++ // or of 15Nov26
		}
		s.add(month, number, i, s.skipYear(stop))
		return s.skipYear(stop)
	}
	if next := s.rangeMark(end); next > end {
		if last, lastEnd, _ := s.dayAt(next); last > 0 {
			if month, stop := monthAfter(lastEnd); month > 0 {
				s.add(month, number, i, end)
				s.add(month, last, next, s.skipYear(stop))
				return s.skipYear(stop)
			}
		}
	}
	if !ordinal || !s.at(s.skip(i, "the")).IsNumber() && (!s.is(i, "the") || s.at(end).IsWord() && s.rangeMark(end) == end) {
		return 0
	}
	if month := s.nearbyMonth(end); month > 0 {
		s.add(month, number, i, end)
		return end
	}
	return 0
}

// nearbyMonth finds the month for a bare day: the last one used, or else the first one named around it.
func (s *dateScanner) nearbyMonth(at int) int {
	const reach = 16
	for i := max(0, at-reach); s.month == 0 && i < at+reach; i++ {
		if month := s.monthAt(i); month > 0 && (!s.is(i, "may") || s.at(i).Capital || s.is(i-1, "of", "in", "th")) {
			return month
		}
	}
	return s.month
}

// numeric reads 2026-11-15, 20261115, 11/15, 15.11.2026, 11/15-22 and 15-22/11.
func (s *dateScanner) numeric(i int) int {
	a := s.number(i)
	if len(s.at(i).Text) == 8 && a/10000 >= 1900 && newDay(a/100%100, a%100) != 0 {
		s.add(a/100%100, a%100, i, i+1)
		return i + 1
	}
	mark := s.at(i + 1).Text
	part := func(at int, mark string) bool {
		return s.is(at, mark) && s.at(at).Joined && s.at(at+1).Joined && s.number(at+1) > 0
	}
	if a == 0 || !s.is(i+1, "/", "-", ".") || !part(i+1, mark) || s.is(i-1, "$", ":") && s.at(i).Joined && s.at(i-2).IsNumber() {
		return 0
	}
	b, end := s.number(i+2), i+3
	switch {
	case s.isYear(i) && part(end, mark):
		s.add(b, s.number(end+1), i, end+2)
		return end + 2
	case mark == "-" && (part(end, "/") || part(end, ".")) && newDay(s.number(end+1), a) != 0:
		s.add(s.number(end+1), a, i, i+1)
		s.add(s.number(end+1), b, i+2, end+2)
		return s.skipYear(end + 2)
	case mark == "-" && s.monthAt(s.skip(s.skip(end, "st", "nd", "rd", "th"), "of")) > 0:
		return 0
	case mark != "/" && s.counts(end), s.isScore(i), s.isAllHours(i):
		return 0
	}
	found := date{readings: [2]day{newDay(a, b), newDay(b, a)}, from: i, doubtful: mark != "/"}
	if found.readings == [2]day{} {
		return 0
	}
	if part(end, mark) && (mark != "-" || !part(end+2, mark) || s.isYear(end+1)) {
		end, found.doubtful = end+2, false
	}
	found.to = end
	s.dates = append(s.dates, found.settled())
	if a <= 12 {
		s.month = a
	}
	next := s.rangeMark(end)
	if last, stop, _ := s.lastDayAt(end, next, b); next > end && last > b && a <= 12 && !part(stop, mark) && s.monthAt(stop) == 0 {
		s.add(a, last, next, stop)
		return stop
	}
	return end
}

// isAllHours tells "24/7" among a search's wishes from the 24th of July.
func (s *dateScanner) isAllHours(i int) bool {
	if !s.is(i, "24") || !s.is(i+2, "7") || len(s.dates) == 0 {
		return false
	}
	last := s.dates[len(s.dates)-1].readings[1]
	return len(s.dates) > 1 || !newDay(7, 24).within(last, last.plus(31))
}

// isScore reports whether the pair of numbers at i is a rating: "at least 8/10" or "4/5 stars".
func (s *dateScanner) isScore(i int) bool {
	outOf := s.number(i + 2)
	if s.is(i+1, "/") && (outOf != 5 && outOf != 10 || s.number(i) > outOf) {
		return false
	}
	hasOwnNumber := s.at(i+4).IsNumber() || s.is(i+4, "=", ":")
	return s.scores[s.at(i-1).Text] || s.is(i-1, ":", "=") && s.scores[s.at(i-2).Text] || s.is(i+3, "+") || s.scores[s.at(i+3).Text] && !hasOwnNumber && len(s.dates) > 0
}

// settled gives a date such as 15/11, which can be read only one way, that reading twice.
func (d date) settled() date {
	if d.readings[0] == 0 || d.readings[1] == 0 {
		only := max(d.readings[0], d.readings[1])
		d.readings = [2]day{only, only}
	}
	return d
}

// findNights reads a length of stay, such as "7 nights" or "a week". It returns the numbers
// of nights that it may mean: "5 days" is four or five.
func (g *grammar) findNights(tokens []words.Token) []int {
	s := &dateScanner{grammar: g, tokens: tokens}
	for i := range tokens {
		count, end := s.spelledNumber(i)
		if s.is(i, "a") {
			count = 1
		}
		count = max(count, s.number(i))
		if s.is(i, "nights") && s.is(i+1, ":", "=") && s.number(i+2) > 0 {
			return []int{s.number(i + 2)}
		}
		if count == 0 || s.is(i, "a") && s.at(i-1).IsNumber() {
			continue
		}
		switch strings.TrimSuffix(s.at(s.skip(end, "-")).Text, "s") {
		case "night", "nt", "n":
			return []int{count}
		case "day":
			return []int{count, count - 1}
		case "week":
			return []int{7 * count}
		case "fortnight":
			return []int{14 * count}
		}
	}
	return nil
}
