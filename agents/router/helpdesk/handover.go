package helpdesk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"parley/agents/router/delivery"
	"parley/agents/router/gate"
	"parley/agents/router/phrases"
	"parley/agents/router/rules"
	"parley/agents/router/setup"
	"parley/agents/router/state"
	"parley/agents/session"
	"parley/channels"
	"parley/scope"
)

// One thread rings once in callAgainAfter, and so does one guest, wherever they ask.
const (
	callAgainAfter   = 30 * time.Minute
	callsPerGuestDay = 3
)

// Desk calls the people whom an agent's handoff names, and nobody else.
type Desk struct {
	Gate     gate.Gate
	Composer delivery.Composer
	Timezone *time.Location
}

// Call is a request for a person.
type Call struct {
	Agent  setup.Agent
	Asker  session.Speaker
	Ticket Ticket
	// From is where the asker is.
	From          channels.Address
	Link, Summary string
	// Question may be 0.
	Question session.InputID
}

// Why nobody is notified.
var (
	ErrCalledAlready = errors.New("a person has been called for them already, and will come when they can")
	ErrNobody        = errors.New("nobody can be reached from here")
)

// HandOver notifies, lists the question as handed over, and has the bot step back. A refusal is stored too, so it
// is no error of the transaction.
func (d Desk) HandOver(c Change, call Call) (refusal, err error) {
	drafts, err := d.drafts(c, call)
	if err != nil || len(drafts) == 0 {
		return ErrNobody, err
	}
	rings, err := d.mayRing(c, call)
	if err != nil {
		return nil, err
	} else if rings {
		call.Ticket.Called = time.Now()
		for _, draft := range drafts {
			d.Composer.Say(c, draft)
		}
	} else {
		refusal = ErrCalledAlready
	}
	// Nobody else can answer in a DM, and a thread for which nobody is called must not fall silent.
	if !call.From.Direct && !call.Ticket.Called.IsZero() {
		call.Ticket.SteppedBack = time.Now()
	}
	q, err := c.Questions().Get(call.Question)
	if q.Outcome, q.Closed = state.HandedOver, false; q.ID != 0 {
		err = c.Questions().Put(q)
	}
	return refusal, errors.Join(err, call.Ticket.Save(c))
}

func (d Desk) mayRing(c Change, call Call) (bool, error) {
	if time.Since(call.Ticket.Called) < callAgainAfter {
		return false, nil
	} else if call.Asker.Rank > scope.Guest {
		return true, nil
	}
	own, err := TicketOf(c, channels.Place{}, channels.Limits{}, call.Asker.ID)
	if err != nil || time.Since(own.Called) < callAgainAfter {
		return false, err
	}
	for n := range callsPerGuestDay {
		if first, err := c.Notices().First(time.Now().In(d.Timezone).Format(time.DateOnly), fmt.Sprint("call ", n, " by ", call.Asker.ID)); first || err != nil {
			own.Called = time.Now()
			return true, errors.Join(err, own.Save(c))
		}
	}
	return false, nil
}

// drafts notify each person once: in the asker's room if they are on its platform, else in the staff room, else in a DM.
func (d Desk) drafts(tx Tx, call Call) (drafts []delivery.Draft, err error) {
	handoff := call.Agent.Handoff
	text := d.Composer.Text(phrases.HandedOver, phrases.Inline(call.Asker.Name), call.Asker.ID)
	if summary := strings.Join(strings.Fields(call.Summary), " "); summary != "" {
		quoted, _ := phrases.Block(fmt.Sprintf("%.600s", summary))
		text += "\n" + quoted
	}
	text += "\n" + call.Link
	left := slices.Clone(handoff.To)
	say := func(to channels.Address, evenIfNobody bool) {
		draft, marks := delivery.Draft{To: to, From: call.Agent.Identity()}, ""
		left = slices.DeleteFunc(left, func(p rules.Principal) bool {
			if p.Platform != to.Account.Platform || len(draft.Mentions) == channels.MaxMentions {
				return false
			}
			mention, mentionErr := d.mention(tx, p)
			marks, draft.Mentions, err = marks+channels.MentionMark(len(draft.Mentions))+" ", append(draft.Mentions, mention), errors.Join(err, mentionErr)
			return true
		})
		if draft.Text = marks + text; marks != "" || evenIfNobody {
			drafts = append(drafts, draft)
		}
	}
	if !call.From.Direct && call.From.Chat != "" {
		say(call.From, false)
	}
	if room, found := d.staffRoom(handoff.Room, call.From.Account); found && room.Place != call.From.Place {
		say(room, true)
	}
	for _, to := range d.Gate.DirectAddresses(left, call.From.Account) {
		drafts = append(drafts, delivery.Draft{To: to, From: call.Agent.Identity(), Text: text})
	}
	return drafts, err
}

func (d Desk) mention(tx Tx, p rules.Principal) (channels.Mention, error) {
	if p.IsRole() {
		return channels.Mention{Kind: channels.OfRole, ID: p.ID}, nil
	}
	person, err := tx.People().Get(p.String())
	return channels.Mention{Kind: channels.OfPerson, ID: p.ID, Name: cmp.Or(person.Name, "🔔")}, err
}

func (d Desk) staffRoom(room string, preferred channels.Account) (to channels.Address, found bool) {
	platform, chat, _ := strings.Cut(room, ":")
	to.Chat, to.Thread, _ = strings.Cut(chat, ":")
	if to.Account = preferred; string(preferred.Platform) == platform {
		return to, room != ""
	}
	account, found := d.Gate.Accounts.On(channels.Platform(platform), "")
	if found {
		to.Account = account.Channel.Account()
	}
	return to, found
}
