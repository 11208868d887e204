package agents

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"parley/agents/llm"
	"parley/agents/session"
	"parley/internal/mask"
	"parley/scope"
)

// ask gets the model's next message, and stages it.
func (t *Turn) ask(ctx context.Context, models *llm.Failover) (llm.Response, error) {
	return models.Do(ctx, func(model llm.Model) (llm.Response, error) {
		if err := t.makeRoom(ctx, model); err != nil {
			return llm.Response{}, err
		}
		for tried := map[llm.Failure]bool{}; ; {
			response, err := t.request(ctx, model, nil)
			if refused, ok := errors.AsType[*llm.Error](err); ok && refused.MaxOutputTokens > 0 {
				response, err = t.request(ctx, llm.WithOutputLimit(model, refused.MaxOutputTokens), nil)
			}
			failure := failureOf(err)
			if failure == "" {
				return response, err
			}
			mended, mendErr := t.mend(ctx, model, failure, tried[failure])
			if tried[failure] = true; mendErr != nil {
				return response, mendErr
			} else if !mended {
				return response, err
			}
		}
	})
}

func failureOf(err error) llm.Failure {
	if failed, ok := errors.AsType[*llm.Error](err); ok {
		return failed.Failure
	}
	return ""
}

// longHistory is the size from which length may be why a request is refused for no known reason.
const longHistory = 8 << 10

// mend changes the request so that the model may take it after all.
func (t *Turn) mend(ctx context.Context, model llm.Model, failure llm.Failure, triedBefore bool) (mended bool, err error) {
	state := t.journal.state
	header, window := state.Header(), state.Window(model.Spec())
	switch {
	case failure == llm.Overflow:
		return t.compact(ctx, model, window.Room, !triedBefore)
	case triedBefore:
		return false, nil
	case failure == llm.BadRequest && state.EarlierSize() >= longHistory:
		if mended, err = t.compact(ctx, model, min(window.Room, window.Size*3/4), true); failureOf(err) != "" {
			return mended, nil // the first refusal is the one to report
		}
		return mended, err
	case failure == llm.NoAnswer, failure == llm.CallAsText:
		return true, nil
	case failure == llm.NoImages:
		header.BlindModel = model.Spec().Name()
	case failure == llm.NoTools:
		header.ToollessModels = append(slices.Clip(header.ToollessModels), model.Spec().Name())
	case failure != llm.StaleReasoning:
		return false, nil
	}
	t.journal.stage(header) // a new prefix also leaves the old reasoning behind
	return true, nil
}

// request makes one model call, for a summary or else for the conversation's next message. It sends
// nothing that is not paid for and in the log first.
func (t *Turn) request(ctx context.Context, model llm.Model, summary *session.SummaryRequest) (llm.Response, error) {
	state := t.journal.state
	step := session.StepStart{Model: model.Spec(), Summary: summary, CacheKey: string(t.session.ID)}
	request := state.Request(step)
	step.Size = session.Size(request)
	tokens := state.MostTokens(step)
	if response, err := t.send(ctx, model, step, request, t.session.Meter.Presume(step.Model, tokens)); !errors.Is(err, ErrTight) {
		return response, err
	}
	reservation, err := t.session.Meter.Reserve(ctx, step.Model, tokens) // which may wait, or shorten the answer
	if errors.Is(err, ErrOverBudget) {
		return llm.Response{}, err
	} else if err != nil {
		return llm.Response{}, storageError{err}
	}
	return t.send(ctx, model, step, request, reservation)
}

