package openclaw

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Report says what came of an import. It names no secret.
type Report struct {
	// Owner is empty if the settings do not say who that is.
	Owner  string
	Copied int
	// Missing is what has to be supplied before the bot works, and Changes what works differently.
	Missing, Changes []Note
	// Unused are the other keys that were not carried over.
	Unused []string
}

// Note is something that a person should know.
type Note struct {
	// Subjects are the keys, files, variables or topics that it is about.
	Subjects []string
	// Text is whole sentences.
	Text string
}

func (r *Report) lack(subject, text string) {
	if !slices.ContainsFunc(r.Missing, func(note Note) bool { return note.Subjects[0] == subject }) {
		r.Missing = append(r.Missing, Note{[]string{subject}, text})
	}
}

// change says each text once.
func (r *Report) change(subject, text string) {
	switch at := slices.IndexFunc(r.Changes, func(note Note) bool { return note.Text == text }); {
	case at < 0:
		r.Changes = append(r.Changes, Note{[]string{subject}, text})
	case !slices.Contains(r.Changes[at].Subjects, subject):
		r.Changes[at].Subjects = append(r.Changes[at].Subjects, subject)
	}
}

// consequence says what follows if the keys whose paths end in a pattern are not carried over.
type consequence struct {
	keys func() *regexp.Regexp
	text string
}

func without(keys, text string) consequence {
	return consequence{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|\.)(?:` + keys + `)$`) }), text}
}

const inRoom = `^channels\..+\.(?:groups|guilds|channels|topics)\.[^.]+\.`

const anyoneMaySpeak = "Parley keeps no list of who may speak in a room. Anyone there may talk to the bot, as a guest with few tools."

var consequences = []consequence{
	without(inRoom+`(?:users|roles|allowFrom)`, anyoneMaySpeak),
	without(`toolsBySender|tools\.byProvider|`+inRoom+`(?:tools|skills)`,
		"Parley does not limit tools or skills by room, person or model, so this limit is gone. It limits tools by rank, under access.tools."),
	without(`^commands\.allowFrom|tools\.elevated`, "In Parley a person's rank decides what they may do. List people under access.admins and access.members."),
	without(`^skills\.(?:entries|allowBundled)`,
		"Settings of single skills are not carried over. An agent has every copied skill unless its skills setting names fewer, and a skill's keys belong in sandbox.env. parley doctor says what each skill lacks."),
	without(`^skills\.load\.extraDirs`, "The skills in these folders were not copied. Copy those that you want into the agent's skills folder."),
	without(`tools\.(?:allow|alsoAllow)\[\d+\]|^browser`, "Parley has no such tool, so the agent does without it."),
	without(`^tools\.web\.search\.provider`, "The agent cannot search the web until you set search to brave, tavily or searxng."),
	without(`^models\.providers\..+\.headers`, "Parley sends no extra headers to a provider. If this one needs them, its requests will fail."),
	without(`(?:memorySearch|memory\.search)\.(?:provider|model|remote)`, "Parley searches by words. To search knowledge by meaning too, set embeddings.model."),
	without(`imageModel|subagents\.model`, "Parley uses the agent's own model for pictures and sub-agents."),
	without(`(?:groups|guilds|channels)\.\*\.(?:requireMention|systemPrompt)`, "Parley has no settings for all rooms at once. In a room that is not listed, the bot answers only when it is mentioned."),
	without(`^hooks`, "OpenClaw's hooks are not carried over, so they no longer run. Parley's own webhooks are set up under hooks."),
	without(`^plugins\.entries`, "Parley does not run OpenClaw's plugins. Tools from outside can be added under mcpServers."),
	without(`^messages\.tts|^talk`, "Parley does not speak, so it answers in text."),
	without(`^tools\.media\.audio`, "Voice notes are not understood until you set transcription.model."),
	without(`^gateway\.(?:auth|port|bind)`, "Parley's console and API have their own address and token, which it shows when it starts."),
}

// sortOut puts each key that was not carried over in its place. It names no value, since any may be a secret.
func (r *Report) sortOut(n *node) {
	if included := n.field(includeKey); included != nil {
		r.lack(included.path, "The import does not follow $include, so the settings in that file are missing. Paste them into openclaw.json, delete the new config, and import again.")
	}
	at := slices.IndexFunc(consequences, func(c consequence) bool { return c.keys().MatchString(n.path) })
	switch {
	case n.reason != "":
		r.change(n.path, n.reason)
	case n.taken || !n.hasUnused():
	case isOff(n):
		r.Unused = append(r.Unused, n.path)
	case at >= 0:
		r.change(n.path, consequences[at].text)
	case n.isScalar():
		r.Unused = append(r.Unused, n.path)
	default:
		for _, child := range n.children() {
			r.sortOut(child)
		}
	}
}

// noteDefaults reports what differs although no key says so.
func (t *translation) noteDefaults() {
	t.report.change("Commands", "The agent's commands now run in a sandbox with no network, and each waits for an admin's approval. See sandbox.network and tools.autoRun.")
	if t.from.at("session.dmScope") == nil {
		t.report.change("Direct messages", "Each person now has a conversation of their own, where OpenClaw had one for all.")
	}
	hasHeartbeat := func(a agent) bool { return a.from.at("heartbeat") != nil }
	if t.from.at("agents.defaults.heartbeat") == nil && !slices.ContainsFunc(t.agents, hasHeartbeat) {
		t.report.change("Heartbeat", "The agent no longer wakes up every 30 minutes. To have that again, set heartbeat.every.")
	}
	if exists(t.folders.resolve("cron/jobs.json")) || t.from.at("cron") != nil && !isOff(t.from.at("cron")) {
		t.report.change("Cron jobs", "They are not imported. Ask the bot for them again, or list them under schedules.")
	}
	if exists(t.folders.resolve("credentials")) {
		t.report.change("Paired people", "Those whom OpenClaw knew only by pairing have to pair again.")
	}
}

// unusedList is a comment for the end of the config.
func (r *Report) unusedList() string {
	var list strings.Builder
	if len(r.Unused) > 0 {
		list.WriteString("\n# Parley does not use these settings of OpenClaw's:\n")
	}
	for _, key := range r.Unused {
		list.WriteString("#   " + strings.Trim(strconv.Quote(key), `"`) + "\n") // a key may hold a line break
	}
	return list.String()
}
