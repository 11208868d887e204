package markup

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

type platform struct {
	name   string
	limit  int
	render func(markdown, prefix string, limit int) []Message
	// accept refuses what the platform would refuse or misread.
	accept func(message Message, limit int) error
}

var platforms = []platform{
	{"telegram", 4096, Telegram, acceptTelegram},
	{"discord", 2000, Discord, acceptFenced},
	{"slack", 4000, Slack, acceptSlack},
	{"verbatim", 1000, Verbatim, acceptLength},
}

// checked renders a reply, and checks what must hold for every message.
func (p platform) checked(t *testing.T, markdown, prefix string, limit int) []Message {
	t.Helper()
	messages := p.render(markdown, prefix, limit)
	if (len(messages) == 0) != isBlank(clean(markdown)) {
		t.Fatalf("%s: %d messages for %.300q", p.name, len(messages), markdown)
	}
	for _, m := range messages {
		if err := errors.Join(acceptText(m.Text), acceptText(m.Plain), p.accept(m, limit)); err != nil {
			t.Fatalf("%s, limit %d: %v\nmessage %.300q\nfrom %.300q", p.name, limit, err, m.Text, markdown)
		}
	}
	return messages
}

func texts(messages []Message) []string {
	var all []string
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func allPlain(messages []Message) string {
	var all strings.Builder
	for _, m := range messages {
		all.WriteString(m.Plain)
	}
	return all.String()
}

func acceptText(text string) error {
	control := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
	if isBlank(text) || !utf8.ValidString(text) || strings.ContainsFunc(text, control) {
		return errors.New("blank, invalid or with control characters")
	}
	return nil
}

func acceptLength(m Message, limit int) error {
	for _, text := range []string{m.Text, m.Plain} {
		if length := len(utf16.Encode([]rune(text))); length > limit {
			return fmt.Errorf("%d units long", length)
		}
	}
	return nil
}

func acceptFenced(m Message, limit int) error {
	inCode := false
	for line := range strings.Lines(m.Text) {
		if strings.HasPrefix(line, fence) {
			inCode, line = !inCode, line[len(fence):]
		}
		if strings.Contains(line, fence) {
			return errors.New("a fence inside a line")
		}
	}
	if inCode {
		return errors.New("an open fence")
	}
	return acceptLength(m, limit)
}

var slackSyntax = regexp.MustCompile(`(?m)^> |<(?i:https?)://[^\s<>|]+(?:\|[^<>\n]+)?>|&(?:amp|lt|gt);`)

func acceptSlack(m Message, limit int) error {
	if strings.ContainsAny(slackSyntax.ReplaceAllString(m.Text, ""), "&<>") {
		return errors.New("a reserved character outside a link, a quote or an escape")
	}
	m.Plain = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(m.Plain)
	if size := max(len(m.Text), len(m.Plain)); size > limit {
		return fmt.Errorf("%d bytes long", size)
	}
	return acceptFenced(m, limit)
}

// telegramNesting is the order in which tags may nest, each at most once.
var (
	telegramNesting = regexp.MustCompile(`^(?:pre (?:code )?|(?:blockquote )?(?:code |(?:[bis] ){0,3}(?:a )?))$`)
	telegramAttr    = regexp.MustCompile(`^(?:a href (?i:https?)://|code class language-)`)
)

func acceptTelegram(m Message, limit int) error {
	visible, entities, err := readTelegram(m.Text)
	if err == nil && (entities > 100 || len(m.Text) > 32768) {
		err = fmt.Errorf("%d entities in %d bytes", entities, len(m.Text))
	}
	return errors.Join(err, acceptText(visible), acceptLength(Message{visible, m.Plain}, limit))
}

func readTelegram(html string) (visible string, entities int, err error) {
	var text strings.Builder
	var open []string
	for decoder := xml.NewDecoder(strings.NewReader(html)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return text.String(), entities, nil
		} else if err != nil {
			return "", 0, err
		}
		switch token := token.(type) {
		case xml.CharData:
			text.Write(token)
		case xml.EndElement:
			open = open[:len(open)-1]
		case xml.StartElement:
			if !slices.Contains(open, "pre") {
				entities++
			}
			open = append(open, token.Name.Local)
			if !telegramNesting.MatchString(strings.Join(open, " ")+" ") || !allowedAttributes(token) {
				return "", 0, fmt.Errorf("tags %v with %v", open, token.Attr)
			}
		}
	}
}

func allowedAttributes(tag xml.StartElement) bool {
	return !slices.ContainsFunc(tag.Attr, func(a xml.Attr) bool {
		return !telegramAttr.MatchString(tag.Name.Local + " " + a.Name.Local + " " + a.Value)
	})
}
