package threads

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"parley/agents/router/approvals"
	"parley/agents/router/delivery"
	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/scope"
)

// Approval is a call that waits for a decision.
type Approval struct {
	state.Approval
	// Subject is what would run. If it has characters that a screen would hide or reorder, it is quoted with escapes.
	Subject string
}

func describe(approval state.Approval) Approval {
	subject := approvals.Subject(approval.Call)
	if strings.ContainsFunc(subject, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }) {
		subject = strconv.Quote(subject)
	}
	return Approval{approval, subject}
}

// Approvals lists what waits in the user's threads, or for the operator anywhere but on other people's machines.
func (s *Service) Approvals(ctx context.Context, user User) ([]Approval, error) {
	return txn.Read(ctx, s.Router.DB(), func(tx Tx) ([]Approval, error) { return openTo(tx, user) })
}

func openTo(tx Tx, user User) (found []Approval, err error) {
	open, err := tx.Approvals().List()
	for _, approval := range open {
		if approval.IsForApprovers() && approval.Expires.After(time.Now()) && (user.Operator && approval.Connector == "" || approval.Item.Input.Speaker.ID == user.speaker().ID) {
			found = append(found, describe(approval))
		}
	}
	return found, err
}

// Decide approves or denies a call. Always also makes a standing approval of one that is approved.
func (s *Service) Decide(ctx context.Context, user User, id string, approved, always bool) (approval Approval, err error) {
	err = txn.Update(ctx, s.Router.DB(), func(c Change) error {
		open, err := openTo(c, user)
		at := slices.IndexFunc(open, func(a Approval) bool { return strings.EqualFold(a.ID, id) })
		switch {
		case err != nil:
			return err
		case at < 0:
			return ErrNoApproval
		case user.Rank < scope.Admin && open[at].Connector == "":
			return ErrAdminsOnly
		}
		approval = open[at]
		if approved && always {
			if err := c.Standing().Add(approval.Always(user.speaker().ID, time.Now())); err != nil {
				return err
			}
		}
		s.tellChat(c, approval.Approval, user, approved)
		return approvals.Decide(c, approval.Approval, user.speaker(), approved)
	})
	return approval, err
}

// tellChat lets whoever asked in a chat hear of the decision.
func (s *Service) tellChat(c Change, approval state.Approval, by User, approved bool) {
	verdict := phrases.Denied
	if approved {
		verdict = phrases.Approved
	}
	if composer := s.Router.Composer(); !approval.Item.Unattended {
		draft := delivery.Draft{To: approval.Item.ReplyTo, Text: composer.Text(verdict, phrases.Inline(by.Name), approval.ID)}
		if agent, known := s.Setup().Agents.Loaded(approval.Agent); known {
			draft.From = agent.Identity()
		}
		composer.Say(c, draft)
	}
}
