package router

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/channels"
	"parley/scope"
)

// Commands describes the chat commands, for a platform's own list.
func Commands(locale rules.Locale) []channels.CommandInfo {
	var menu []channels.CommandInfo
	for _, command := range slices.DeleteFunc(commands(), func(c command) bool { return c.hidden }) {
		info := command.info(locale)
		info.Advanced = !command.everyday || command.right > starters
		menu = append(menu, info)
	}
	return menu
}

func (c command) info(locale rules.Locale) channels.CommandInfo {
	first, _, _ := strings.Cut(strings.ToLower(c.argument), " ")
	return channels.CommandInfo{Name: c.name, Argument: cmp.Or(c.field, first), Description: c.about.In(locale)}
}

// usable returns the commands to show the sender here.
func (in *incoming) usable() (usable []command, err error) {
	for _, command := range commands() {
		if command.hidden || command.useful != nil && !command.useful(in) {
			continue
		}
		if refusal, err := in.refusal(command.right); err != nil {
			return nil, err
		} else if refusal == "" {
			usable = append(usable, command)
		}
	}
	return usable, nil
}

func inRoom(in *incoming) bool { return !in.Message.Place.Direct }

func hasStaff(in *incoming) bool { return in.For.Handoff.IsSet() }

func hasServices(in *incoming) bool {
	return slices.ContainsFunc(in.router.setup.OAuth.Services, func(s setup.Service) bool { return in.For.Reaches(s.Server.Prefix(), in.Who.Rank) })
}

func mayPair(in *incoming) bool {
	return in.router.setup.Connectors != nil && in.Message.Place.Direct && in.Who.Rank >= scope.Member
}

// decides counts those who may have a connector, since calls on it are theirs to approve.
func decides(in *incoming) bool { return in.mayDecideFor(in.For.ID()) || mayPair(in) }

// menus remembers for which rank and language each DM's own menu was last set.
type menus struct {
	lifetime context.Context
	setFor   *lru.Cache[string, string]
}

func newMenus(lifetime context.Context) menus {
	const dmsTracked = 10_000
	setFor, _ := lru.New[string, string](dmsTracked) // fails only on a size below 1
	return menus{lifetime: lifetime, setFor: setFor}
}

// renewMenu gives a DM the menu that fits its person. A guest keeps the general one until they ask for
// help, so that a crowd costs no calls.
func (in *incoming) renewMenu() error {
	place := in.Message.Place
	setter, can := in.Via.Channel.(channels.MenuSetter)
	if !can || !place.Direct {
		return nil
	}
	dm, fit, isGuest := fmt.Sprint(place.Account, " ", place.Chat), fmt.Sprint(in.Who.Rank, " ", in.locale()), in.Who.Rank == scope.Guest
	last, known := in.menus.setFor.Get(dm)
	if asked := in.command.name == "help" || in.command.name == "start"; !asked && (last == fit || !known && isGuest) {
		return nil
	}
	usable, err := in.usable()
	var menu []channels.CommandInfo
	for _, command := range usable {
		if command.everyday || !isGuest {
			menu = append(menu, command.info(in.locale()))
		}
	}
	in.tx.After(func() {
		in.menus.setFor.Add(dm, fit)
		go func() { // no answer waits for it
			if err := setter.SetMenu(in.menus.lifetime, place.Chat, menu); err != nil && in.menus.lifetime.Err() == nil {
				in.router.setup.Logger.Warn("a DM's command menu was not set; /help there tries again", "chat", place.Chat, "error", err)
			}
		}()
	})
	return err
}
