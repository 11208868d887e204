package discord

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"parley/channels"
)

const (
	// Discord nests components three deep.
	deepestComponent = 8
	uploadsPrefix    = "https://cdn.discordapp.com/attachments/"
	unknownKind      = "a message of a kind that cannot be shown"
)

// The library does not know these components.
const (
	sectionComponent discordgo.ComponentType = iota + 9
	textComponent
	thumbnailComponent
	galleryComponent
	fileComponent
	separatorComponent
	containerComponent discordgo.ComponentType = 17
)

// body is what a message shows.
type body struct {
	Content     string       `json:"content"`
	Mentions    []user       `json:"mentions"`
	Attachments []attachment `json:"attachments"`
	Embeds      []embed      `json:"embeds"`
	Components  []component  `json:"components"`
	Stickers    []named      `json:"sticker_items"`
	Poll        *poll        `json:"poll"`
	Activity    *struct{}    `json:"activity"`
	Application named        `json:"application"`
	Theme       *struct{}    `json:"shared_client_theme"`
	// Channels comes with an announcement from another guild, and names the channels that it mentions.
	Channels []channel `json:"mention_channels"`
}

type named struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

type attachment struct {
	ID       string `json:"id"`
	Filename string `json:"filename"`
	// Title is the name as it was given, without its extension, if Discord has changed it.
	Title       string `json:"title"`
	Description string `json:"description"`
	ContentType string `json:"content_type"`
	Size        int64  `json:"size"`
	URL         string `json:"url"`
}

