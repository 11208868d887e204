package main

import (
	"strings"
	"testing"

	"parley/channels/channeltest"
)

func (w *world) writeSkill(folder, name string) {
	w.write(folder+"/skills/"+name+"/SKILL.md", "---\nname: "+name+"\ndescription: About "+name+".\n---\nThe steps of "+name+".")
}

func TestSkillsAreIndexedAndLoadedOnDemand(t *testing.T) {
	w := onTelegram(t)
	w.writeSkill("agent", "jam")
	w.writeSkill("work", "pickle")
	w.startWithTools("")
	w.askInDM(mia, "hello")
	all := []string{"About jam", "About pickle", "code-review", "data-analysis", "chart-visualization", "writing"}
	has(t, w.lastRequest().System, all...)
	lacks(t, w.lastRequest().System, "The steps of")
	has(t, w.askInDM(mia, "/skills"), all...)
	has(t, w.askInDM(mia, `load_skill {"name":"pickle"}`), "The steps of pickle")
}

func TestASkillIsACommand(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		w.writeSkill("agent", "plum-jam")
		w.startWithTools("")
		has(t, w.askInRoom(mia, "/plum-jam two jars"), "re: two jars")
		has(t, string(w.lastRequest().Body), "The steps of plum-jam")
	})
}

func TestAnAgentHasOnlyTheSkillsThatItNames(t *testing.T) {
	w := onTelegram(t)
	w.writeSkill("agent", "jam")
	w.writeSkill("agent", "pickle")
	w.startWithTools("agents: {defaults: {skills: [jam]}}")
	has(t, w.askInDM(mia, `load_skill {"name":"pickle"}`), "Error")
	has(t, w.lastRequest().System, "About jam")
	lacks(t, w.lastRequest().System, "pickle", "code-review")
	w.askInDM(mia, "/pickle now")
	lacks(t, string(w.lastRequest().Body), "The steps of pickle")
}

func TestOnlyAnAdminWritesASkill(t *testing.T) {
	w := onTelegram(t).startWithTools("")
	const write = `write_file {"path":"skills/jam/SKILL.md","content":"---\nname: jam\ndescription: About jam.\n---\nStir."}`
	has(t, w.askInDM(mia, write), "Error")
	lacks(t, w.askInDM(ada, write), "Error")
	w.askInDM(mia, "hello")
	has(t, w.lastRequest().System, "About jam")
}

func (w *world) writeSkillsWithNeeds() {
	for name, declared := range map[string]string{
		"shelled": `{"requires": {"bins": ["sh"], "env": ["JAM_KEY"], "config": ["channels.telegram"]}}`,
		"absent":  `{"requires": {"bins": ["sh", "no-such-program"], "env": ["PLUM_KEY"]}}`,
		"foreign": `{"os": ["win32"]}`,
	} {
		w.write("agent/skills/"+name+"/SKILL.md", "---\nmetadata: {\"openclaw\": "+declared+"}\n---\nThe steps of "+name+".")
	}
	w.writeSkill("agent", "jam")
	w.write("agent/skills/jam/references/sugar.md", "one to one")
}

const withJamKey = "agents: {defaults: {sandbox: {mode: 'off', env: {JAM_KEY: x}}}}"

func TestOnlySkillsThatCanRunAreOffered(t *testing.T) {
	w := onTelegram(t)
	w.writeSkillsWithNeeds()
	w.startWithTools(withJamKey)
	offered := func(to channeltest.Person) string {
		return w.askInDM(to, "/skills") + w.askInDM(to, `load_skill {"name":"other"}`) + w.lastRequest().System
	}
	members := offered(mia)
	equal(t, "the places that offer it", strings.Count(members, "shelled")-strings.Count(members, "steps of shelled"), 3)
	lacks(t, members, "absent", "foreign")
	has(t, w.askInDM(mia, "/absent"), "/help")
	has(t, w.askInDM(mia, "/shelled now"), "re: now")

	lacks(t, offered(gus), "shelled")
	has(t, w.askInDM(gus, "/shelled"), "/help")
	has(t, w.askInDM(gus, `load_skill {"name":"jam","file":"references/sugar.md"}`), "one to one")

	w.askInDM(mia, "/mode ask")
	lacks(t, offered(mia), "shelled")
}

func TestDoctorSaysWhatEachSkillLacks(t *testing.T) {
	w := onTelegram(t)
	w.writeSkillsWithNeeds()
	w.configure(withJamKey)
	output, _ := w.cli("", "doctor", "--json")
	has(t, output, "skill absent of main", "commands do not find no-such-program, and commands are not given PLUM_KEY",
		"the skill needs windows", "offered only in turns that have bash")
	lacks(t, output, "skill jam", "JAM_KEY")
}
