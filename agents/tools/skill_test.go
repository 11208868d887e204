package tools_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"parley/agents/llm"
	"parley/agents/tools"
	"parley/scope"
)

func TestLoadSkill(t *testing.T) {
	w := newWorkspace(t)
	w.write("skills/review/SKILL.md", "review-body")
	w.write("skills/deploy/SKILL.md", "---\ndisable-model-invocation: true\n---\ndeploy-body")
	s, err := scope.New("main", t.TempDir(), scope.Settings{Workspace: w.dir, Skills: []string{"review", "deploy"}})
	must(t, err)
	const refusal = "Error: there is no such skill; you may load review"
	for name, want := range map[string]string{"Review": "review-body", "deploy": refusal, "writing": refusal, "../review": refusal} {
		call := llm.ToolCall{Name: "load_skill", Arguments: `{"name":"` + name + `"}`}
		if got := tools.NewSet(tools.LoadSkill()).InMode(scope.AskMode).Run(t.Context(), tools.Env{Scope: s}, call); got.Text != want {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}

func TestLoadSkillReadsItsOwnFilesAndNoOthers(t *testing.T) {
	w := newWorkspace(t)
	w.write("skills/review/SKILL.md", "review-body")
	w.write("skills/review/references/long.md", strings.Repeat("a line of the list\n", 2000)+"the last line")
	w.write("skills/review/.env", "KEY=secret")
	w.write("skills/deploy/SKILL.md", "---\ndisable-model-invocation: true\n---\nsecret")
	w.write("skills/deploy/steps.md", "the steps")
	w.write("skills/build/SKILL.md", "secret")
	w.write("skills/build/make.sh", "secret")
	w.write("notes.md", "secret")
	must(t, os.Symlink("../../notes.md", filepath.Join(w.dir, "skills/review/out")))
	must(t, os.Symlink(".env", filepath.Join(w.dir, "skills/review/key")))
	s, err := scope.New("main", t.TempDir(), scope.Settings{Workspace: w.dir})
	must(t, err)
	for arguments, want := range map[string]string{
		`"review"`:                               "load_skill with file",
		`"review", "file": "."`:                  "references/",
		`"review", "file": "references/long.md"`: "call again with offset",
		`"review", "file": "references/long.md", "offset": 2001`: "the last line",
		`"review", "file": "nothing.md"`:                         "no such file",
		`"review", "file": "../../notes.md"`:                     "outside the skill's folder",
		`"review", "file": "` + w.dir + `/notes.md"`:             "outside the skill's folder",
		`"review", "file": "out"`:                                "outside the skill's folder",
		`"review", "file": "key"`:                                "hidden files",
		`"deploy", "file": "steps.md"`:                           "the steps",
		`"deploy", "file": "./SKILL.md"`:                         "only a person",
		`"build", "file": "make.sh"`:                             "no such skill",
		`"chart-visualization", "file": "chart.py"`:              "import ",
	} {
		call := llm.ToolCall{Name: "load_skill", Arguments: `{"name": ` + arguments + `}`}
		got := tools.NewSet(tools.LoadSkill()).Run(t.Context(), tools.Env{Scope: s}, call).Text
		if !strings.Contains(got, want) || strings.Contains(strings.ReplaceAll(got, "secrets", ""), "secret") {
			t.Errorf("%s gave %.200q, want %q", arguments, got, want)
		}
	}
}

func TestSearchesNameUploadsByPathsThatWork(t *testing.T) {
	t.Parallel()
	for _, dir := range []string{"", filepath.Join(t.TempDir(), "work")} {
		s, err := scope.New("main", t.TempDir(), scope.Settings{Workspace: dir})
		must(t, err)
		c := scope.Conversation{Session: "s"}
		sent, err := s.SaveUpload(t.Context(), c, "a.txt", strings.NewReader("needle"), 10)
		must(t, err)
		uploads, _ := s.Folders(c)
		w := workspace{t, "/elsewhere/work", tools.Env{Files: s.Files(c)}}
		globbed, grepped := w.call("glob", args{"pattern": uploads + "/*.txt"}), w.call("grep", args{"pattern": "needle", "path": uploads})
		if globbed != sent || grepped != sent+":1: needle" {
			t.Errorf("for %s, glob gave %q and grep %q", sent, globbed, grepped)
		}
	}
}