type embed struct {
	Type        discordgo.EmbedType `json:"type"`
	Title       string              `json:"title"`
	Description string              `json:"description"`
	URL         string              `json:"url"`
	Timestamp   string              `json:"timestamp"`
	Author      named               `json:"author"`
	Provider    named               `json:"provider"`
	Fields      []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"fields"`
	Footer struct {
		Text string `json:"text"`
	} `json:"footer"`
	Image      media       `json:"image"`
	Thumbnail  media       `json:"thumbnail"`
	Video      media       `json:"video"`
	Components []component `json:"components"`
}

// media is a picture or file in an embed or a component.
type media struct {
	URL          string `json:"url"`
	Description  string `json:"description"`
	ContentType  string `json:"content_type"`
	AttachmentID string `json:"attachment_id"`
}

// component has the fields of every kind of component, and of a gallery's item and a menu's option.
type component struct {
	Type        discordgo.ComponentType `json:"type"`
	Content     string                  `json:"content"`
	Label       string                  `json:"label"`
	Description string                  `json:"description"`
	Placeholder string                  `json:"placeholder"`
	Value       string                  `json:"value"`
	URL         string                  `json:"url"`
	Emoji       named                   `json:"emoji"`
	Media       media                   `json:"media"`
	File        media                   `json:"file"`
	Name        string                  `json:"name"`
	Size        int64                   `json:"size"`
	Components  []component             `json:"components"`
	Accessory   *component              `json:"accessory"`
	Items       []component             `json:"items"`
	Options     []component             `json:"options"`
}

type poll struct {
	Question pollText `json:"question"`
	Answers  []struct {
		ID   int      `json:"answer_id"`
		Text pollText `json:"poll_media"`
	} `json:"answers"`
	Multiple bool `json:"allow_multiselect"`
	Results  struct {
		Closed bool `json:"is_finalized"`
		Counts []struct {
			ID    int `json:"id"`
			Votes int `json:"count"`
		} `json:"answer_counts"`
	} `json:"results"`
}

type pollText struct {
	Text  string `json:"text"`
	Emoji named  `json:"emoji"`
}

// transcript is a body written out, with Discord's tags still in it.
type transcript struct {
	lines    []string
	files    []attachment
	previews []channels.Forward
}

// transcribe writes a body out. Only an app can post an embed, so a person's are all link previews.
func transcribe(shown body, byApp bool) transcript {
	t := transcript{files: slices.Clone(shown.Attachments)}
	t.add(withoutWatermark(shown.Content))
	for _, each := range shown.Embeds {
		// Some sites' previews are rich too.
		linked := each.URL != "" && strings.Contains(shown.Content, each.URL)
		if byApp && !linked && cmp.Or(each.Type, discordgo.EmbedTypeRich) == discordgo.EmbedTypeRich {
			t.addCard(each)
		} else {
			t.addPreview(each)
		}
	}
	t.addComponents(shown.Components, 0)
	if shown.Poll != nil {
		t.add(shown.Poll.String())
	}
	for _, sticker := range shown.Stickers {
		t.add(note("sticker", sticker.Name))
	}
	if shown.Activity != nil {
		t.add(note("invitation to an activity", shown.Application.Name))
	}
	if shown.Theme != nil {
		t.add(note("colour theme", ""))
	}
	for _, file := range t.files {
		if file.Description != "" {
			t.add(note("description of "+file.name(), file.Description))
		}
	}
	return t
}

func (t *transcript) text() string { return strings.Join(t.lines, "\n") }

func (t *transcript) isEmpty() bool { return len(t.lines)+len(t.files)+len(t.previews) == 0 }

func (t *transcript) add(lines ...string) {
	for _, line := range lines {
		if strings.Trim(line, " \n\u200b") != "" { // apps lay embeds out with zero-width spaces
			t.lines = append(t.lines, line)
		}
	}
}

func (t *transcript) addCard(card embed) {
	t.add(link(card.Provider.Name, card.Provider.URL), link(card.Author.Name, card.Author.URL))
	if card.Title != "" {
		t.add("# " + link(card.Title, card.URL))
	}
	t.addEmbedText(card)
	t.addMedia("picture", card.Image.file())
	t.addMedia("thumbnail", card.Thumbnail.file())
	t.addMedia("video", card.Video.file())
	t.add(joined(" · ", card.Footer.Text, card.Timestamp))
}

func (t *transcript) addEmbedText(shown embed) {
	t.add(shown.Description)
	for _, field := range shown.Fields {
		t.add(joined(": ", field.Name, field.Value))
	}
	t.addComponents(shown.Components, 0)
}

// addPreview leaves out one that only shows the picture or video behind a link.
func (t *transcript) addPreview(preview embed) {
	var page transcript
	page.add(preview.Title)
	page.addEmbedText(preview)
	known := []discordgo.EmbedType{
		"", discordgo.EmbedTypeRich, discordgo.EmbedTypeImage, discordgo.EmbedTypeVideo,
		discordgo.EmbedTypeGifv, discordgo.EmbedTypeArticle, discordgo.EmbedTypeLink,
	}
	switch {
	case len(page.lines) > 0:
		page.add(preview.Footer.Text)
		site := preview.Provider.Name
		if address, err := url.Parse(preview.URL); err == nil {
			site = cmp.Or(address.Hostname(), site) // a page can call itself anything
		}
		t.previews = append(t.previews, channels.Forward{Origin: joined(", ", preview.Author.Name, site), Text: page.text()})
	case !slices.Contains(known, preview.Type):
		t.add(note(unknownKind, fmt.Sprintf("%q", preview.Type)))
	}
}

func (t *transcript) addComponents(components []component, depth int) {
	if depth > deepestComponent {
		return
	}
	for _, each := range components {
		t.addComponent(each)
		t.addComponents(each.Components, depth+1)
		if each.Accessory != nil {
			t.addComponents([]component{*each.Accessory}, depth+1)
		}
	}
}

func (t *transcript) addComponent(part component) {
	switch part.Type {
	case discordgo.ActionsRowComponent, sectionComponent, containerComponent, separatorComponent:
	case textComponent:
		t.add(part.Content)
	case discordgo.ButtonComponent:
		t.add(note("button", joined(" ", part.Emoji.Name, part.Label, part.URL)))
	case discordgo.SelectMenuComponent, discordgo.UserSelectMenuComponent, discordgo.RoleSelectMenuComponent,
		discordgo.MentionableSelectMenuComponent, discordgo.ChannelSelectMenuComponent:
		var options []string
		for _, option := range part.Options {
			options = append(options, joined(": ", option.Label, option.Description))
		}
		t.add(note("menu", joined(" — ", part.Placeholder, joined("; ", options...))))
	case discordgo.TextInputComponent:
		t.add(note("text field", joined(": ", part.Label, part.Value)))
	case thumbnailComponent, galleryComponent:
		for _, item := range append([]component{part}, part.Items...) {
			item.Media.Description = item.Description
			t.addMedia("picture", item.Media.file())
		}
	case fileComponent:
		file := part.File.file()
		file.Filename, file.Size = cmp.Or(part.Name, file.Filename), part.Size
		t.addMedia("file", file)
	default:
		t.add(note("a part of a kind that cannot be shown", fmt.Sprint("component ", int(part.Type))), part.Label, part.Content)
	}
}

// addMedia takes an upload as a file, since Discord may not list it among the attachments. Anything
// else is only named: its link may lead anywhere.
func (t *transcript) addMedia(kind string, file attachment) {
	switch {
	case file.URL == "":
	case file.ID == "":
		t.add(note(kind, joined(" ", file.Description, file.URL)))
	case !slices.ContainsFunc(t.files, func(listed attachment) bool { return listed.ID == file.ID }):
		t.files = append(t.files, file)
	}
}

// file has an id if it was uploaded to Discord. An embed tells that only by the link.
func (m media) file() attachment {
	file := attachment{ID: m.AttachmentID, Description: m.Description, ContentType: m.ContentType, URL: m.URL}
	if address, err := url.Parse(m.URL); err == nil {
		file.Filename = path.Base(address.Path)
		if id := path.Base(path.Dir(address.Path)); strings.HasPrefix(m.URL, uploadsPrefix) && idNumber(id) != 0 {
			file.ID = cmp.Or(file.ID, id)
		}
	}
	return file
}

func (p poll) String() string {
	var answers []string
	for _, answer := range p.Answers {
		text := joined(" ", answer.Text.Emoji.Name, answer.Text.Text)
		for _, count := range p.Results.Counts {
			if count.ID == answer.ID {
				text += fmt.Sprintf(" (votes: %d)", count.Votes)
			}
		}
		answers = append(answers, text)
	}
	kind := "poll"
	if p.Multiple {
		kind += ", multiple choice"
	}
	if p.Results.Closed {
		kind += ", closed"
	}
	return note(kind, joined(" — ", p.Question.Text, joined("; ", answers...)))
}

// note describes what is not text.
func note(kind, detail string) string { return "[" + joined(": ", kind, detail) + "]" }

func link(text, address string) string {
	if text == "" || address == "" {
		return text
	}
	return "[" + text + "](" + address + ")"
}

// joined leaves out the parts that show nothing.
func joined(separator string, parts ...string) string {
	var shown transcript
	shown.add(parts...)
	return strings.Join(shown.lines, separator)
}
