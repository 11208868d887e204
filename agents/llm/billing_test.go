package llm_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"

	"parley/agents/llm"
	"parley/agents/llm/llmtest"
)

func TestCost(t *testing.T) {
	t.Parallel()
	usage := llm.Usage{Input: 2_000_000, Output: 1_000_000}
	priced := llm.Spec{Price: &llm.Price{Input: 1, Output: 5}}
	if got, unknown := priced.Cost(usage), (llm.Spec{}).Cost(usage); got != 7 || unknown != 0 {
		t.Errorf("got %v, and %v without a price", got, unknown)
	}
}

func TestOnlyARefusalIsUnbilled(t *testing.T) {
	eachProvider(t, func(t *testing.T, r *rig) {
		for _, test := range []struct {
			reply llmtest.Reply
			want  bool
		}{
			{llmtest.Reply{Status: 400}, true},
			{llmtest.Reply{Status: 429}, true},
			{llmtest.Reply{Status: 500}, true},
			{llmtest.Reply{Status: 504}, false},
			{llmtest.Reply{Text: "half", Cut: true}, false},
			{llmtest.Reply{Raw: `{"choices":[]}`}, false},
			{llmtest.Reply{Raw: "event: error\ndata: {\"error\":{\"code\":429}}\n\n"}, false},
		} {
			if _, err := r.answer(test.reply); err == nil || llm.IsUnbilled(fmt.Errorf("wrapped: %w", err)) != test.want {
				t.Errorf("%+v: %v should be unbilled: %v", test.reply, err, test.want)
			}
		}
		if llm.IsUnbilled(nil) || llm.IsUnbilled(context.Canceled) {
			t.Error("a success or a cancelled call counts as unbilled")
		}
	})
}

func TestALostCallIsUnbilledOnlyIfItNeverConnected(t *testing.T) {
	hangUp := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	eachProvider(t, func(t *testing.T, r *rig) {
		// The second server's certificate is not trusted, so no request is ever written to it.
		for server, want := range map[*httptest.Server]bool{httptest.NewServer(hangUp): false, httptest.NewTLSServer(hangUp): true} {
			r.endpoint.BaseURL = server.URL
			_, err := r.model().Stream(t.Context(), r.encode(hello), nil)
			if server.Close(); failureOf(t, err).Failure != llm.Unavailable || llm.IsUnbilled(err) != want {
				t.Errorf("%v should be unbilled: %v", err, want)
			}
		}
	})
}

func TestFailoverIsUnbilledOnlyIfEveryAttemptWas(t *testing.T) {
	t.Parallel()
	for _, firstUnbilled := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			unbilled := firstUnbilled
			_, err := llm.NewFailover([]llm.Model{llm.Echo()}).Do(t.Context(), func(llm.Model) (llm.Response, error) {
				defer func() { unbilled = true }()
				return llm.Response{}, &llm.Error{Failure: llm.Unavailable, Unbilled: unbilled, Err: http.ErrAbortHandler}
			})
			if llm.IsUnbilled(err) != firstUnbilled {
				t.Errorf("%v should be unbilled: %v", err, firstUnbilled)
			}
		})
	}
}
