package tools

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"parley/internal/textfile"
)

const (
	// maxLineBytes is how much of one line is looked at.
	maxLineBytes = 1 << 20
	// sniffBytes is how far into a file a NUL marks it as binary, much as git decides.
	sniffBytes = 8 << 10
)

var errBinary = errors.New("the file is binary; if it is meant to be text, it has to be saved as UTF-8")

// line is a line of a file, without its ending. Its text holds only until the next is read.
type line struct {
	number int
	text   []byte
	// valid says that it is text. A log with one broken line is of use all the same.
	valid bool
}

// eachLine calls visit with each line of a text file, until visit returns false. It closes the file.
func eachLine(file io.ReadCloser, visit func(line) bool) error {
	defer func() { _ = file.Close() }() // it was only read

	decoded := textfile.NewReader(file)
	text := bufio.NewReaderSize(decoded, sniffBytes)
	start, err := text.Peek(sniffBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if bytes.IndexByte(start, 0) >= 0 {
		return errBinary
	}
	var content []byte
	for number := 1; ; number++ {
		content, err = readLine(text, content[:0])
		if errors.Is(err, io.EOF) {
			return nil
		}
		content = textfile.Head(content, maxLineBytes)
		if err != nil || !visit(line{number, content, decoded.Valid(content)}) {
			return err
		}
	}
}

// readLine appends the next line to content, but of a long one only a byte more than maxLineBytes.
func readLine(text *bufio.Reader, content []byte) ([]byte, error) {
	for {
		part, more, err := text.ReadLine()
		content = append(content, part[:min(len(part), maxLineBytes+1-len(content))]...)
		if errors.Is(err, io.EOF) && len(content) > 0 {
			return content, nil
		}
		if !more {
			return content, err
		}
	}
}
