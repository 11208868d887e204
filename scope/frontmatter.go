package scope

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"
)

const (
	maxFrontMatterBytes = 16 << 10
	maxSkillNameRunes   = 64
	maxDescriptionRunes = 1024
)

// The fields that count, as [skillKey] spells them.
const (
	nameField        = "name"
	descriptionField = "description"
	userField        = "user-invocable"
	hiddenField      = "disable-model-invocation"
)

var skillFields = []string{nameField, descriptionField, userField, hiddenField}

var (
	// A licence comment may come first, or the code fence of the chat that the file was pasted from.
	openingFence   = regexp.MustCompile(`\A(?:<!--(?:[^-]|-[^-])*-->\s*)?(?:(\x60{3,})\w*\s*)?-{3,}[\t\p{Zs}]*\n`)
	closingFence   = regexp.MustCompile(`(?m)^(-{3,}|\.\.\.)[\t\p{Zs}]*$`)
	frontMatterKey = regexp.MustCompile(`^["']?([\w-]+)["']?[ \t]*[:：](.*)`)
	remark         = regexp.MustCompile(`(?m)(^|[ \t])#([ \t].*)?$`)
	// A block's indentation is gone once its lines are trimmed.
	statedIndent      = regexp.MustCompile(`^([|>][+-]?)[1-9]`)
	unsafeInSkillName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\p{L}\p{M}\p{N}_-]+`) })
)

// splitFrontMatter cuts a SKILL.md in two. One without front matter is all body.
func splitFrontMatter(text string) (front, body string, err error) {
	opening := openingFence.FindStringSubmatch(text)
	if opening == nil {
		return "", text, nil
	}
	text = strings.TrimSuffix(text[len(opening[0]):], opening[1])
	fence := closingFence.FindStringIndex(text)
	if fence == nil {
		return "", "", fmt.Errorf("the front matter has no closing --- line within %d KiB", maxFrontMatterBytes>>10)
	}
	return text[:fence[0]], strings.TrimSpace(text[fence[1]:]), nil
}

// parseSkill reads the beginning of the SKILL.md in a folder of the given name.
func parseSkill(text, folder string) (Skill, error) {
	front, body, err := splitFrontMatter(text)
	if err != nil {
		return Skill{}, err
	}
	fields := splitFields(front)
	skill := Skill{
		Name:        cmp.Or(skillName(fields.text(nameField)), skillName(folder)),
		Description: oneLine(cmp.Or(fields.text(descriptionField), firstProse(body))),
		front:       front,
	}
	user, userErr := fields.flag(userField, true)
	hidden, hiddenErr := fields.flag(hiddenField, false)
	skill.UserInvocable, skill.ModelInvocable = user, !hidden
	switch {
	case skill.Name == "":
		return Skill{}, errors.New("it needs a name with letters or digits")
	case skill.Description == "":
		return Skill{}, errors.New("it has neither a description nor any text")
	}
	return skill, cmp.Or(userErr, hiddenErr)
}

// frontMatter holds the text after each top-level key. Each is parsed on its own, since much front
// matter is not quite YAML, and a slip in one value should not cost the others.
type frontMatter map[string]string

func splitFields(front string) frontMatter {
	fields, key := frontMatter{}, ""
	for line := range strings.Lines(front) {
		text := strings.TrimSpace(line)
		indented := !strings.HasPrefix(line, text)
		match := frontMatterKey.FindStringSubmatch(text)
		switch {
		case match != nil && (!indented || !fields.nests(key) && slices.Contains(skillFields, skillKey(match[1]))):
			key = skillKey(match[1])
			fields[key] = strings.TrimSpace(match[2])
		case !strings.HasPrefix(line, "#"):
			fields[key] += "\n " + text
		}
	}
	return fields
}

// nests reports whether indented lines belong to a key's value even if they look like fields.
func (f frontMatter) nests(key string) bool {
	return key != "" && (f[key] == "" || strings.ContainsAny(f[key][:1], "\n|>{#"))
}

// text leaves quoted and folded values to YAML. Others stand as typed, with their colons and their "issue #12".
func (f frontMatter) text(key string) string {
	typed := strings.TrimSpace(f[key])
	var field struct{ Value string }
	if strings.IndexAny(typed, `"'|>`) == 0 && yaml.Unmarshal([]byte("value: "+statedIndent.ReplaceAllString(typed, "$1")), &field) == nil {
		return strings.TrimSpace(field.Value)
	}
	if typed == "null" || typed == "~" {
		return ""
	}
	return strings.TrimSpace(remark.ReplaceAllString(typed, ""))
}

// flag does not guess, because a skill that was meant to be withheld must not be offered.
func (f frontMatter) flag(key string, unset bool) (bool, error) {
	value, _, _ := strings.Cut(f.text(key), "#")
	switch value = strings.TrimSpace(value); strings.ToLower(value) {
	case "":
		return unset, nil
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	default:
		return false, fmt.Errorf("%s is %.40q; write true or false", key, value)
	}
}

func skillName(name string) string {
	name = strings.Trim(unsafeInSkillName().ReplaceAllString(name, "-"), "-")
	return fmt.Sprintf("%.*s", maxSkillNameRunes, name)
}

// firstProse returns a body's first line that is no heading, or else its first heading.
func firstProse(body string) string {
	var heading string
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return line
		}
		heading = cmp.Or(heading, strings.TrimLeft(line, "# "))
	}
	return heading
}

func oneLine(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return fmt.Sprintf("%.*s", maxDescriptionRunes, strings.Join(words, " "))
}
