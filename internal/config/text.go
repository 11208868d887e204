package config

import (
	"errors"

	"parley/internal/textfile"
)

const maxFileSize = 4 << 20

// readText returns a file as UTF-8 with "\n" for line ends.
func readText(name string, found *report) (string, bool) {
	text, err := textfile.Read(name, maxFileSize)
	if wrong, ok := errors.AsType[*textfile.EncodingError](err); ok {
		found.failAt(place{file: name, line: wrong.Line}, "this is not UTF-8 text; save the file as UTF-8")
	} else if err != nil {
		found.failAt(place{file: name}, "%s", explainUnreadable(err))
	}
	return text, err == nil
}
