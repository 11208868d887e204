package router

import (
	"errors"
	"slices"
	"strings"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/grants"
	"parley/agents/router/jobs"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/state"
	"parley/scope"
)

func connect(in *incoming) error {
	if in.args() == "" {
		return in.listServices("")
	}
	service, known := in.router.setup.OAuth.Service(in.args())
	if !known || !in.For.Reaches(service.Server.Prefix(), in.Who.Rank) {
		return in.listServices(in.text(phrases.NoSuchService) + "\n\n")
	}
	link, dm, err := in.router.grants.Offer(in.tx, service, in.Who.Speaker, in.Message.Sender, in.Message.Place.Account)
	if in.Message.Place.Direct {
		in.tellText(link)
	} else {
		in.tell(phrases.LinkSentPrivately, in.prefix(), service.Name)
		in.router.composer.Say(in.tx, delivery.Draft{To: dm, From: in.For.Identity(), Text: link, Lane: in.Who.ID})
	}
	return err
}

// listServices shows those that the sender may connect, or has connected.
func (in *incoming) listServices(lead string) error {
	statuses, err := in.router.grants.Statuses(in.tx, in.Who.ID)
	if err != nil {
		return err
	}
	var lines []string
	for i, status := range statuses {
		if name := phrases.Inline(status.Service); status.Connected {
			lines = append(lines, in.text(phrases.ServiceIsOn, name, status.Since.In(in.router.setup.Timezone).Format(time.DateOnly)))
		} else if in.For.Reaches(in.router.setup.OAuth.Services[i].Server.Prefix(), in.Who.Rank) {
			lines = append(lines, in.text(phrases.ServiceIsOff, name))
		}
	}
	if len(lines) == 0 {
		return in.answer(phrases.NoServices)
	}
	in.tellText(lead + in.text(phrases.Services, in.prefix(), phrases.List(lines)))
	return nil
}

// disconnect goes by what is stored, since a grant can outlast its service's place in the config.
func disconnect(in *incoming) error {
	if in.args() == "" {
		return in.listServices("")
	}
	held, err := in.tx.Grants().List(in.Who.ID)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(held, func(grant state.Grant) bool { return strings.EqualFold(grant.Service, in.args()) })
	if at < 0 {
		if service, known := in.router.setup.OAuth.Service(in.args()); known {
			err = in.tx.ConsentLinks().RemoveAll(in.Who.ID, service.Name)
		}
		in.tell(phrases.NothingToDisconnect, in.prefix())
		return err
	}
	in.tell(phrases.ServiceDisconnected, phrases.Inline(held[at].Service))
	_, err = grants.End(in.tx, in.router.gate.Roster.IDs(in.Who.ID), held[at].Service)
	return err
}

// connector answers only in a DM, since whoever reads a code could use it.
func connector(in *incoming) error {
	if in.router.setup.Connectors == nil {
		return in.answer(phrases.NoConnectorsHere)
	} else if !in.Message.Place.Direct {
		return in.answer(phrases.ConnectorInDM, in.prefix())
	}
	switch words := strings.Fields(strings.ToLower(in.args())); {
	case len(words) == 0, len(words) == 1 && words[0] == "list":
		return in.listConnectors()
	case len(words) == 1 && words[0] == "add":
		return in.addConnector()
	case len(words) == 2 && words[0] == "remove":
		return in.removeConnector(words[1])
	default:
		return in.tellUsage()
	}
}

func (in *incoming) addConnector() error {
	if in.Who.Rank < scope.Member {
		return in.answer(phrases.ConnectorForMembers)
	}
	account := rules.Principal{Platform: in.Message.Place.Account.Platform, ID: in.Message.Sender.ID}
	commandLine, lasts, err := in.router.setup.Connectors.Invite(in.tx, account.String())
	if err != nil {
		return err
	}
	line, _ := phrases.Block(commandLine)
	return in.answer(phrases.ConnectorCode, line, int(lasts.Minutes()))
}

func (in *incoming) listConnectors() error {
	own, err := in.router.setup.Connectors.Of(in.tx, in.Who.ID)
	if err != nil {
		return err
	} else if len(own) == 0 {
		return in.answer(phrases.NoConnectors, in.prefix())
	}
	var lines []string
	for _, connector := range own {
		if connector.Online {
			lines = append(lines, in.text(phrases.ConnectorOnline, connector.Name, connector.Tools))
		} else {
			lines = append(lines, in.text(phrases.ConnectorOffline, connector.Name, jobs.Moment(connector.Seen.In(in.router.setup.Timezone)), connector.Tools))
		}
	}
	return in.answer(phrases.Connectors, in.prefix(), phrases.List(lines))
}

func (in *incoming) removeConnector(name string) error {
	err := in.router.setup.Connectors.Remove(in.tx, in.Who.ID, name)
	if errors.Is(err, state.ErrNotFound) {
		return in.answer(phrases.NoSuchConnector, in.prefix())
	} else if err != nil {
		return err
	}
	return in.answer(phrases.ConnectorRemoved, name)
}

// disconnectAll takes away all that acts in a person's name: their grants and their connectors.
func (in *incoming) disconnectAll(person string) error {
	if _, err := grants.End(in.tx, in.router.gate.Roster.IDs(person), ""); err != nil || in.router.setup.Connectors == nil {
		return err
	}
	return in.router.setup.Connectors.RemoveAll(in.tx, person)
}
