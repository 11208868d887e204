package scope_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"parley/scope"
)

// instructions leaves out whatever the machine may have above the tree.
func (tr tree) instructions(s *scope.Scope, budget int) []scope.Instruction {
	tr.t.Helper()
	all, err := s.Instructions(budget)
	must(tr.t, err)
	return slices.DeleteFunc(all, func(i scope.Instruction) bool { return !strings.HasPrefix(i.Path, tr.dir) })
}

// wantTexts compares the instructions' texts, in which "✂" marks a cut one.
func (tr tree) wantTexts(s *scope.Scope, budget int, want ...string) {
	tr.t.Helper()
	var got []string
	for _, instruction := range tr.instructions(s, budget) {
		if instruction.Cut {
			instruction.Text += "✂"
		}
		got = append(got, instruction.Text)
	}
	if !slices.Equal(got, want) {
		tr.t.Errorf("with a budget of %d, got %q, want %q", budget, got, want)
	}
}

func TestLayersComeNearestFirst(t *testing.T) {
	tr := newTree(t)
	tr.write("CLAUDE.md", "top")
	tr.write("project/AGENTS.md", "project")
	tr.write("project/agent/CLAUDE.md", "one")
	tr.write("project/agent/AGENTS.md", "two")
	tr.write("project/agent/.clawconfig.md", "three")
	tr.write("code/work/AGENTS.md", "workspace")
	tr.write("code/work/CLAUDE.md", " \n")
	tr.write("code/work/sub/AGENTS.md", "below the workspace")
	tr.write("code/AGENTS.md", "above the workspace")
	tr.wantTexts(tr.scope("code/work", "project/agent"), math.MaxInt, "one", "two", "three", "workspace", "project", "top")
}

func TestDefaultAgentDirStopsAtStateDir(t *testing.T) {
	tr := newTree(t)
	tr.write("CLAUDE.md", "for some other program")
	tr.write("state/CLAUDE.md", "state")
	tr.write("state/agents/main/CLAUDE.md", "own")
	tr.wantTexts(tr.scope("", ""), 100, "own", "state")
}

func TestAFileLoadsOnce(t *testing.T) {
	tr := newTree(t)
	tr.write("work/AGENTS.md", "rules")
	tr.link("work/CLAUDE.md", "AGENTS.md")
	tr.link("work/.clawconfig.md", tr.path("work/AGENTS.md"))
	tr.wantTexts(tr.scope("work", ""), 100, "rules")
}

func TestEditsApplyAtOnce(t *testing.T) {
	tr := newTree(t)
	s := tr.scope("", "agent")
	tr.wantTexts(s, 100)
	for _, text := range []string{"old", "new"} {
		tr.write("agent/AGENTS.md", text)
		tr.wantTexts(s, 100, text)
	}
}

func TestShortBudgetKeepsTheNearest(t *testing.T) {
	tr := newTree(t)
	tr.write("a/b/CLAUDE.md", "规则\n")
	tr.write("a/CLAUDE.md", "first line\nsecond line\n")
	tr.write("CLAUDE.md", "far")
	s := tr.scope("", "a/b")
	tr.wantTexts(s, 31, "规则", "first line\nsecond line", "far")
	tr.wantTexts(s, 28, "规则", "first line\nsecond line", "✂")
	tr.wantTexts(s, 22, "规则", "first line✂", "✂")
	tr.wantTexts(s, 5, "规✂", "✂", "✂")
	tr.wantTexts(s, -1, "✂", "✂", "✂")
}

func TestWorkspaceLinkCannotReadOutside(t *testing.T) {
	tr := newTree(t)
	tr.write("private.txt", "private")
	tr.write("team.md", "team")
	tr.link("work/CLAUDE.md", "../private.txt")
	tr.link("work/AGENTS.md", tr.path("private.txt"))
	tr.link("agent/CLAUDE.md", "../team.md")
	s := tr.scope("work", "agent")
	tr.wantTexts(s, 100, "team", "✂", "✂")
	if got := tr.instructions(s, 100)[1].Problem; !errors.Is(got, scope.ErrOutside) {
		t.Errorf("the problem is %v", got)
	}
}

func TestOddFilesDoNotStopTheRest(t *testing.T) {
	tr := newTree(t)
	tr.write("a/b/CLAUDE.md/inside", "a folder")
	tr.link("a/b/AGENTS.md", "AGENTS.md")
	tr.link("a/b/.clawconfig.md", "missing")
	tr.write("a/CLAUDE.md", "rules")
	tr.write("CLAUDE.md", strings.Repeat("huge\n", 1000))
	must(t, os.Truncate(tr.path("CLAUDE.md"), 1<<32))
	tr.wantTexts(tr.scope("", "a/b"), 100, "✂", "rules", strings.Repeat("huge\n", 18)+"huge✂")
}

func TestUnreadableFileIsLeftOut(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads any file")
	}
	tr := newTree(t)
	tr.write("agent/CLAUDE.md", "locked")
	tr.write("agent/AGENTS.md", "open")
	must(t, os.Chmod(tr.path("agent/CLAUDE.md"), 0))
	tr.wantTexts(tr.scope("", "agent"), 100, "✂", "open")
}

func TestAnyEditorsFileReadsAsCleanText(t *testing.T) {
	tr := newTree(t)
	s := tr.scope("", "agent")
	for content, want := range map[string]string{
		"\xef\xbb\xbfé\r\nb\r\n":              "é\nb",
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00":   "é\nb",
		"\xfe\xff\x00\xe9\x00\r\x00\n\x00b":   "é\nb",
		strings.Repeat("a\r\n", 49) + "b\r\n": strings.Repeat("a\n", 49) + "b",
	} {
		tr.write("agent/AGENTS.md", content)
		tr.wantTexts(s, 100, want)
		if got, err := s.AgentFile("AGENTS.md"); got.Text != want || err != nil {
			t.Errorf("AgentFile made %q, %v of %q", got.Text, err, content)
		}
	}
}

func TestAFileInAnotherEncodingIsLeftOutWithItsReason(t *testing.T) {
	tr := newTree(t)
	s := tr.scope("", "agent")
	for _, content := range []string{"caf\xe9", "a\x00b\x00"} {
		tr.write("agent/AGENTS.md", content)
		tr.wantTexts(s, 100, "✂")
		if got, err := s.AgentFile("AGENTS.md"); got.Text != "" || err != nil || !strings.Contains(fmt.Sprint(got.Problem), "save the file as UTF-8") {
			t.Errorf("AgentFile made %+v, %v of %q", got, err, content)
		}
		tr.write("agent/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies.\n---\n"+content)
		if got := fmt.Sprint(s.SkillProblems()); !strings.Contains(got, "line 5 is not UTF-8") {
			t.Errorf("the skill's problems are %s", got)
		}
	}
}

func TestAgentFile(t *testing.T) {
	tr := newTree(t)
	tr.write("agent/FOLDER.md/inside", "")
	tr.write("agent/LONG.md", strings.Repeat("x", 1<<20))
	tr.link("agent/LOOP.md", "LOOP.md")
	s := tr.scope("", "agent")
	for name, want := range map[string]int{"MISSING.md": 0, "FOLDER.md": 0, "LOOP.md": 0, "LONG.md": 64 << 10} {
		if got, err := s.AgentFile(name); len(got.Text) != want || err != nil {
			t.Errorf("%s: got %d bytes and %v", name, len(got.Text), err)
		}
	}
	if _, err := s.AgentFile("../other"); err == nil {
		t.Error("a name outside agentDir was accepted")
	}
}
