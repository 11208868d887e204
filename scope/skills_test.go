package scope_test

import (
	"errors"
	"fmt"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"parley/scope"
)

func (tr tree) skill(folder, description string) {
	tr.t.Helper()
	tr.write(folder+"/SKILL.md", "---\ndescription: "+description+"\n---\nbody of "+description+"\n")
}

func (tr tree) scopeWith(skills []string) *scope.Scope {
	tr.t.Helper()
	s, err := scope.New("main", tr.path("state"), scope.Settings{Workspace: tr.path("work"), AgentDir: tr.path("agent"), Skills: skills})
	must(tr.t, err)
	return s
}

func names(s *scope.Scope) string {
	var found []string
	for _, skill := range s.Skills() {
		found = append(found, skill.Name)
	}
	return strings.Join(found, " ")
}

func TestFrontMatterAsPeopleWriteIt(t *testing.T) {
	t.Parallel()
	const plain = "deploy|Ship it|true|true|Body"
	for name, c := range map[string]struct{ text, want string }{
		"plain":          {"---\nname: deploy\ndescription: Ship it\n---\nBody\n", plain},
		"windows":        {"\ufeff---\r\nname: deploy\r\ndescription: Ship it\r\n---\r\nBody\r\n", plain},
		"stray space":    {"\n\n--- \nName : deploy \n\ndescription:Ship it\t\n---  \n\nBody", plain},
		"quoted":         {"---\n\"name\": 'deploy' # ours\ndescription: \"Ship\\nit\"\n---\nBody", plain},
		"folded":         {"---\nname: deploy\ndescription: >-\n  Ship\n  it\n---\nBody", plain},
		"next line":      {"---\nname: deploy # ours\n# a remark\ndescription:\n\tShip\n\tit\n---\nBody", plain},
		"indented":       {"---\n  name: deploy\n   description: Ship it\n---\nBody", plain},
		"nested":         {"---\nname: deploy\ndescription: Ship it\nmetadata:\n  a: [\n  name: other\n---\nBody", plain},
		"pasted":         {"```markdown\n---\nname: deploy\ndescription: Ship it\n---\nBody\n```\n", plain},
		"licence first":  {"<!-- SPDX-License-Identifier: MIT -->\n---\nname: deploy\ndescription: Ship it\n---\nBody", plain},
		"colons":         {"---\ndescription: Use when: C# or issue #12\n---\nBody", "folder|Use when: C# or issue #12|true|true|Body"},
		"partly quoted":  {"---\ndescription: \"Ship\" it\n---\nBody", `folder|"Ship" it|true|true|Body`},
		"field in block": {"---\ndescription: |\n  name: any\n---\nBody", "folder|name: any|true|true|Body"},
		"chinese":        {"---\nname：周报\ndescription：写周报\n---\n正文", "周报|写周报|true|true|正文"},
		"spaced name":    {"---\nname: ../Ship It!\n---\nBody", "Ship-It|Body|true|true|Body"},
		"only a body":    {"# Title\n\nFirst.\n---\nMore", "folder|First.|true|true|# Title\n\nFirst.\n---\nMore"},
		"no body":        {"---\ndescription: Ship it\n---", "folder|Ship it|true|true|Ship it"},
		"flags":          {"---\nuser_invocable: \"No\"\ndisable-model-invocation: True #risky\n---\nBody", "folder|Body|false|false|Body"},
	} {
		t.Run(name, func(t *testing.T) {
			tr := newTree(t)
			tr.write("agent/skills/folder/SKILL.md", c.text)
			s := tr.scopeWith(nil)
			name, _, _ := strings.Cut(c.want, "|")
			skill, _ := scope.FindSkill(s.Skills(), name)
			body, err := s.LoadSkill(name)
			got := fmt.Sprintf("%s|%s|%v|%v|%s", skill.Name, skill.Description, skill.UserInvocable, skill.ModelInvocable, body)
			if got != c.want || err != nil {
				t.Errorf("got %q, %v, with the problems %v", got, err, s.SkillProblems())
			}
		})
	}
}

func TestABrokenSkillIsReportedAndHidesNoOther(t *testing.T) {
	tr := newTree(t)
	tr.skill("agent/skills/good", "fine")
	tr.write("agent/skills/README.md", "not a skill")
	tr.write("agent/skills/open/SKILL.md", "---\nname: open\n")
	tr.write("agent/skills/empty/SKILL.md", "")
	tr.write("agent/skills/huge/SKILL.md", strings.Repeat("x", 200<<10))
	tr.write("agent/skills/unsure/SKILL.md", "---\ndisable-model-invocation: ture\n---\nBody")
	tr.write("agent/skills/twin/SKILL.md", "---\nname: Good\n---\nBody")
	tr.write("agent/skills/bare/notes.md", "")
	tr.link("agent/skills/loop", "loop")
	s := tr.scopeWith([]string{"good", "open", "empty", "huge", "unsure", "typo"})
	if got := names(s); got != "good" {
		t.Errorf("the skills are %s", got)
	}
	problems := errors.Join(s.SkillProblems()...).Error()
	for _, want := range []string{"open/.*closing", "empty/.*neither", "huge/.*128 KiB", "unsure/.*ture", "twin/.*already", "bare/", "loop/", `"typo"`} {
		if !regexp.MustCompile(want).MatchString(problems) {
			t.Errorf("nothing matches %s in\n%s", want, problems)
		}
	}
}

