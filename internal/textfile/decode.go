package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// EncodingError says where a file stops being text that can be read without a guess.
type EncodingError struct{ Line int }

func (e *EncodingError) Error() string {
	return fmt.Sprintf("line %d is not UTF-8 text; save the file as UTF-8", e.Line)
}

// Reader yields a file without its byte order mark, and as UTF-8 if the mark says UTF-16. All else
// passes unchanged, so what is read has to be checked with [Reader.Valid].
type Reader struct {
	io.Reader
	converts bool
}

// NewReader reads the file's start at once.
func NewReader(file io.Reader) Reader {
	buffered := bufio.NewReader(file)
	mark, _ := buffered.Peek(2) // a failure comes again with the next read
	return Reader{
		Reader:   transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)),
		converts: string(mark) == "\xFF\xFE" || string(mark) == "\xFE\xFF",
	}
}

// Valid reports whether a part of what was read is text. A NUL is a sign of UTF-16 without a mark,
// and U+FFFD is what the conversion makes of a broken pair.
func (r Reader) Valid(text []byte) bool {
	return utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 && (!r.converts || !bytes.Contains(text, []byte("\uFFFD")))
}

// Head returns at most limit bytes from the start of text, without splitting a character.
func Head(text []byte, limit int) []byte {
	if len(text) <= limit {
		return text
	}
	for end := limit; end >= max(limit-utf8.UTFMax+1, 0); end-- {
		if utf8.RuneStart(text[end]) {
			return text[:end]
		}
	}
	return text[:limit]
}

// Files that were joined have a byte order mark at the start of each part.
var lineEnds = strings.NewReplacer("\uFEFF", "", "\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode returns the text in a file's first limit bytes of UTF-8, with "\n" for line ends, and whether
// there is more. If that part is no text, the error is an [*EncodingError].
func Decode(file io.Reader, limit int) (text string, cut bool, err error) {
	reader := NewReader(file)
	data, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	if err != nil {
		return "", false, err
	}
	text = lineEnds.Replace(string(Head(data, limit)))
	number := 0
	for line := range strings.Lines(text) {
		if number++; !reader.Valid([]byte(line)) {
			return "", false, &EncodingError{Line: number}
		}
	}
	return text, len(data) > limit, nil
}
