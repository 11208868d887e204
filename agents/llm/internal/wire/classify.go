package wire

import (
	"bytes"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"parley/agents/llm"
)

// A sign tells a kind of failure, by one of its statuses or by its words.
type sign struct {
	failure  llm.Failure
	statuses []int
	words    *regexp.Regexp
	// about, if set, is what the request must hold.
	about *regexp.Regexp
}

// signs are tried in order. Providers share statuses between unlike failures, and tell them apart only in words.
var signs = sync.OnceValue(func() []sign {
	anyOf := func(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }
	// Within a text, these quotes would be escaped.
	images, tools := anyOf(`\{"type":"(input_)?image`), anyOf(`,"tools":\[`)
	return []sign{
		{failure: llm.OutOfCredit, statuses: []int{http.StatusPaymentRequired}, words: anyOf(
			`insufficient_quota`, `billing_error`, `billing_hard_limit`, `credit balance`, `insufficient (account )?(balance|credits|funds)`,
			`spend_limit_reached`, `specified (workspace )?api usage limits`, `exceeded_current_quota`, `arrearage`, `key limit exceeded`,
			`all available credits`, `have any credits`, `credits are depleted`, `monthly spending (cap|limit)`, `余额不足`,
		)},
		{failure: llm.NoQuota, words: anyOf(
			`\blimit:? 0(,|\\n|"|\s|\.\D|$)`, `"quota_?(limit_)?value\\?": ?\\?"0\\?"`, `rate limit of 0 `, `have a free quota tier`,
			`plan does not (yet )?include`, `must be verified to`,
		)},
		// No wait makes room for a request that is larger than a whole minute's tokens.
		{failure: llm.Overflow, words: anyOf(`request too large for`)},
		{failure: llm.RateLimited, statuses: []int{http.StatusTooManyRequests}},
		{failure: llm.Unauthorized, statuses: []int{http.StatusUnauthorized}, words: anyOf(
			`api key not valid`, `api_key_invalid`, `valid api key`, `incorrect api key`,
		)},
		{failure: llm.UnknownModel, words: anyOf(`model[_ ]not[_ ]found`, `model_decommissioned`, `not have access to (the )?model`)},
		{failure: llm.Unauthorized, statuses: []int{http.StatusForbidden}},
		{failure: llm.Overflow, words: anyOf(
			`context[_ ](length|window|size|limit)`, `(prompt|input) (is )?too long`, `maximum prompt length`, `prompt exceeds max length`,
			`input token count`, `prompt token count`, `reduce the length`, `model token limit`, `range of input length`,
			`(maximum|max) (allowed )?input (length|tokens)`, `input (length|tokens) exceed`, `exceeds? the maximum number of tokens`,
			`too many (input )?tokens[^,]`, `maximum model length`, `max_(seq_len|model_len|prompt_tokens)`, `max_new_tokens.{0,3} must be <=`,
			`exceeds? max message tokens`, `prompt ?超长`,
		)},
		{failure: llm.NoTools, about: tools, words: anyOf(
			`(not|n't|that) support (tools|tool[ _-]?(use|call)|function[ _-]?call)`, `--enable-auto-tool-choice`, `requires --jinja`,
			`(tools|tool[ _-]?(use|calls?|calling)|function[ _-]?(calls?|calling))\W{0,3} (is |are )?(not (currently )?(supported|enabled)|unsupported)`,
			`(unsupported param(eter)?|unrecognized request argument supplied): \W{0,2}tools\b[^\[.]`, `function tools with reasoning_effort`,
		)},
		{failure: llm.NoImages, about: images, statuses: []int{http.StatusRequestEntityTooLarge}, words: anyOf(
			`image input`, `support image`, `process image`, `image_url`, `multi-?modal`,
		)},
		{failure: llm.Overflow, statuses: []int{http.StatusRequestEntityTooLarge}},
		{failure: llm.StaleReasoning, words: anyOf(`encrypted[ _]content`, `item with id 'rs_`, `required ('reasoning'|following) item`)},
		{failure: llm.Unavailable, statuses: []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusInternalServerError}},
		{failure: llm.UnknownModel, statuses: []int{http.StatusNotFound, http.StatusGone}, words: anyOf(
			`not a valid model`, `(invalid|unknown|unsupported|no such)[ _]model\b`, `model[_ ]not[_ ](exist|available|supported)`,
			`\bmodel\b.{0,80}(does not exist|no longer (available|supported)|end of life|(been|is|was) (decommissioned|retired|discontinued))`,
			`\bmodel\b.{0,80}(been|was) deprecated`, `supported api model names`, `non-serverless model`, `模型不存在`,
		)},
		{failure: llm.StaleReasoning, words: anyOf(
			`signature`, `bound to a different conversation`, "thinking`? block", `redacted_thinking`, `reasoning_(content|details)`,
		)},
		// Servers have no common words for this, and a refused image would spoil every later request.
		{failure: llm.NoImages, about: images, statuses: []int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}},
	}
})

func classify(request []byte, status int, body []byte) llm.Failure {
	text, status := bytes.ToLower(body), min(status, http.StatusInternalServerError)
	for _, s := range signs() {
		if (slices.Contains(s.statuses, status) || s.words != nil && s.words.Match(text)) && (s.about == nil || s.about.Match(request)) {
			return s.failure
		}
	}
	return llm.BadRequest
}

// leastOutputTokens is the shortest answer that is worth asking for.
const leastOutputTokens = 256

var (
	askedOutput = regexp.MustCompile(`"max_(?:completion_|output_)?tokens":(\d+)`)
	// Each names what was asked for and what is allowed: by the balance, by a minute's tokens, or by the model.
	overdrafts = sync.OnceValue(func() []*regexp.Regexp {
		return []*regexp.Regexp{
			regexp.MustCompile(`requested up to (?P<asked>\d+) tokens, but can only afford (?P<allowed>\d+)`),
			regexp.MustCompile(`Request too large for .*Limit (?P<allowed>\d+), Requested (?P<asked>\d+)`),
			regexp.MustCompile(`max_tokens: (?P<asked>\d+) (?:>|\\u003e) (?P<allowed>\d+)`),
			regexp.MustCompile(`too large: (?P<asked>\d+)\. This model supports at most (?P<allowed>\d+)`),
		}
	})
)

// outputLimit returns the output limit with which a refused request may pass, or 0 if the refusal names none.
func outputLimit(request, body []byte) int {
	number := func(digits []byte) int {
		n, _ := strconv.Atoi(string(digits)) // One that is out of range gives a limit that is, too.
		return n
	}
	for _, overdraft := range overdrafts() {
		match := overdraft.FindSubmatch(body)
		if match == nil {
			continue
		}
		excess := number(match[overdraft.SubexpIndex("asked")]) - number(match[overdraft.SubexpIndex("allowed")])
		if sent := askedOutput.FindSubmatch(request); sent != nil && excess > 0 && number(sent[1])-excess >= leastOutputTokens {
			return number(sent[1]) - excess
		}
	}
	return 0
}
