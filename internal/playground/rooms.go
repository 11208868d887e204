package playground

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"reflect"

	"parley/agents/router/state"
	"parley/channels"
	"parley/internal/store"
)

// standIn gives a message's room what commands have set in the real room of that id. What is set in the
// playground holds until the real room's settings change.
func (p *Playground) standIn(ctx context.Context, m *channels.Message) error {
	if m.Place.Direct || m.Place.Chat == homeRoom {
		return nil
	}
	var home channels.Place
	changed := map[channels.Place]state.PlaceSettings{}
	if err := p.source.View(ctx, func(tx store.Tx) (err error) {
		if home, err = tx.Places().Home(m.Place); err != nil {
			return err
		}
		for _, place := range []channels.Place{{Account: home.Account, Chat: home.Chat}, home} {
			actual, err := tx.Places().Get(place)
			if err != nil {
				return err
			}
			chosen := state.PlaceSettings{Admitted: actual.Admitted, Paused: actual.Paused, Agent: actual.Agent, HelpDesk: actual.HelpDesk}
			if m.RoomName = cmp.Or(m.RoomName, actual.Name); !reflect.DeepEqual(chosen, p.copied[place]) {
				changed[place] = chosen
			}
		}
		last, err := tx.Receipts().Recent(state.ReceiptFilter{Account: m.Place.Account, Chat: m.Place.Chat, Limit: 1, Among: 1})
		if len(last) > 0 {
			m.Space = cmp.Or(m.Space, last[0].Space)
		}
		return err
	}); err != nil {
		return err
	}
	maps.Copy(p.copied, changed)
	return p.db.Update(ctx, func(tx store.Tx) error {
		err := tx.Places().Rename(m.Place, home.Chat)
		for place, settings := range changed {
			err = errors.Join(err, tx.Places().Put(place, settings))
		}
		return err
	})
}
