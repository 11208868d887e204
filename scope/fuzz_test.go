package scope

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"parley/scope/internal/names"
)

func FuzzASkillReadsTheSameFromAnyEditor(f *testing.F) {
	f.Add("---\nname: Zoë\ndescription: >\n  a\n  b\nuser-invocable: no\n---\n# Title\ntext 🤖", uint16(500))
	f.Add("---\nmetadata: &a {openclaw: {requires: {bins: [a, '']}, <<: *a}}\n---\ntext", uint16(500))
	f.Add("<!-- c -->\n```md\n---\n  name：'a' # b\n...\n```", uint16(9))
	f.Fuzz(func(t *testing.T, typed string, limit uint16) {
		text, cut, _ := readText(strings.NewReader(typed), int(limit))
		if len(text) > int(limit) || !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			t.Fatalf("it reads as %q", text)
		}
		skill, err := parseSkill(text, "folder")
		if err == nil && (skill.Name == "" || unsafeInSkillName().MatchString(skill.Name) || strings.Contains(skill.Description, "\n")) {
			t.Fatalf("it is offered as %+v", skill)
		}
		declared, _ := readDeclared(skill.front)
		if needs, _ := declared.needs(); slices.Contains(needs.Programs, "") {
			t.Fatalf("it needs %q", needs.Programs)
		}
		if cut || text == "" || strings.Contains(text, "\uFFFD") {
			return
		}
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		saved := []string{"\uFEFF" + windows + " \t\r\n", strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(text, "\n", "\r\r\n")}
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			marked, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(windows)
			saved = append(saved, marked)
		}
		for _, file := range saved {
			if got, _, _ := readText(strings.NewReader(file), maxSkillBytes); got != text {
				t.Fatalf("%q reads as %q, want %q", file, got, text)
			}
		}
	})
}

func FuzzFrontMatterAgreesWithYAML(f *testing.F) {
	f.Add("Use it for: issue #12\nand more", true)
	f.Fuzz(func(t *testing.T, description string, hidden bool) {
		if !utf8.ValidString(description) || oneLine(description) == "" || strings.ContainsAny(description, "\u0085\u2028\u2029") {
			t.Skip()
		}
		front, err := yaml.Marshal(map[string]any{descriptionField: description, hiddenField: hidden})
		var read struct{ Description string }
		if err != nil || yaml.Unmarshal(front, &read) != nil || read.Description != description {
			t.Skip() // the library cannot write every text
		}
		skill, err := parseSkill("---\n"+string(front)+"---\nbody", "folder")
		if err != nil || skill.Description != oneLine(description) || skill.ModelInvocable == hidden {
			t.Fatalf("%q reads as %+v, %v", front, skill, err)
		}
	})
}

func FuzzAnUploadGetsAHarmlessName(f *testing.F) {
	for _, name := range []string{`..\..\AGENTS.md`, "-rf .tar.gz", ".env", "名 (1).PDF"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, given string) {
		safe := safeName(given)
		name := safe.stem + safe.extension
		if !filepath.IsLocal(name) || unsafeInFileName().MatchString(name) || strings.ContainsAny(name[:1], ".-") || names.IsInstruction(name) || len(name) > 200 {
			t.Fatalf("it is saved as %q", name)
		}
	})
}

func FuzzOtherKeysHideNoNeed(f *testing.F) {
	f.Add("metadata: '{\"openclaw\": {\"emoji\": \"\\ud83d\", \"requires\": {\"env\": \"A, B\"}}}'\nos: [macos, all]\nalways: [")
	f.Fuzz(func(t *testing.T, front string) {
		declared, _ := readDeclared(front + "\nprerequisites: {commands: [git]}\n")
		if needs, _ := declared.needs(); !slices.Contains(needs.Programs, "git") || !needs.Commands || slices.Contains(needs.Systems, "") {
			t.Fatalf("it needs %+v", needs)
		}
	})
}
