package scope_test

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"parley/scope"
)

// shelf is a runner whose commands find the programs and variables that it names.
type shelf struct {
	scope.Runner
	has     []string
	lookups int
}

func (s *shelf) HasProgram(name, _ string) bool { return s.HasVariable(name) }

func (s *shelf) HasVariable(name string) bool {
	s.lookups++
	return slices.Contains(s.has, name)
}

func (tr tree) scopeOn(runner *shelf) *scope.Scope {
	return tr.scopeWith([]string{"it"}).On(scope.Machine{Runner: func() scope.Runner { return runner }, Platforms: []string{"slack"}})
}

func TestNeedsAsSkillsDeclareThem(t *testing.T) {
	tr := newTree(t)
	const jq, nothing = "{[jq] [] [] [] [] true}", "{[] [] [] [] [] false}"
	for front, want := range map[string]string{
		`metadata: {"clawdbot":{"emoji":"\ud83d\ude00","requires":{"bins":["jq"]}}}`:                    jq,
		"metadata:\n  {\n    \"openclaw\":\n      { \"requires\": { \"bins\": [\"jq\"] }, },\n  }":      jq,
		"metadata: {\n\t\"moltbot\": {\"requires\": {\"bins\": [\"jq\"]}}\n}\nlicense: MIT":             jq,
		"description: Use when: asked\nmetadata:\n  clawdis:\n    requires:\n      bins:\n      - jq":   jq,
		`metadata: '{"openclaw": {"requires": {"bins": ["jq"]}}}'`:                                      jq,
		"metadata:\n  openclaw: |\n    {\"requires\": {\"bins\": \"jq\"}}":                              jq,
		"requires: [another-skill]\nmetadata: {requires: {bins: jq}, openclaw: {requires: {bins: jq}}}": jq,

		"platforms: [macOS, linux]\nprerequisites:\n  commands: [jq]\n  env_vars: [KEY]":            "{[jq] [] [KEY] [] [darwin linux] true}",
		"metadata: {openclaw: {os: win32, requires: {anyBins: 'a, b', config: [browser.enabled]}}}": "{[] [a b] [] [browser.enabled] [windows] true}",

		"platforms: [cursor]\nos: any":                                         nothing,
		"metadata: {openclaw: {requires: {bins: []}, install: [{bins: [a]}]}}": nothing,
		"description: |\n  requires: {bins: [a]}\nmetadata: words":             nothing,
	} {
		tr.write("agent/skills/it/SKILL.md", "---\n"+front+"\n---\nBody")
		s := tr.scopeOn(&shelf{})
		if fit := s.Fit(s.Skills()[0]); fmt.Sprint(fit.Needs) != want || fit.Unread != nil {
			t.Errorf("%s\nneeds %v, %v", front, fit.Needs, fit.Unread)
		}
	}
}

func TestWhichTurnsCanUseASkill(t *testing.T) {
	tr := newTree(t)
	const none, withCommands, all = 0, 1, 2
	for _, c := range []struct {
		declared, file string
		want           int
	}{
		{"{os: [" + runtime.GOOS + "], requires: {config: [channels.slack.botToken]}}", "notes.md", all},
		{"{requires: {bins: [jq], anyBins: [absent, jq], env: [KEY]}}", "", withCommands},
		{"{requires: {bins: [jq, absent]}}", "", none},
		{"{requires: {anyBins: [absent]}}", "", none},
		{"{requires: {env: [ABSENT]}}", "", none},
		{"{requires: {config: [channels.slacker]}}", "", none},
		{"{always: true, requires: {bins: [absent]}}", "", withCommands},
		{"{always: true, os: [win32]}", "", none},
		{"{}", "scripts/run", withCommands},
		{"{}", "core/fill.py", withCommands},
		{"{}", "examples/app.js", all},
		{"{always: true}", "sample.py", all},
		{"{requires: {bins: [absent", "", all},
	} {
		must(t, os.RemoveAll(tr.path("agent")))
		tr.write("agent/skills/it/SKILL.md", "---\nmetadata: {openclaw: "+c.declared+"}\n---\nBody")
		if c.file != "" {
			tr.write("agent/skills/it/"+c.file, "")
		}
		s := tr.scopeOn(&shelf{has: []string{"jq", "KEY"}})
		if got := len(s.UsableSkills(true)) + len(s.UsableSkills(false)); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestLookUpsAreKeptForAMinuteOrUntilAnEdit(t *testing.T) {
	tr, runner := newTree(t), &shelf{}
	synctest.Test(t, func(t *testing.T) {
		tr.write("agent/skills/it/SKILL.md", "---\nrequires: {bins: [jq]}\n---\nBody")
		s := tr.scopeOn(runner)
		want := func(usable, lookups int) {
			t.Helper()
			if got := len(s.UsableSkills(true)); got != usable || runner.lookups != lookups {
				t.Errorf("%d usable after %d look-ups", got, runner.lookups)
			}
		}
		want(0, 1)
		runner.has = []string{"jq"}
		want(0, 1)
		time.Sleep(time.Minute) // of the bubble's clock
		want(1, 2)
		tr.write("agent/skills/it/SKILL.md", "---\nrequires: {bins: [yq]}\n---\nBody")
		want(0, 3)
	})
}
