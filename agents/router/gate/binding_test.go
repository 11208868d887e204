package gate

import (
	"slices"
	"testing"

	"parley/agents/router/rules"
	"parley/channels"
)

var (
	account  = channels.Account{Platform: channels.Discord, ID: "second"}
	inThread = channels.Message{
		Place: channels.Place{Account: account, Chat: "10", Thread: "11"}, Space: "7",
		Sender: channels.Sender{ID: "5", Roles: []string{"staff"}},
	}
)

func mostSpecificFirst() []rules.Binding {
	return []rules.Binding{
		{AgentID: "thread", Match: rules.Match{Peer: rules.Peer{Kind: "channel", ID: "11"}}},
		{AgentID: "parent", Match: rules.Match{Peer: rules.Peer{Kind: "group", ID: "10"}}},
		{AgentID: "any room", Match: rules.Match{Peer: rules.Peer{Kind: "group", ID: "*"}}},
		{AgentID: "role", Match: rules.Match{GuildID: "7", Roles: []string{"other", "staff"}}},
		{AgentID: "guild", Match: rules.Match{GuildID: "7"}},
		{AgentID: "team", Match: rules.Match{TeamID: "7"}},
		{AgentID: "account", Match: rules.Match{AccountID: "second"}},
		{AgentID: "channel", Match: rules.Match{Channel: channels.Discord, AccountID: "*"}},
	}
}

func TestTheMostSpecificBindingWinsInAnyOrder(t *testing.T) {
	for i, want := range mostSpecificFirst() {
		bindings := mostSpecificFirst()[i:]
		for range 2 {
			if got, _ := pick(bindings, channels.Limits{ThreadsAreChats: true}, inThread, inThread.Place); got != want.AgentID {
				t.Errorf("got %q, want %q", got, want.AgentID)
			}
			slices.Reverse(bindings)
		}
	}
}

func TestEveryFieldMustHold(t *testing.T) {
	room := rules.Peer{ID: "10"}
	for _, match := range []rules.Match{
		{Peer: room, Channel: channels.Slack},
		{Peer: room, AccountID: "first"},
		{Peer: room, GuildID: "8"},
		{Peer: room, Roles: []string{"other"}},
		{Peer: rules.Peer{Kind: rules.DirectPeer, ID: "10"}},
		{Peer: rules.Peer{ID: "10:12"}},
		{Peer: rules.Peer{ID: "5"}},
	} {
		if _, found := pick([]rules.Binding{{AgentID: "a", Match: match}}, channels.Limits{ThreadsAreChats: true}, inThread, inThread.Place); found {
			t.Errorf("%+v matched", match)
		}
	}
}

func TestADirectPeerIsThePersonAndTheFirstWinsATie(t *testing.T) {
	match := rules.Match{Peer: rules.Peer{Kind: rules.DirectPeer, ID: "5"}}
	dm := channels.Message{Place: channels.Place{Account: account, Chat: "99", Direct: true}, Sender: channels.Sender{ID: "5"}}
	if got, _ := pick([]rules.Binding{{AgentID: "first", Match: match}, {AgentID: "second", Match: match}}, channels.Limits{ThreadsAreChats: true}, dm, dm.Place); got != "first" {
		t.Errorf("got %q", got)
	}
}

func TestAnAccountsAgentIgnoresNarrowerBindings(t *testing.T) {
	if got, _ := pickForAccount(mostSpecificFirst(), account); got != "account" {
		t.Errorf("got %q", got)
	}
}
