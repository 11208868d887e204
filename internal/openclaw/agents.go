package openclaw

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/tools"
	"parley/heartbeat"
)

// agent is an entry in both configs, with the folder that its files are copied from.
type agent struct {
	id, workspace string
	from          *node
	to            section
}

func (t *translation) translateAgents() {
	shared, entries := t.from.at("agents.defaults"), t.from.at("agents.entries")
	var ids []string
	list := t.from.at("agents.list").list()
	for _, entry := range list {
		ids = append(ids, cmp.Or(entry.at("id").take(), "main"))
	}
	// Keys have lost their order, and the first agent is the default unless one is marked.
	names := entries.keys()
	if at := slices.Index(names, "main"); at > 0 {
		names = slices.Concat(names[at:at+1], names[:at], names[at+1:])
	}
	for _, id := range names {
		ids, list = append(ids, id), append(list, entries.fields[id])
	}
	if len(list) == 0 {
		ids, list = []string{"main"}, []*node{nil}
	}
	defaults := newSection()
	t.settings(shared, defaults)
	t.tools(t.from.at("tools"), defaults)
	t.prefixes(defaults)
	defaults.carry(t.from, "messages.groupChat.historyLimit>groupChat.historyLimit", "messages.groupChat.mentionPatterns>groupChat.mentionPatterns")
	t.to.merge("agents.defaults", defaults)

	first := max(slices.IndexFunc(list, func(entry *node) bool { return entry.at("default").take() == "true" }), 0)
	ownBeats := slices.ContainsFunc(list, func(entry *node) bool { return entry.at("heartbeat") != nil })
	for i, from := range list {
		to := t.to.add("agents.list")
		to.set("id", ids[i])
		to.carry(from, "default", "name")
		t.settings(from, to)
		// There, an inherited heartbeat runs for the default agent alone, or for those with a block of their own.
		if runs := from.at("heartbeat") != nil || !ownBeats && i == first; !runs && shared.at("heartbeat") != nil {
			to.set("heartbeat.every", "0")
		} else if runs && from.at("heartbeat") != nil && shared.at("heartbeat") == nil {
			to.set("heartbeat.every", "30m")
		}
		t.workspace(ids[i], i == first, from, to)
	}
	for _, agent := range t.agents {
		t.knowledge(agent)
	}
	if shared.at("heartbeat") != nil {
		defaults.set("heartbeat.every", "30m")
	}
}

// workspace goes on using a folder only if it holds no private memory, which every member's tools could read.
func (t *translation) workspace(id string, isDefault bool, from *node, to section) {
	setting, folder := from.at("workspace"), "workspace-"+id
	if isDefault {
		setting, folder = cmp.Or(setting, t.from.at("agents.defaults.workspace")), "workspace"
	}
	folder = t.folders.resolve(cmp.Or(setting.take(), folder))
	t.agents = append(t.agents, agent{id, folder, from, to})
	if isOpenClaws(folder) {
		setting.leave("The agent no longer works in this folder, because other people's file tools could read the private memory there. Its persona and skills are copied. To give it a project's folder, set workspace.")
	} else if setting != nil {
		to.set("workspace", folder)
	}
}

func (t *translation) settings(from *node, to section) {
	t.modelChoice(from.at("model"), to)
	to.choose("thinkingDefault", from.at("thinkingDefault"), llm.ThinkingOff.Choices())
	to.carry(from, "contextTokens>contextWindow", "skills", "identity.name", "groupChat.mentionPatterns", "groupChat.historyLimit",
		"subagents.allowAgents", "subagents.maxConcurrent", "subagents.maxSpawnDepth")
	if avatar := from.at("identity.avatar"); avatar != nil && strings.HasPrefix(avatar.text, "http") {
		to.set("identity.avatarUrl", avatar.take())
	}
	switch from.at("humanDelay.mode").take() {
	case "natural":
		to.set("identity.humanDelay", "true")
	case "custom":
		to.carry(from, "humanDelay.minMs>identity.humanDelay.minMs", "humanDelay.maxMs>identity.humanDelay.maxMs")
	}
	from.at("sandbox").leave("These settings are not carried over. Parley uses a sandbox of its own, without Docker, so commands find the programs of this machine and not those of an image.")
	t.tools(from.at("tools"), to)

	beat := from.at("heartbeat")
	to.carry(from, "heartbeat.every", "heartbeat.prompt", "heartbeat.accountId", "heartbeat.activeHours.start", "heartbeat.activeHours.end")
	to.set("heartbeat.model", t.model(beat.at("model")))
	if zone := beat.at("activeHours.timezone").take(); zone != "user" && zone != "local" {
		to.set("heartbeat.activeHours.timezone", zone)
	}
	to.choose("heartbeat.target", beat.at("target"), heartbeat.Targets(sharedPlatforms))
	to.set("heartbeat.to", chatID(beat.at("to").take()))
}

