// Package textfile is the one place where a file's bytes become text. It also reads the small files that
// people write, whatever lies at their path.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// A pipe is how a secret manager hands over a file, and it may first ask for a password.
const (
	writerTimeout = 2 * time.Second
	pipeTimeout   = time.Minute
)

// Read returns the text of a file of at most limit bytes, as [Decode] does. Its error is a [*fs.PathError].
func Read(path string, limit int) (string, error) {
	data, err := ReadBytes(path, limit)
	if err != nil {
		return "", err
	}
	text, _, err := Decode(bytes.NewReader(data), 2*limit) // UTF-16 grows by half at most
	if err != nil {
		return "", &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return text, nil
}

// ReadBytes is [Read] without the decoding.
func ReadBytes(path string, limit int) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	source := &pipeReader{file: file, opened: time.Now(), awaitsWriter: info.Mode().Type() == fs.ModeNamedPipe}
	_ = file.SetReadDeadline(source.opened.Add(pipeTimeout)) // only a pipe or a terminal takes one
	data, err := io.ReadAll(io.LimitReader(source, int64(limit)+1))
	switch {
	case len(data) > limit:
		err = fmt.Errorf("it is larger than %s", size(limit))
	case errors.Is(err, os.ErrDeadlineExceeded):
		err = errors.New("it has not ended within a minute")
	case err == nil:
		return data, nil
	}
	if _, named := errors.AsType[*fs.PathError](err); !named {
		err = &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return nil, err
}

func size(bytes int) string {
	if bytes >= 1<<20 {
		return fmt.Sprint(bytes>>20, " MiB")
	}
	return fmt.Sprint(bytes>>10, " KiB")
}

// pipeReader waits for a pipe's writer, since a pipe without one looks like an empty file.
type pipeReader struct {
	file         *os.File
	opened       time.Time
	awaitsWriter bool
}

func (r *pipeReader) Read(p []byte) (int, error) {
	for ; ; time.Sleep(10 * time.Millisecond) {
		n, err := r.file.Read(p)
		switch waited := time.Since(r.opened); {
		case errors.Is(err, syscall.EAGAIN): // macOS cannot wait on a named pipe
			if waited > pipeTimeout {
				return 0, os.ErrDeadlineExceeded
			}
		case errors.Is(err, io.EOF) && r.awaitsWriter:
			if waited > writerTimeout {
				return 0, errors.New("it is a pipe, and nothing writes to it")
			}
		default:
			r.awaitsWriter = false
			return n, err
		}
	}
}
