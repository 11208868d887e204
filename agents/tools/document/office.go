package document

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
)

// These bound what is unpacked, whatever sizes the archive claims.
const (
	maxUnpackedBytes = 128 << 20
	// maxHeldBytes is for what is in memory at once: one token, or a part that is decoded whole.
	maxHeldBytes = 4 << 20
	// maxFolderBytes is for the folder of a part, which is repeated in the name of each that it refers to.
	maxFolderBytes = 128
)

// officeSlots keeps many senders at once from multiplying the memory that one file may take.
var officeSlots = make(chan struct{}, 2)

// officeReaders go by the folder of a file's main part.
var officeReaders = map[string]func(context.Context, *officeFile) error{"word": wordText, "xl": workbookText, "ppt": slidesText}

// errEnough ends a walk that needs no more of its part.
var errEnough = errors.New("the rest of the part is not needed")

func officeText(ctx context.Context, content []byte, out *output) error {
	done, err := acquire(ctx, officeSlots)
	if err != nil {
		return err
	}
	defer done()
	file, err := openOffice(content, out)
	if err != nil {
		return err
	}
	err = officeReaders[path.Dir(file.main)](ctx, file)
	if err != nil && (!errors.Is(err, ErrEmpty) || out.stopped()) {
		return ErrDamaged
	}
	return err
}

// officeFile is a .docx, .xlsx or .pptx: a zip archive of XML parts that name each other.
type officeFile struct {
	// parts does without zip.Reader.Open, whose index of folders a hostile archive can make enormous.
	parts    map[string]*zip.File
	main     string
	unpacked int64
	out      *output
}

func openOffice(content []byte, out *output) (*officeFile, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		for _, name := range []string{"[Content_Types].xml", "_rels/.rels", "word/document.xml", "xl/worksheets/"} {
			if bytes.Contains(content, []byte(name)) {
				return nil, ErrDamaged
			}
		}
		return nil, ErrOtherKind
	}
	file := &officeFile{parts: make(map[string]*zip.File), out: out}
	for _, part := range archive.File {
		file.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	file.main = file.relations("").part("officeDocument")
	if officeReaders[path.Dir(file.main)] == nil || path.Ext(file.main) != ".xml" { // that of an .xlsb is binary
		return nil, ErrOtherKind
	}
	return file, nil
}

func (f *officeFile) open(name string) (io.ReadCloser, error) {
	part, ok := f.parts[strings.ToLower(name)]
	if !ok {
		return nil, ErrDamaged
	}
	return part.Open()
}

// decodePart returns what it can of a small part.
func decodePart[T any](file *officeFile, name string) (decoded T) {
	if part, err := file.open(name); err == nil {
		decoder := xml.NewDecoder(io.LimitReader(part, maxHeldBytes))
		_ = decoder.Decode(&decoded)
		_ = part.Close()
		file.unpacked += decoder.InputOffset()
	}
	return decoded
}

// walk feeds a part's tokens to take, until the output stops. They are raw ones, for which the decoder keeps no stack.
func (f *officeFile) walk(ctx context.Context, name string, take func(xml.Token) error) error {
	part, err := f.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = part.Close() }() // it was only read

	source := &io.LimitedReader{R: part}
	decoder := xml.NewDecoder(source)
	for err == nil && !f.out.stopped() && ctx.Err() == nil {
		source.N = maxHeldBytes
		var token xml.Token
		if token, err = decoder.RawToken(); source.N == 0 {
			return ErrDamaged
		} else if err == nil {
			err = take(token)
		}
		if f.unpacked += maxHeldBytes - source.N; f.unpacked > maxUnpackedBytes {
			f.out.stop(tooLong)
		}
	}
	if err == nil || errors.Is(err, io.EOF) || errors.Is(err, errEnough) {
		return ctx.Err()
	}
	return err
}

// relations is what one part refers to.
type relations struct {
	byID map[string]relation
	// byKind has the first part of each kind.
	byKind map[string]string
}

// relation has as its target the name of a part, or a hyperlink's address.
type relation struct{ kind, target string }

func (f *officeFile) relations(part string) relations {
	type relationsPart struct {
		Entries []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	folder, name := path.Split(part)
	related := relations{byID: make(map[string]relation), byKind: make(map[string]string)}
	for _, entry := range decodePart[relationsPart](f, folder+"_rels/"+name+".rels").Entries {
		kind, target := path.Base(entry.Type), entry.Target
		switch {
		case len(target) > maxLineBytes, len(folder) > maxFolderBytes:
			continue
		case kind == "hyperlink":
		case path.IsAbs(target):
			target = target[1:]
		default:
			target = path.Join(folder, target)
		}
		if related.byID[entry.ID] = (relation{kind, target}); related.byKind[kind] == "" {
			related.byKind[kind] = target
		}
	}
	return related
}

// part returns the name of the related part of a kind, or "".
func (r relations) part(kind string) string { return r.byKind[kind] }

// link returns the address of a hyperlink, or "".
func (r relations) link(id string) string {
	if entry := r.byID[id]; entry.kind == "hyperlink" {
		return entry.target
	}
	return ""
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

// relationID returns an element's r:id, beside which it may have an id of its own.
func relationID(element xml.StartElement) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == "id" && attr.Name.Space != "" {
			return attr.Value
		}
	}
	return ""
}

func isSet(element xml.StartElement, name string) bool {
	value := attribute(element, name)
	return value == "1" || value == "true"
}

// eachElement makes a function for [officeFile.walk] of one that needs only the opening tags.
func eachElement(take func(xml.StartElement)) func(xml.Token) error {
	return func(token xml.Token) error {
		if element, ok := token.(xml.StartElement); ok {
			take(element)
		}
		return nil
	}
}