func TestPrecedenceAndEditsApplyAtOnce(t *testing.T) {
	tr := newTree(t)
	skillRoots := []string{"agent/skills", "work/skills", "work/.agents/skills"}
	s := tr.scopeWith([]string{"Code_Review"})
	for _, root := range slices.Backward(skillRoots) {
		tr.skill(root+"/code_review", root)
		if text, err := s.LoadSkill("CODE-REVIEW"); text != "body of "+root || err != nil || len(s.Skills()) != 1 {
			t.Errorf("got %q, %v, among %s", text, err, names(s))
		}
	}
}

func TestSkillFilter(t *testing.T) {
	tr := newTree(t)
	for want, filter := range map[string][]string{"chart-visualization code-review data-analysis writing": nil, "": {}, "writing": {"writing"}} {
		if got := names(tr.scopeWith(filter)); got != want {
			t.Errorf("%#v gives %s", filter, got)
		}
	}
	if _, err := tr.scopeWith([]string{"writing"}).LoadSkill("code-review"); !errors.Is(err, scope.ErrNoSkill) {
		t.Errorf("got %v", err)
	}
}

func TestALinkInTheWorkspaceBringsNoSkillFromOutside(t *testing.T) {
	tr := newTree(t)
	tr.skill("outside/a", "secret")
	tr.skill("work/docs/inside", "fine")
	tr.link("work/skills/inside", "../docs/inside")
	tr.link("work/skills/folder", "../../outside/a")
	tr.link("work/skills/file/SKILL.md", tr.path("outside/a/SKILL.md"))
	tr.link("outside/back/SKILL.md", tr.path("work/docs/inside/SKILL.md"))
	tr.link("work/skills/back", "../../outside/back")
	tr.link("work/.agents/skills", "../../outside")
	tr.link("agent/skills/team", "../../work/team")
	tr.link("work/team/SKILL.md", "../../outside/a/SKILL.md")
	tr.link("agent/skills/whole", "..")
	tr.skill("agent", "all of agentDir")
	tr.link("agent/skills/operators", "../../outside/a")
	if got := names(tr.scopeWith([]string{"a", "inside", "folder", "file", "back", "team", "whole", "operators"})); got != "inside operators" {
		t.Errorf("the skills are %s", got)
	}
}

func TestOnlyASkillsOwnFilesAreLent(t *testing.T) {
	tr := newTree(t)
	tr.write("agent/skills/mine/SKILL.md", "Use it.")
	tr.write("agent/skills/mine/notes/a.md", "lent")
	tr.link("agent/skills/mine/soul", "../../SOUL.md")
	tr.write("agent/SOUL.md", "private")
	tr.skill("agent/skills/mine2", "filtered out")
	s, c := tr.scopeWith([]string{"mine"}), scope.Conversation{Session: "s", Rank: scope.Admin}
	text, err := s.LoadSkill("mine")
	must(t, err)
	_, dir, _ := strings.Cut(text, "files are in ")
	files := s.Files(c)
	wantContent(t, files, dir+"/notes/a.md", "lent")
	for _, name := range []string{"/soul", "/..", "/../../SOUL.md", "2/SKILL.md"} {
		wantOutside(t, files, dir+name)
	}
	for _, err := range []error{files.Write(t.Context(), dir+"/new", nil), files.Remove(t.Context(), dir+"/SKILL.md")} {
		if !errors.Is(err, scope.ErrReadOnly) {
			t.Errorf("a change gave %v", err)
		}
	}
	reach, err := s.Reach(c)
	must(t, err)
	lent := slices.DeleteFunc(reach.ReadOnly, func(path string) bool { return !scope.Contains(tr.path("agent"), path) })
	if !slices.Equal(lent, []string{dir}) {
		t.Errorf("commands see %v of agentDir", lent)
	}
}

func TestWritingASkillInstructs(t *testing.T) {
	tr := newTree(t)
	tr.skill("work/nested/skills/a", "another agent's")
	tr.link("work/skills/linked", "../docs/linked")
	tr.link("agent/skills/team", "../../work/team")
	tr.link("work/alias", "skills")
	files := tr.scopeWith([]string{}).Files(scope.Conversation{})
	for want, names := range map[bool][]string{
		true: {
			"skills", "Skills/a/run.sh", ".agents", ".agents/skills/a/x", "alias/b/x", "docs/linked/run.sh", "team/run.sh",
			"nested/skills/a/run.sh", "nested/skills/b/skill.md",
		},
		false: {"src/skills/tree.go", "skills.md", "docs/other.md", ".agents/notes.md", "teams/a"},
	} {
		for _, name := range names {
			if got, err := files.Instructs(t.Context(), name); got != want || err != nil {
				t.Errorf("%s: got %v, %v", name, got, err)
			}
		}
	}
}

func TestBundledSkills(t *testing.T) {
	s := newTree(t).scopeWith(nil)
	for _, skill := range s.Skills() {
		text, err := s.LoadSkill(skill.Name)
		if err != nil || len(skill.Description) >= 100 || !strings.HasPrefix(text, "# ") || strings.Contains(text, "{baseDir}") {
			t.Errorf("%+v gives %.40q, %v", skill, text, err)
		}
	}
}

func TestTheChartRecipeNeedsOnlyPython(t *testing.T) {
	tr := newTree(t)
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	tr.write("state/bundled-skills/chart-visualization/chart.py", "left by another version")
	text, err := tr.scopeWith(nil).LoadSkill("chart-visualization")
	must(t, err)
	recipe := regexp.MustCompile("(?s)```sh\n(python3 \".*?)```").FindStringSubmatch(text)[1]
	command := exec.CommandContext(t.Context(), "sh", "-c", recipe)
	command.Dir = tr.dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	file, err := os.Open(filepath.Join(tr.dir, "orders-may.png"))
	must(t, err)
	_, err = png.Decode(file)
	must(t, errors.Join(err, file.Close()))
}
