package telegram

import (
	"cmp"
	"slices"
	"strings"

	"parley/channels"
)

type file struct {
	ID        string `json:"file_id"`
	Name      string `json:"file_name"`
	MediaType string `json:"mime_type"`
	Size      int64  `json:"file_size"`
}

type photoSize struct {
	file
	Width  int64 `json:"width"`
	Height int64 `json:"height"`
}

// media is all that can be posted besides words. A poll, its options, paid media and the blocks of a
// rich message hold theirs under the same names.
type media struct {
	Animation *file       `json:"animation"`
	Audio     *file       `json:"audio"`
	Document  *file       `json:"document"`
	LivePhoto *livePhoto  `json:"live_photo"`
	Photo     []photoSize `json:"photo"` // one picture in several sizes
	Video     *file       `json:"video"`
	VideoNote *file       `json:"video_note"`
	Voice     *file       `json:"voice"`
	VoiceNote *file       `json:"voice_note"`

	Checklist       *checklist `json:"checklist"`
	Contact         *contact   `json:"contact"`
	Dice            *dice      `json:"dice"`
	Game            *game      `json:"game"`
	Giveaway        *giveaway  `json:"giveaway"`
	GiveawayWinners *giveaway  `json:"giveaway_winners"`
	Invoice         *invoice   `json:"invoice"`
	Link            *link      `json:"link"`
	Location        *location  `json:"location"`
	PaidMedia       *paidMedia `json:"paid_media"`
	Poll            *poll      `json:"poll"`
	Sticker         *sticker   `json:"sticker"`
	Story           *story     `json:"story"`
	Venue           *venue     `json:"venue"`
}

type livePhoto struct {
	Photo []photoSize `json:"photo"`
}

// attachments has at most one entry: Telegram sends each file of an album as a message of its own.
func (m *media) attachments() []channels.Attachment {
	switch {
	case len(m.Photo) > 0:
		return bestSize(m.Photo).as(channels.Image, "photo.jpg", "image/jpeg")
	case m.LivePhoto != nil && len(m.LivePhoto.Photo) > 0:
		return bestSize(m.LivePhoto.Photo).as(channels.Image, "photo.jpg", "image/jpeg")
	case m.Voice != nil || m.VoiceNote != nil:
		return cmp.Or(m.Voice, m.VoiceNote).as(channels.Audio, "voice.ogg", "audio/ogg")
	case m.Audio != nil:
		return m.Audio.as(channels.Audio, "audio.mp3", "")
	case m.Animation != nil: // it fills in Document too
		return m.Animation.as(channels.Other, "animation.mp4", "")
	case m.Document != nil:
		return m.Document.as(documentKind(m.Document.MediaType), "document", "")
	case m.Video != nil:
		return m.Video.as(channels.Other, "video.mp4", "")
	case m.VideoNote != nil:
		return m.VideoNote.as(channels.Other, "video message.mp4", "")
	}
	return nil
}

// as takes the name and the media type for those that Telegram does not give.
func (f file) as(kind channels.AttachmentKind, name, mediaType string) []channels.Attachment {
	return []channels.Attachment{{
		Name: cmp.Or(f.Name, name), Kind: kind, MediaType: cmp.Or(f.MediaType, mediaType), Size: f.Size, Ref: f.ID,
	}}
}

// bestSize returns the largest size that a bot may download, or the largest of all if there is none.
func bestSize(sizes []photoSize) photoSize {
	usable := slices.DeleteFunc(slices.Clone(sizes), func(s photoSize) bool { return s.Size > largestDownload })
	if len(usable) == 0 {
		usable = sizes
	}
	return slices.MaxFunc(usable, func(a, b photoSize) int {
		return cmp.Or(cmp.Compare(a.Width*a.Height, b.Width*b.Height), cmp.Compare(a.Size, b.Size))
	})
}

// documentKind recognises what was sent "as a file", which is how a screenshot stays sharp.
func documentKind(mediaType string) channels.AttachmentKind {
	switch family, _, _ := strings.Cut(mediaType, "/"); family {
	case "image":
		return channels.Image
	case "audio":
		return channels.Audio
	case "video":
		return channels.Other
	}
	return channels.Document
}
