package gate

import (
	"regexp"
	"slices"
	"time"

	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/channels"
	"parley/scope"
)

// AllowCommand is the one command that is heard in a room that has not been admitted.
const AllowCommand = "allow"

// NoMention is the rule of the messages that an edit can still turn into a question.
const NoMention = "no-mention"

// NoMentionNeeded is the rule of all questions in a room that needs no mention.
const NoMentionNeeded = "no-mention-needed"

// ForHelpDesk is the rule of a message that is answered if the knowledge has something for it.
const ForHelpDesk = "help-desk"

// maxBotTurns is how many turns in a row other bots get in one chat.
const maxBotTurns = 5

// leastCommandsPerMinute keeps a tight limit on turns from also locking someone out of the commands.
const leastCommandsPerMinute = 20

// leastCatchUpAge keeps a slow delivery, or a clock that is a little off, from passing for a downtime.
const leastCatchUpAge = time.Minute

// Facts are all that the gate looks at.
type Facts struct {
	Message channels.Message
	// Age is how long ago it was written or edited.
	Age       time.Duration
	Account   rules.Account
	GroupChat rules.GroupChat
	Sender    Sender
	Place     Place
	Desk      Desk
	// KnownCommand says that the message's command is one of ours, and CommandIsTurn that it calls a model.
	KnownCommand, CommandIsTurn bool
	// InAlbum says that another part of the message's album has been given a turn, which still waits.
	InAlbum bool
}

// Sender is what is known of a message's author.
type Sender struct {
	Rank    scope.Rank
	Blocked bool
	// LastMinute is counted against TurnsPerMinute, unless that is 0.
	LastMinute     state.Activity
	TurnsPerMinute int
}

// Place is what is known of where a message stands.
type Place struct {
	// Listed says that the config names the room, or that an admin has admitted it.
	Listed          bool
	MentionOptional bool
	Paused          bool
	// SendersThread says that the bot opened this thread for the sender's question.
	SendersThread bool
	BotTurns      int
}

// Desk is what a message is to a help desk.
type Desk struct {
	// Staffed says that the room is one.
	Staffed bool
	// Opens says that the message could be a new question, FollowsUp that its sender has just been answered
	// outside any thread, and Thanks that it asks for nothing.
	Opens, FollowsUp, Thanks bool
	// SteppedBack says that its sender is left to a person, which a hand-over does in any room.
	SteppedBack bool
}

// Action is what the router does with a message.
type Action int

// The actions.
const (
	Ignore Action = iota
	KeepAsContext
	Answer
	JoinAlbum
	RunCommand
	OfferPairing
	HintAllow
	Refuse
	SlowDown
	PassOver
)

// Verdict is an action and the name of the rule that chose it. The names are stored, and
// docs/routing.md explains each.
type Verdict struct {
	Action Action
	Rule   string
}

// Decide returns the verdict on a message. It is pure: the same facts always give the same verdict.
func Decide(f Facts) Verdict {
	verdict := decide(f)
	if isTurn(f, verdict) && f.Age > max(f.Account.CatchUpAge, leastCatchUpAge) {
		return Verdict{PassOver, "too-old"}
	}
	verdict = throttle(f, verdict)
	if verdict.Action == Ignore && f.Message.Command.AwaitsAnswer() {
		verdict.Action = Refuse // the platform shows an error unless it is answered
	}
	return verdict
}

func decide(f Facts) Verdict {
	switch m := f.Message; {
	case f.Sender.Blocked:
		return Verdict{Ignore, "blocked"}
	case m.Sender.Bot && m.Place.Direct:
		return Verdict{Ignore, "bot-author"}
	case m.Command != nil && m.Command.ForOtherBot:
		return Verdict{Ignore, "other-bots-command"}
	case f.InAlbum:
		return Verdict{JoinAlbum, "album"}
	case m.Place.Direct:
		return direct(f)
	default:
		return room(f)
	}
}

func isTurn(f Facts, verdict Verdict) bool {
	return verdict.Action == Answer || verdict.Action == RunCommand && f.CommandIsTurn
}

