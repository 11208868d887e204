package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"parley/agents/llm"
)

const maxDetailRunes = 500

// statusOfType gives an error inside a stream the status that it would have had before it.
var statusOfType = map[string]int{
	"invalid_request_error": http.StatusBadRequest,
	"invalid_prompt":        http.StatusBadRequest,
	"invalid_image":         http.StatusBadRequest,
	"authentication_error":  http.StatusUnauthorized,
	"permission_error":      http.StatusForbidden,
	"not_found_error":       http.StatusNotFound,
	"request_too_large":     http.StatusRequestEntityTooLarge,
	"rate_limit_error":      http.StatusTooManyRequests,
	"rate_limit_exceeded":   http.StatusTooManyRequests,
}

// Failed returns the error with which a call ends: ctx's if it has ended, or else an [*llm.Error].
func (c Client) Failed(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[*llm.Error](err); ok {
		return failure
	}
	return c.unavailable(err, false)
}

func (c Client) unavailable(err error, unbilled bool) error {
	return &llm.Error{Failure: llm.Unavailable, Unbilled: unbilled, Err: errors.New(c.printable(err.Error()))}
}

// eventFailure classifies an event that reports an error in the middle of a stream.
func (c Client) eventFailure(event []byte, early bool) error {
	detail := readDetail(event)
	code := strings.Trim(string(detail.Code), `"`)
	status, _ := strconv.Atoi(code)
	if status < 400 || status > 599 {
		status = cmp.Or(statusOfType[code], statusOfType[detail.Type], http.StatusInternalServerError)
	}
	return &llm.Error{
		Failure: classify(c.request, status, event), Early: early,
		Err: errors.New("during the answer: " + c.printable(detail.Message)),
	}
}

func (c Client) refusal(response *http.Response, body []byte) error {
	status, message := response.StatusCode, c.printable(readDetail(body).Message)
	if status < http.StatusBadRequest {
		message = "the answer is no event stream, so check the provider's baseUrl and api: " + message
	} else if status == http.StatusNotFound {
		message += " (check the model's name and the provider's baseUrl)"
	}
	return &llm.Error{
		Failure:         classify(c.request, status, body),
		MaxOutputTokens: outputLimit(c.request, body),
		Unbilled:        turnedAway(status),
		RetryAfter:      retryAfter(response.Header, body),
		Err:             fmt.Errorf("HTTP %d: %s", status, message),
	}
}

// turnedAway is false for a success of the wrong form, and for a proxy that gave up waiting for the
// model, which may have gone on working.
func turnedAway(status int) bool {
	const cloudflareTimeout = 524
	return status >= http.StatusMultipleChoices && status != http.StatusGatewayTimeout && status != cloudflareTimeout
}

type errorDetail struct {
	Message string          `json:"message"`
	Type    string          `json:"type"`
	Code    json.RawMessage `json:"code"` // a word or a number
}

// readDetail reads the usual error object, under "error" or by itself. Any other body is its own message.
func readDetail(body []byte) errorDetail {
	var usual struct {
		errorDetail
		Error *errorDetail `json:"error"`
	}
	err := json.Unmarshal(body, &usual)
	detail := *cmp.Or(usual.Error, &usual.errorDetail)
	if err != nil || detail.Message == "" {
		detail.Message = string(body)
	}
	return detail
}

// printable returns one short line without the key, which some servers quote back.
func (c Client) printable(text string) string {
	if c.key != "" {
		text = strings.ReplaceAll(text, c.key, "[key]")
	}
	return fmt.Sprintf("%.*s", maxDetailRunes, strings.Join(strings.Fields(text), " "))
}

// Gemini names its wait in the body.
var retryDelay = regexp.MustCompile(`"retryDelay":\s*"([\d.]+s)"`)

func retryAfter(header http.Header, body []byte) time.Duration {
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(time.Until(date), 0)
	}
	waits := []string{header.Get("Retry-After-Ms") + "ms", header.Get("Retry-After") + "s"}
	if match := retryDelay.FindSubmatch(body); match != nil {
		waits = append(waits, string(match[1]))
	}
	for _, text := range waits {
		if wait, err := time.ParseDuration(text); err == nil {
			return max(wait, 0)
		}
	}
	return 0
}
