package openclaw

import (
	"cmp"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/channels"
)

// sharedPlatforms are those of OpenClaw's channels that can be carried over.
var sharedPlatforms = []string{"telegram", "discord", "slack"}

// translation is a config on its way from one format to the other.
type translation struct {
	from    *node
	to      section
	folders folders
	report  Report
	// getenv reads what Parley will find besides secrets.
	getenv  func(name string) string
	catalog *llm.Catalog
	// providerIDs are ours for the providers that the source describes.
	providerIDs map[string]string
	// secrets are the variables for .env.
	secrets map[string]string
	agents  []agent
	owners  []rules.Principal
	links   [][]rules.Principal
	// allowed are all who may send a DM.
	allowed []rules.Principal
}

func newTranslation(from *node, in folders, getenv func(string) string) *translation {
	return &translation{
		from: from, to: newSection(), folders: in, getenv: getenv, catalog: llm.NewCatalog(nil, getenv),
		providerIDs: map[string]string{}, secrets: map[string]string{},
	}
}

func (t *translation) run() {
	t.environment()
	t.providers()
	t.channels()
	t.findOwners()
	t.sessions()
	t.to.choose("queue.mode", t.from.at("messages.queue.mode"), rules.QueueSteer.Choices())
	if wait := t.from.at("messages.inbound.debounceMs").take(); wait != "" {
		t.to.set("queue.debounce", wait+"ms")
	}
	t.to.carry(t.from, "agents.defaults.userTimezone>timezone", "agents.defaults.maxConcurrent>limits.maxConcurrentTurns")
	t.search()
	t.mcpServers()
	t.translateAgents()
	t.bindings()
	t.report.sortOut(t.from)
	t.noteDefaults()
}

// search takes the two services that both have.
func (t *translation) search() {
	from := t.from.at("tools.web.search")
	backend := "brave"
	if provider := from.at("provider"); provider != nil {
		backend = provider.text
	}
	key := cmp.Or(t.from.at("plugins.entries."+backend+".config.webSearch.apiKey"), from.at("apiKey"))
	variable := variableFor(backend, "API_KEY")
	if isOff(from) || backend != "brave" && backend != "tavily" || key == nil && !t.isSet(variable) {
		return
	}
	from.at("provider").take()
	t.from.at("plugins.entries." + backend + ".enabled").take()
	t.to.set("search.backend", backend)
	t.to.set("search.apiKey", cmp.Or(t.secret(key, variable), "${"+variable+"}"))
}

func readPerson(text string) (person rules.Principal, ok bool) {
	err := person.UnmarshalText([]byte(text))
	return person, err == nil && !person.IsRole() && slices.Contains(sharedPlatforms, string(person.Platform))
}

// findOwners takes the one person who may send DMs for the owner. Among several it does not guess.
func (t *translation) findOwners() {
	for _, entry := range t.from.at("commands.ownerAllowFrom").list() {
		id := entry.take()
		owner, isPerson := readPerson(id)
		at := slices.IndexFunc(t.allowed, func(p rules.Principal) bool { return p.ID == id })
		switch {
		case at >= 0:
			t.owners = append(t.owners, t.allowed[at])
		case isPerson:
			t.owners = append(t.owners, owner)
		default:
			entry.leave("This person is not an admin, because Parley needs a channel and an id. Add them to access.admins in the form telegram:1001.")
		}
	}
	platforms := map[channels.Platform]bool{}
	for _, person := range t.allowed {
		platforms[person.Platform] = true
	}
	if len(t.owners) == 0 && len(t.allowed) > 0 && len(t.allowed) == len(platforms) {
		t.owners = t.allowed[:1]
	}
	var admins []string
	for _, owner := range t.owners {
		if !slices.Contains(admins, owner.String()) {
			admins = append(admins, owner.String())
		}
	}
	if len(admins) > 0 {
		t.to.setList("access.admins", admins)
	}
}

func (t *translation) sessions() {
	from := t.from.at("session")
	if scope := from.at("dmScope"); scope.take() == "per-account-channel-peer" {
		t.to.set("session.dmScope", "per-channel-peer") // which keeps accounts apart here
	} else {
		t.to.choose("session.dmScope", scope, rules.PerPeer.Choices())
	}
	links := from.at("identityLinks")
	for _, name := range links.keys() {
		var (
			ids    []string
			people []rules.Principal
		)
		for _, id := range links.fields[name].list() {
			if person, isPerson := readPerson(id.text); isPerson {
				ids, people = append(ids, id.take()), append(people, person)
			}
		}
		t.links = append(t.links, people)
		link := t.to.add("session.identityLinks")
		link.set("name", name)
		link.setList("ids", ids)
	}
	if from.at("reset.mode").take() == "daily" {
		t.to.set("session.reset.dailyAt", cmp.Or(from.at("reset.atHour").take(), "4")+":00")
	}
	if minutes := from.at("reset.idleMinutes").take(); minutes != "" && from.at("reset.mode").take() != "none" {
		t.to.set("session.reset.idle", minutes+"m")
	}
}

func (t *translation) bindings() {
	for _, from := range t.from.at("bindings").list() {
		platform := from.at("match.channel").take()
		if !slices.Contains(sharedPlatforms, platform) {
			from.leave("This binding is left out, because Parley does not have its channel.")
			continue
		}
		channel := t.from.at("channels." + platform)
		if account := channel.at("accounts." + from.at("match.accountId").take()); isOff(channel) || isOff(account) {
			from.leave("This binding is left out, because its account is switched off.")
			continue
		}
		to := t.to.add("bindings")
		to.carry(from, "agentId", "match.channel", "match.accountId", "match.guildId", "match.roles", "match.teamId")
		// There, a binding with no account means the default one. Here it would mean all.
		if t.from.at("channels."+platform+".accounts") != nil && t.hasDefaultAccount(platform) {
			to.set("match.accountId", channels.DefaultAccount)
		}
		to.set("match.peer.kind", strings.Replace(from.at("match.peer.kind").take(), "dm", "direct", 1))
		to.set("match.peer.id", chatID(from.at("match.peer.id").take()))
	}
}

// chatID drops OpenClaw's labels, as in "channel:123" and "-100123:topic:7".
func chatID(id string) string {
	return strings.Replace(labels.ReplaceAllString(id, ""), ":topic:", ":", 1)
}