func (t *Turn) send(ctx context.Context, model llm.Model, step session.StepStart, request llm.Request, reservation Reservation) (llm.Response, error) {
	summary, used := step.Summary, &llm.Usage{}
	defer func() { reservation.Settle(used) }()

	step.MaxOutputTokens, request.MaxOutputTokens = reservation.MaxOutputTokens, reservation.MaxOutputTokens
	body, err := model.Encode(request)
	if err != nil {
		return llm.Response{}, fmt.Errorf("encode the request for %s: %w", step.Model.Name(), err)
	}
	step.Hash = hash(body)
	if err := t.journal.try(ctx, session.Batch{}, step); err != nil {
		return llm.Response{}, err
	}
	response, err := t.stream(ctx, model, body, summary == nil)
	if used = billed(step, response, err); err == nil && summary == nil {
		err = t.unusable(response)
	}
	if failure := failureOf(err); failure != "" {
		t.logger.Warn("model request failed", "model", step.Model.Name(), "error", err)
		t.journal.stage(session.StepEnd{Usage: response.Usage, Failure: failure})
	} else if err == nil {
		if summary == nil {
			t.journal.stage(session.AssistantMessage{Message: response.Message})
		}
		t.journal.stage(session.StepEnd{Usage: response.Usage, Finish: response.Finish})
	}
	return response, err
}

// unusable returns the failure of an answer that would leave its asker with nothing.
func (t *Turn) unusable(response llm.Response) error {
	text, turn := response.Message.Text, t.journal.turn()
	switch {
	case len(response.Message.Calls) > 0:
		return nil
	case session.WritesCall(text, t.toolbox.offered.Has):
		return &llm.Error{Failure: llm.CallAsText, Err: errors.New("the model wrote a tool call as text")}
	case response.Finish != llm.Complete, turn.Artifacts > 0, t.options.Mode == scope.PlanMode && len(turn.Todos) > 0:
		return nil
	}
	if visible, silent := (session.Answer{Text: text, Asides: turn.Asides}).Visible(); visible == "" && !silent {
		return &llm.Error{Failure: llm.NoAnswer, Err: errors.New("the answer is empty")}
	}
	return nil
}

func (t *Turn) stream(ctx context.Context, model llm.Model, body []byte, inConversation bool) (llm.Response, error) {
	var onText func(string)
	secrets, written := t.agent.settings.Secrets, &deltaWriter{turn: t}
	if inConversation {
		t.emit(AgentPreStep, "")
		if t.session.Host.ThinksUnmarked(ctx, model.Spec().Name()) {
			_, _ = written.Write([]byte("<think>"))
		}
		deltas := mask.NewWriter(written, secrets)
		defer func() { _ = deltas.Flush() }()
		onText = func(text string) { _, _ = deltas.Write([]byte(text)) }
	}
	response, err := model.Stream(ctx, body, onText)
	response.Message.Text = mask.Text(response.Message.Text, secrets)
	if err != nil && ctx.Err() != nil {
		t.keepPartial(ctx, session.VisibleSoFar(written.text.String()))
	}
	return response, err
}

// keepPartial logs what people have read of a message that is cut off.
func (t *Turn) keepPartial(ctx context.Context, text string) {
	if text != "" {
		t.journal.stage(session.AssistantPartial{Text: text})
		_ = t.journal.commit(context.WithoutCancel(ctx), nil) // the turn is opened anew either way
	}
}

// deltaWriter takes every write.
type deltaWriter struct {
	turn *Turn
	text strings.Builder
}

func (w *deltaWriter) Write(text []byte) (int, error) {
	w.turn.emit(TextDelta, string(text))
	return w.text.Write(text)
}

// billed returns what a call used, or nil if it broke off after the provider may have begun to charge.
func billed(step session.StepStart, response llm.Response, err error) *llm.Usage {
	const bytesPerToken = 3 // on the dear side
	switch failure, _ := errors.AsType[*llm.Error](err); {
	case err != nil && llm.IsUnbilled(err):
		return &llm.Usage{}
	case failure != nil && failure.Early:
		return &llm.Usage{Input: step.Size / bytesPerToken}
	case err != nil:
		return nil
	case response.Usage == llm.Usage{}: // some servers report none
		answer := llm.Request{Messages: []llm.Message{response.Message}}
		return &llm.Usage{Input: step.Size / bytesPerToken, Output: session.Size(answer) / bytesPerToken}
	default:
		return &response.Usage
	}
}

func hash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}
