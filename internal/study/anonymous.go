package study

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// noTime stands for every clock time in an anonymous transcript.
const noTime = "1970-01-01T00:00:00Z"

// anonymousID is an episode's id without the time that it starts with.
func anonymousID(id string) string { return "episode-" + id[strings.LastIndexByte(id, '-')+1:] }

// anonymous takes notes, thoughts, clock times and the words of errors out of a sound transcript.
// It edits the lines in place, so each turn keeps the check that it was recorded with.
func anonymous(transcript []byte) (out []byte) {
	for line := range bytes.Lines(transcript) {
		switch gjson.GetBytes(line, "type").Str {
		case "note":
			continue
		case "header":
			line = replaceField(line, "id", anonymousID(gjson.GetBytes(line, "id").Str))
			line = replaceField(line, "started", noTime)
		case "turn":
			line = replaceField(line, "thought", "")
		case "error":
			// It can name an address, or a path with the researcher's name in it.
			line = replaceField(line, "message", "the step failed")
		}
		out = append(out, replaceField(line, "at", noTime)...)
	}
	return out
}

// replaceField leaves a record that lacks the field as it is.
func replaceField(record []byte, name, text string) []byte {
	old := gjson.GetBytes(record, name)
	if !old.Exists() {
		return record
	}
	return slices.Concat(record[:old.Index], []byte(strconv.Quote(text)), record[old.Index+len(old.Raw):])
}
