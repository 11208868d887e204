package threads

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"

	"parley/internal/threads"
	"parley/internal/web/route"
	"parley/scope"
)

const maxUploadBody = 50 << 20

type filesBody struct {
	Success bool       `json:"success"`
	Count   int        `json:"count"`
	Files   []fileBody `json:"files"`
}

type fileBody struct {
	Name string `json:"filename"`
	Size int64  `json:"size"`
}

func (c *call) respondFiles(files []threads.File) error {
	return route.Respond(c.w, http.StatusOK, filesBody{
		Success: true, Count: len(files), Files: bodies(files, func(file threads.File) fileBody { return fileBody(file) }),
	})
}

// form gives out the files of a request one by one.
type form struct {
	reader *multipart.Reader
	count  int
}

func (f *form) next() (name string, content io.Reader, err error) {
	for {
		part, err := f.reader.NextPart()
		switch ended := err == io.EOF; { // a wrapped EOF is a body that broke off
		case ended && f.count == 0:
			return "", nil, invalid("the form has no file")
		case ended:
			return "", nil, io.EOF
		case err != nil:
			return "", nil, errors.Join(errBrokenForm, err)
		case part.FileName() == "":
		case f.count == threads.MaxUploadFiles:
			return "", nil, route.Error(http.StatusRequestEntityTooLarge, "one upload has at most %d files", threads.MaxUploadFiles)
		default:
			f.count++
			return part.FileName(), part, nil
		}
	}
}

var errBrokenForm = errors.New("the form did not arrive whole")

func upload(c *call) error {
	reader, err := c.r.MultipartReader()
	if err != nil {
		return invalid("send the files as multipart/form-data")
	}
	saved, err := c.service.Upload(c.ctx, c.user, c.id, c.key(), (&form{reader: reader}).next)
	switch _, tooLong := errors.AsType[*http.MaxBytesError](err); {
	case err == nil:
		return c.respondFiles(saved)
	case tooLong, errors.Is(err, scope.ErrTooLarge):
		return route.Error(http.StatusRequestEntityTooLarge, "a file may have %d MiB, and all together %d MiB", threads.MaxUploadBytes>>20, maxUploadBody>>20)
	case errors.Is(err, errBrokenForm), errors.Is(err, io.ErrUnexpectedEOF):
		return route.Error(http.StatusBadRequest, "%v", errBrokenForm)
	default:
		return err
	}
}

func listUploads(c *call) error {
	uploads, _, err := c.service.Folders(c.ctx, c.user, c.id)
	if err != nil {
		return err
	}
	files, err := uploads.List(c.ctx)
	if err != nil {
		return err
	}
	return c.respondFiles(files)
}

func downloadUpload(c *call) error {
	uploads, _, err := c.service.Folders(c.ctx, c.user, c.id)
	if err != nil {
		return err
	}
	return c.serveFile(c.r.PathValue("path"), func(name string) (io.ReadCloser, error) { return uploads.Open(c.ctx, name) })
}

func removeUpload(c *call) error {
	if err := c.service.RemoveUpload(c.ctx, c.user, c.id, c.r.PathValue("filename")); err != nil {
		return err
	}
	return listUploads(c)
}
