package slack

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// Slack escapes every angle bracket that a person types, so a bare one opens a mention or a link.
	// Only a markdown block has others.
	entityPattern = regexp.MustCompile(`<([@#!][^<>|]*|[a-zA-Z][\w+.-]*:[^<>|:][^<>|]*)(?:\|([^<>]*))?>`)
	targetEscaper = strings.NewReplacer("&", "&amp;", "<", "%3C", ">", "%3E", "|", "%7C")
	unescaper     = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// entity writes a mention or a link, whose label is mrkdwn.
func entity(target, label string) string {
	return "<" + joined("|", targetEscaper.Replace(target), bracketEscaper.Replace(label)) + ">"
}

// link gives the label alone if there is no address.
func link(address, label string) string {
	if !strings.Contains(address, ":") || strings.ContainsAny(address[:1], "@#!") {
		return label
	}
	return entity(unescaper.Replace(address), label) // Slack has escaped some addresses
}

func labelsIn(text string) map[string]string {
	labels := map[string]string{}
	for _, entity := range entityPattern.FindAllStringSubmatch(text, -1) {
		labels[entity[1]] = entity[2]
	}
	return labels
}

// outsideEntities changes all of a text but its mentions and links.
func outsideEntities(text string, change func(string) string) string {
	var changed strings.Builder
	var done int
	for _, at := range entityPattern.FindAllStringIndex(text, -1) {
		changed.WriteString(change(text[done:at[0]]) + text[at[0]:at[1]])
		done = at[1]
	}
	return changed.String() + change(text[done:])
}

// mentions returns the targets of all that a text calls on: "@U1", "!subteam^S1", "!here" and the like.
func mentions(text string) (targets []string) {
	for _, entity := range entityPattern.FindAllStringSubmatch(text, -1) {
		if target := entity[1]; target[0] == '@' || target[0] == '!' && !strings.HasPrefix(target, "!date^") {
			targets = append(targets, target)
		}
	}
	return targets
}

// trimMention removes a mention of one of the targets that leads the text, and a colon or comma after it.
func trimMention(text string, targets []string) string {
	text = strings.TrimSpace(text)
	entity := entityPattern.FindStringSubmatch(text)
	if entity == nil || !slices.Contains(targets, entity[1]) || !strings.HasPrefix(text, entity[0]) {
		return text
	}
	rest := text[len(entity[0]):]
	if strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, ",") {
		rest = rest[1:]
	}
	return strings.TrimLeftFunc(rest, unicode.IsSpace)
}

// namer says what to call a person ('@'), a channel ('#') or a user group ('!').
type namer func(kind byte, id, label string) string

// byID names people in a command, which must single one out; display names are not unique.
func byID(kind byte, id, label string) string {
	if kind == '@' {
		return id
	}
	return cmp.Or(label, id)
}

// readable spells out entities and undoes escapes.
func readable(text string, name namer) string {
	return unescaper.Replace(entityPattern.ReplaceAllStringFunc(text, func(entity string) string {
		target, label, _ := strings.Cut(entity[1:len(entity)-1], "|")
		switch kind, id := target[0], target[1:]; kind {
		case '@', '#':
			return string(kind) + name(kind, id, label)
		case '!':
			return readableSpecial(id, label, name)
		}
		return readableLink(target, label)
	}))
}

// readableSpecial spells a date, a user group or a broadcast such as @here.
func readableSpecial(id, label string, name namer) string {
	switch kind, rest, _ := strings.Cut(id, "^"); kind {
	case "date":
		seconds, _, _ := strings.Cut(rest, "^")
		return cmp.Or(label, timeOf(seconds).UTC().Format("2006-01-02 15:04 MST"))
	case "subteam":
		label = name('!', rest, label)
	}
	return "@" + strings.TrimPrefix(cmp.Or(label, id), "@")
}

func readableLink(address, label string) string {
	_, bare, _ := strings.Cut(address, ":")
	switch label {
	case "":
		return address
	case address, strings.TrimPrefix(bare, "//"):
		return label // Slack made the link out of what was typed
	}
	return label + " (" + address + ")"
}