var toolNames = map[string]string{
	"read": "group:read", "write": "write_file", "edit": "edit_file", "apply_patch": "edit_file",
	"exec": "bash", "bash": "bash", "process": "bash", "code_execution": "bash",
	"web_fetch": "web_fetch", "web_search": "web_search", "memory_search": "memory_search", "memory_get": "memory_search",
	"cron": "schedule", "sessions_spawn": "spawn_agent", "group:sessions": "spawn_agent", "group:automation": "schedule",
	"group:fs": "group:fs", "group:runtime": "group:runtime", "group:web": "group:web", "group:memory": "group:memory", "*": "*",
	"bundle-mcp": "group:mcp",
}

// A narrow profile must stay narrow, though the tools are not the same.
var profiles = map[string][]string{"minimal": {}, "messaging": {"send_file"}}

// ourTools returns the tools of a list that Parley has.
func ourTools(list *node) (ours []string) {
	for _, entry := range list.list() {
		pattern := strings.ToLower(entry.text)
		if name, known := toolNames[pattern]; known {
			entry.take()
			ours = append(ours, name)
			continue
		}
		if strings.Contains(pattern, tools.Separator) { // an MCP server's tools have the same names here
			ours = append(ours, entry.take())
			continue
		}
		for _, theirs := range slices.Sorted(maps.Keys(toolNames)) {
			if matches, _ := path.Match(pattern, theirs); matches && !strings.HasPrefix(theirs, "group:") { // a bad pattern is listed
				entry.take()
				ours = append(ours, toolNames[theirs])
			}
		}
	}
	return ours
}

var groupMembers = map[string][]string{
	"group:fs": {"group:read", "write_file", "edit_file"}, "group:runtime": {"bash"},
	"group:web": {"web_fetch", "web_search"}, "group:memory": {"memory_search"},
}

// commonTools returns the tools that both lists allow.
func commonTools(one, other []string) (common []string) {
	for _, pair := range [][2][]string{{one, other}, {other, one}} {
		for _, name := range pair[0] {
			covers := func(wider string) bool {
				return wider == "*" || wider == name || slices.Contains(groupMembers[wider], name) ||
					wider == "group:mcp" && strings.Contains(name, tools.Separator)
			}
			if slices.ContainsFunc(pair[1], covers) && !slices.Contains(common, name) {
				common = append(common, name)
			}
		}
	}
	return common
}

func deniedBy(from *node) []string {
	denied := ourTools(from.at("deny"))
	if security := from.at("exec.security"); security != nil && security.text == "deny" {
		security.take()
		denied = append(denied, "bash")
	}
	return denied
}

func (t *translation) tools(from *node, to section) {
	allowed, narrow := profiles[from.at("profile").take()]
	allowed = slices.Concat(allowed, ourTools(from.at("alsoAllow")))
	if len(from.at("allow").list()) > 0 {
		allowed, narrow = ourTools(from.at("allow")), true
	}
	if global := t.from.at("tools.allow"); narrow && len(global.list()) > 0 {
		allowed = commonTools(allowed, ourTools(global)) // there both lists apply, and here an agent's replaces the other
	}
	if narrow {
		to.setList("tools.allow", allowed)
	}
	if denied := deniedBy(from); len(denied) > 0 {
		denied = append(denied, deniedBy(t.from.at("tools"))...) // there a list adds to the global one, and here it replaces it
		slices.Sort(denied)
		to.setList("tools.deny", slices.Compact(denied))
	}
	from.at("exec.ask").leave("Parley asks for approval before every command. To stop that, set tools.autoRun.")
}

func (t *translation) prefixes(to section) {
	for _, platform := range sharedPlatforms {
		setting := cmp.Or(t.from.at("channels."+platform+".responsePrefix"), t.from.at("messages.responsePrefix"))
		if prefix := setting.take(); prefix == "auto" || strings.Contains(prefix, "{") {
			setting.leave("Replies now have no prefix, because Parley cannot fill in a name or a model there. You can set a fixed one under identity.perChannelPrefix.")
		} else {
			to.set("identity.perChannelPrefix."+platform, prefix)
		}
	}
}
