package delivery

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"parley/channels"
)

const revisionTimeout = 10 * time.Second

// errand is a request that nothing depends on, and that is made only if the platform's rates have
// room for it now. In a cluster it goes to the node that has the account, and with it the pace.
type errand struct {
	// Edits is the message to change into Reply. Without one, Reply is a draft or, if it has no
	// Preview, the address of a sign of typing.
	Edits string         `json:"edits,omitempty"`
	Reply channels.Reply `json:"reply"`
}

// Outcome is what came of showing a preview. The zero Outcome says that it did not show this time.
type Outcome struct {
	Shown bool `json:"shown,omitempty"`
	// Rejected says that another try is of no use.
	Rejected   bool          `json:"rejected,omitempty"`
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

func errandsOf(account channels.Account) string { return "errands of " + account.String() }

// Show edits a message into a preview or, given no id, shows that as a draft. It cannot be cancelled,
// or it might land after the finished reply.
func (c *Courier) Show(messageID string, preview channels.Reply) Outcome {
	ctx, cancel := context.WithTimeout(c.ctx, revisionTimeout)
	defer cancel()
	return c.send(ctx, errand{Edits: messageID, Reply: preview})
}

func (c *Courier) send(ctx context.Context, e errand) (outcome Outcome) {
	if c.cluster == nil {
		return c.run(ctx, e)
	}
	request, err := json.Marshal(e)
	if err != nil {
		return Outcome{}
	}
	answer, err := c.cluster.Call(ctx, errandsOf(e.Reply.To.Account), request)
	if err != nil || json.Unmarshal(answer, &outcome) != nil {
		return Outcome{}
	}
	return outcome
}

// answerErrand answers with nothing if it has not tried.
func (r *round) answerErrand(ctx context.Context, request []byte) []byte {
	var e errand
	if json.Unmarshal(request, &e) != nil || !r.valid() {
		return nil
	}
	answer, _ := json.Marshal(r.run(ctx, e)) // plain fields cannot fail
	return answer
}

// run leaves a wait that the platform asks for to the caller, so that it holds up no finished reply.
func (c *Courier) run(ctx context.Context, e errand) Outcome {
	to := e.Reply.To
	account := c.account(to.Account)
	if account == nil {
		return Outcome{}
	}
	editor, canEdit := account.channel.(channels.Editor)
	drafter, canDraft := account.channel.(channels.Drafter)
	var err error
	switch isDraft := e.Edits == "" && e.Reply.Preview != nil; {
	case e.Edits != "" && canEdit && account.pacer.spare(to):
		err = editor.Edit(ctx, e.Edits, e.Reply)
	case isDraft && canDraft && account.pacer.spare(to):
		err = drafter.Draft(ctx, e.Reply)
	// Signs have no pace of their own, so they give way when replies have used up the account's.
	case e.Edits == "" && !isDraft && account.pacer.overall.Allow():
		err = account.channel.Typing(ctx, to)
	default:
		return Outcome{}
	}
	if err != nil && ctx.Err() == nil {
		c.logger.Debug("could not show typing or a preview", "account", to.Account.String(), "error", err)
	}
	if refused, ok := errors.AsType[*channels.SendError](err); ok {
		return Outcome{Rejected: refused.Refusal == channels.Rejected, RetryAfter: refused.RetryAfter}
	}
	return Outcome{Shown: err == nil}
}
