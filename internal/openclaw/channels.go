package openclaw

import (
	"cmp"
	"regexp"
	"slices"

	"parley/agents/router/rules"
	"parley/channels"
)

var (
	// Parley goes by ids alone, since names can change hands.
	realID = regexp.MustCompile(`^(?:-?\d+|[A-Z][A-Z0-9]{2,})$`)
	labels = regexp.MustCompile(`^(?:(?:telegram|tg|discord|slack|user|channel|group):)+`)
)

func isOff(entry *node) bool {
	enabled := entry.at("enabled")
	return enabled != nil && enabled.text == "false"
}

func (t *translation) channels() {
	all := t.from.at("channels")
	for _, name := range all.keys() {
		switch from := all.fields[name]; {
		case isOff(from), name == "defaults", name == "modelByChannel":
		case slices.Contains(sharedPlatforms, name):
			t.channel(channels.Platform(name), from)
		default:
			from.leave("The bot no longer answers there, because Parley has only Telegram, Discord and Slack.")
		}
	}
}

func (t *translation) channel(platform channels.Platform, from *node) {
	to, accounts := newSection(), from.at("accounts")
	// There the channel's tokens are also those of a listed default account. Here they would make a second bot.
	for _, key := range []string{"botToken", "token", "tokenFile", "appToken"} {
		if listed := accounts.field(channels.DefaultAccount); from.field(key) != nil && len(listed.keys()) > 0 {
			listed.fields[key] = cmp.Or(listed.fields[key], from.fields[key])
			delete(from.fields, key)
		}
	}
	t.account(platform, channels.DefaultAccount, from, to)
	for _, id := range accounts.keys() {
		if account := accounts.fields[id]; !isOff(account) {
			entry := to.add("accounts")
			entry.set("id", id)
			t.account(platform, id, account, entry)
		}
	}
	t.to.merge("channels."+string(platform), to)
}

func (t *translation) hasDefaultAccount(platform string) bool {
	return slices.ContainsFunc([]string{"botToken", "token", "tokenFile", "accounts.default"}, func(key string) bool {
		return t.from.at("channels."+platform+"."+key) != nil
	})
}

func (t *translation) account(platform channels.Platform, id string, from *node, to section) {
	from.at("enabled").take()
	t.tokens(platform, id, from, to)
	to.carry(from, "proxy", "allowBots")
	if from.at("dm.enabled").take() == "false" {
		to.set("dmPolicy", "disabled")
	}
	for _, key := range []string{"dmPolicy", "dm.policy"} {
		to.choose("dmPolicy", from.at(key), rules.DMOpen.Choices())
	}
	if people := t.people(platform, slices.Concat(from.at("allowFrom").list(), from.at("dm.allowFrom").list())); len(people) > 0 {
		to.setList("allowFrom", people)
	}
	from.at("groupAllowFrom").leave(anyoneMaySpeak)
	for _, key := range []string{"streaming", "streaming.mode"} {
		if mode := from.at(key).take(); mode == "off" || mode == "false" {
			to.set("streaming", "false")
		}
	}
	if t.rooms(from, to) && from.at("groupPolicy").take() != "disabled" {
		to.set("groupPolicy", "open")
	}
	to.choose("groupPolicy", from.at("groupPolicy"), rules.GroupOpen.Choices())
}

func (t *translation) tokens(platform channels.Platform, id string, from *node, to section) {
	prefix := string(platform)
	if id != channels.DefaultAccount {
		prefix += "_" + id
	}
	key := "botToken"
	if platform == channels.Discord {
		key = "token"
	}
	variable := variableFor(prefix, "BOT_TOKEN")
	token := t.secret(from.at(key), variable)
	if file := from.at("tokenFile"); file != nil && token == "" {
		if token = t.readFile(file.take()); token == "" {
			t.need(variable, "The file that "+file.path+" names is empty or cannot be read, so this bot has no token.")
		} else {
			token = t.keep(variable, token)
		}
	}
	if token == "" && len(from.at("accounts").keys()) == 0 { // or the section holds only what its accounts share
		t.need(variable, from.path+" has no bot token, so that bot would stay offline.")
		token = "${" + variable + ":-}"
	}
	to.set(key, token)
	to.set("appToken", t.secret(from.at("appToken"), prefix, "APP_TOKEN"))
	if platform == channels.Slack && token != "" && to.get("appToken") == nil {
		variable = variableFor(prefix, "APP_TOKEN")
		t.need(variable, "Parley connects to Slack through Socket Mode. Switch that on in the app's settings, and make an app-level token there.")
		to.set("appToken", "${"+variable+":-}")
	}
}

func (t *translation) people(platform channels.Platform, entries []*node) (ids []string) {
	for _, entry := range entries {
		switch id := labels.ReplaceAllString(entry.take(), ""); {
		case id == "*": // dmPolicy: open says that
		case realID.MatchString(id):
			ids = append(ids, id)
			if person := (rules.Principal{Platform: platform, ID: id}); !slices.Contains(t.allowed, person) {
				t.allowed = append(t.allowed, person)
			}
		default:
			entry.leave("This person is not let in, because Parley knows people by id and not by name. They can pair, or you can add their id to allowFrom.")
		}
	}
	return ids
}

// rooms reports whether a wildcard admits every room.
func (t *translation) rooms(from *node, to section) (all bool) {
	for _, key := range []string{"groups", "guilds", "channels"} {
		entries := from.at(key)
		for _, id := range entries.keys() {
			if id == "*" {
				all = true
			} else {
				addRoom(to, entries.fields[id], id, id)
			}
		}
	}
	return all
}

// addRoom admits a guild as a whole only if it lists no channels, which then inherit its settings.
func addRoom(to section, from *node, key, id string, inherited ...*node) {
	switch {
	case !realID.MatchString(key):
		from.leave("This room is not admitted, because Parley knows rooms by id and not by name. An admin can send /allow there.")
		return
	case from.at("enabled").take() == "false" || from.at("allow").take() == "false":
		from.leave("OpenClaw kept the bot out of this room. Parley cannot exclude a single room, so the bot answers there if all rooms are admitted, or the group or server around it is.")
		return
	}
	inner := from.at("channels")
	if len(inner.keys()) == 0 || inner.fields["*"] != nil {
		room := to.add("rooms")
		room.set("id", id)
		for _, settings := range append([]*node{from}, inherited...) {
			room.carry(settings, "requireMention", "systemPrompt")
		}
	}
	for _, channel := range inner.keys() {
		if channel != "*" {
			addRoom(to, inner.fields[channel], channel, channel, from)
		}
	}
	for _, topic := range from.at("topics").keys() {
		addRoom(to, from.at("topics").fields[topic], topic, id+":"+topic)
	}
}
