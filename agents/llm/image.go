package llm

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"net/http"
	"sync"

	"golang.org/x/image/webp"
)

// Image is a picture in a form that every provider accepts.
type Image struct {
	MediaType string `json:"mediaType"`
	Data      []byte `json:"data"`
}

// What [PrepareImage] refuses with.
var (
	ErrNotImage      = errors.New("the file is not a readable JPEG, PNG, GIF or WebP image")
	ErrImageDamaged  = fmt.Errorf("%w: it is damaged", ErrNotImage)
	ErrImageTooLarge = errors.New("the image is too large")
)

const (
	jpegType = "image/jpeg"
	pngType  = "image/png"

	// Providers scale down beyond this side themselves, or charge more.
	maxImageSide  = 1568
	maxImageBytes = 1<<20 - 1
	// maxDecodedBytes admits a photo of 50 megapixels.
	maxDecodedBytes = 200 << 20
)

type imageFormat struct {
	measure func(io.Reader) (image.Config, error)
	decode  func(io.Reader) (image.Image, error)
	// universal says that every provider takes the format.
	universal bool
}

var imageFormats = map[string]imageFormat{
	jpegType:     {jpeg.DecodeConfig, jpeg.Decode, true},
	pngType:      {png.DecodeConfig, png.Decode, true},
	"image/gif":  {gif.DecodeConfig, gif.Decode, false},
	"image/webp": {webp.DecodeConfig, webp.Decode, false},
}

// decoding lets one picture at a time take up to maxDecodedBytes.
var decoding sync.Mutex

// PrepareImage makes an upright JPEG or PNG of at most 1,568 pixels a side and under 1 MiB. It goes
// by the content, and returns a file that is already fit unchanged. Of a GIF it takes the first frame.
func PrepareImage(data []byte) (Image, error) {
	mediaType := http.DetectContentType(data)
	format, known := imageFormats[mediaType]
	if !known {
		return Image{}, ErrNotImage
	}
	if mediaType == pngType {
		data = withoutDamagedExtras(data)
	}
	config, err := format.measure(bytes.NewReader(data))
	if err != nil || config.Width <= 0 || config.Height <= 0 {
		return Image{}, ErrImageDamaged
	}
	header := readJPEGHeader(data)
	if config.Width > maxDecodedBytes/bytesPerPixel(config, header)/config.Height {
		return Image{}, fmt.Errorf("%w: it has %d by %d pixels", ErrImageTooLarge, config.Width, config.Height)
	}

	decoding.Lock()
	defer decoding.Unlock()
	// Even a small picture is decoded, since a damaged one would have the whole request refused.
	picture, err := format.decode(bytes.NewReader(data))
	if err != nil || picture.Bounds().Empty() {
		return Image{}, ErrImageDamaged
	}
	if format.universal && header.orientation <= upright && len(data) <= maxImageBytes && longSide(picture) <= maxImageSide {
		return Image{MediaType: mediaType, Data: data}, nil
	}
	return compress(header.orientation.apply(shrink(picture, maxImageSide)), mediaType != jpegType)
}

// bytesPerPixel is about what decoding takes.
func bytesPerPixel(config image.Config, header jpegHeader) int {
	switch {
	case header.progressive: // its coefficients are all held at once
		return 15
	case config.ColorModel == color.RGBA64Model, config.ColorModel == color.NRGBA64Model:
		return 8
	default:
		return 4
	}
}

// compress keeps a drawing or a screenshot lossless if that fits, and otherwise makes a JPEG.
func compress(picture image.Image, tryLossless bool) (Image, error) {
	var out bytes.Buffer
	if tryLossless && png.Encode(&out, picture) == nil && out.Len() <= maxImageBytes {
		return Image{MediaType: pngType, Data: out.Bytes()}, nil
	}
	for picture = onWhite(picture); ; picture = shrink(picture, longSide(picture)*3/4) {
		out.Reset()
		if err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: 85}); err != nil {
			return Image{}, fmt.Errorf("compress the image: %w", err)
		}
		if out.Len() <= maxImageBytes {
			return Image{MediaType: jpegType, Data: out.Bytes()}, nil
		}
	}
}