// throttle leaves /stop more room than other commands, and tells a person once a minute at most.
func throttle(f Facts, verdict Verdict) Verdict {
	limit, used := f.Sender.TurnsPerMinute, f.Sender.LastMinute
	command := f.Message.Command
	var over bool
	switch {
	case limit == 0 || f.Sender.Rank == scope.Admin:
	case isTurn(f, verdict):
		over = used.Turns >= limit
	case verdict.Action == RunCommand && (command.Name != "stop" || used.Commands > 2*max(limit, leastCommandsPerMinute)):
		over = used.Commands >= max(limit, leastCommandsPerMinute)
	}
	switch {
	case !over:
		return verdict
	case command.AwaitsAnswer(), used.SlowDowns == 0 && !f.Message.Sender.Bot && verdict.Rule != ForHelpDesk:
		return Verdict{SlowDown, "throttled"}
	case command == nil:
		return Verdict{KeepAsContext, "throttled"}
	default:
		return Verdict{Ignore, "throttled"}
	}
}

func direct(f Facts) Verdict {
	stranger := f.Sender.Rank == scope.Guest && f.Account.DMPolicy != rules.DMOpen
	switch {
	case f.Account.DMPolicy == rules.DMDisabled:
		return Verdict{Ignore, "dms-disabled"}
	case stranger && f.Account.DMPolicy == rules.DMPairing:
		return Verdict{OfferPairing, "not-paired"}
	case stranger:
		return Verdict{Ignore, "not-on-allowlist"}
	case f.Message.Command != nil:
		return Verdict{RunCommand, "command"}
	case f.Place.Paused:
		return Verdict{Ignore, "paused"}
	default:
		return Verdict{Answer, "direct-message"}
	}
}

func room(f Facts) Verdict {
	if f.Account.GroupPolicy == rules.GroupDisabled {
		return Verdict{Ignore, "groups-disabled"}
	}
	var verdict Verdict
	switch m := f.Message; {
	case m.Sender.Bot && (!f.Account.AllowBots || m.Command != nil):
		verdict = Verdict{KeepAsContext, "bot-author"}
	case m.Command != nil:
		verdict = roomCommand(f)
	default:
		verdict = roomText(f)
	}
	switch {
	case f.Place.Listed || f.Account.GroupPolicy == rules.GroupOpen:
		return verdict
	case verdict.Action == RunCommand && f.Message.Command.Name == AllowCommand:
		return verdict
	case verdict.Action == Ignore || verdict.Action == KeepAsContext || f.Message.Sender.Bot:
		return Verdict{Ignore, "room-not-allowed"}
	default:
		return Verdict{HintAllow, "room-not-allowed"}
	}
}

func roomCommand(f Facts) Verdict {
	switch m := f.Message; {
	case m.Command.Native:
		return Verdict{RunCommand, "command"}
	case !f.KnownCommand && !m.Mentioned && !m.RepliesToUs:
		return Verdict{Ignore, "unknown-command"} // probably another bot's
	case !f.GroupChat.RespondToBotCommands && f.Sender.Rank < scope.Admin:
		return Verdict{Ignore, "commands-off"}
	default:
		return Verdict{RunCommand, "command"}
	}
}

func roomText(f Facts) Verdict {
	rule := addressing(f)
	switch {
	case rule == "":
		return Verdict{KeepAsContext, NoMention}
	case rule != NoMentionNeeded && rule != ForHelpDesk && !f.GroupChat.RespondToMentions:
		return Verdict{KeepAsContext, "mentions-off"}
	case f.Place.Paused:
		return Verdict{KeepAsContext, "paused"}
	case f.Message.Sender.Bot && f.Place.BotTurns >= maxBotTurns:
		return Verdict{KeepAsContext, "bot-loop"}
	default:
		return Verdict{Answer, rule}
	}
}

// Mentions reports whether a message names the bot, by the platform's means or by a pattern.
func Mentions(m channels.Message, groupChat rules.GroupChat) bool {
	return m.Mentioned || slices.ContainsFunc(groupChat.MentionPatterns, func(p *regexp.Regexp) bool { return p.MatchString(m.Text) })
}

// addressing returns the rule by which a message is meant for the bot, or "".
func addressing(f Facts) string {
	switch m := f.Message; {
	case f.Place.MentionOptional && !f.Desk.SteppedBack && !f.Desk.Staffed:
		return NoMentionNeeded
	case m.Mentioned:
		return "mention"
	case Mentions(m, f.GroupChat):
		return "mention-pattern"
	case m.RepliesToUs:
		return "reply-to-bot"
	case m.AddressesOthers, f.Desk.SteppedBack, f.Desk.Thanks:
		return ""
	case f.Desk.Staffed && (f.Desk.Opens || f.Desk.FollowsUp || f.Place.SendersThread):
		return ForHelpDesk
	case f.Place.SendersThread:
		return "own-thread"
	default:
		return ""
	}
}
