package slack

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	slackapi "github.com/slack-go/slack"

	"parley/channels/dial"
)

const (
	requestTimeout  = 30 * time.Second
	transferTimeout = 10 * time.Minute
	largestAnswer   = 16 << 20
)

// webAPI is all that the adapter calls with the bot token. A test calls each method, and checks that
// manifest.yaml grants the scopes that it needs.
type webAPI interface {
	AuthTestContext(context.Context) (*slackapi.AuthTestResponse, error)
	GetUserInfoContext(context.Context, string, ...slackapi.GetUserInfoOption) (*slackapi.User, error)
	GetUserGroupMembersContext(context.Context, string, ...slackapi.GetUserGroupMembersOption) ([]string, error)
	GetUserGroupsContext(context.Context, ...slackapi.GetUserGroupsOption) ([]slackapi.UserGroup, error)
	GetConversationInfoContext(context.Context, *slackapi.GetConversationInfoInput) (*slackapi.Channel, error)
	GetConversationsForUserContext(context.Context, *slackapi.GetConversationsForUserParameters) ([]slackapi.Channel, string, error)
	GetUsersInConversationContext(context.Context, *slackapi.GetUsersInConversationParameters) ([]string, string, error)
	AddReactionContext(context.Context, string, slackapi.ItemRef) error
	OpenConversationContext(context.Context, *slackapi.OpenConversationParameters) (*slackapi.Channel, bool, bool, error)
	PostMessageContext(context.Context, string, ...slackapi.MsgOption) (string, string, error)
	UpdateMessageContext(context.Context, string, string, ...slackapi.MsgOption) (string, string, string, error)
	DeleteMessageContext(context.Context, string, string) (string, string, error)
	StartStreamContext(context.Context, string, ...slackapi.MsgOption) (string, string, error)
	AppendStreamContext(context.Context, string, string, ...slackapi.MsgOption) (string, string, error)
	StopStreamContext(context.Context, string, string, ...slackapi.MsgOption) (string, string, error)
	SetAgentSessionStatusContext(context.Context, slackapi.AgentSessionSetStatusParameters) (*slackapi.AgentSessionSetStatusResponse, error)
	SetAssistantThreadsStatusContext(context.Context, slackapi.AssistantThreadsSetStatusParameters) error
	GetUploadURLExternalContext(context.Context, slackapi.GetUploadURLExternalParameters) (*slackapi.GetUploadURLExternalResponse, error)
	CompleteUploadExternalContext(context.Context, slackapi.CompleteUploadExternalParameters) (*slackapi.CompleteUploadExternalResponse, error)

	Page(context.Context, listing) (page, error)
	File(ctx context.Context, id string) (sharedFile, error)
}

// client reads messages and files into the types that events use, so that both give the same facts.
// The library does the rest.
type client struct {
	*slackapi.Client
	http            *httpClient
	endpoint, token string
}

func newClient(token, endpoint string, through *httpClient) *client {
	library := slackapi.New(token, slackapi.OptionAPIURL(endpoint), slackapi.OptionHTTPClient(through))
	return &client{Client: library, http: through, endpoint: endpoint, token: token}
}

type apiAnswer struct {
	slackapi.SlackResponse
	Messages []post     `json:"messages"`
	File     sharedFile `json:"file"`
}

// Page fetches one page of a thread, or of a chat's top level.
func (c *client) Page(ctx context.Context, of listing) (page, error) {
	method := "conversations.history"
	if of.thread != "" {
		method = "conversations.replies"
	}
	answer, err := c.call(ctx, method, of.arguments())
	return page{posts: answer.Messages, next: answer.ResponseMetadata.Cursor}, err
}

// File describes a file as it is now.
func (c *client) File(ctx context.Context, id string) (sharedFile, error) {
	answer, err := c.call(ctx, "files.info", url.Values{"file": {id}})
	return answer.File, err
}

func (c *client) call(ctx context.Context, method string, arguments url.Values) (apiAnswer, error) {
	var answer apiAnswer
	arguments.Set("token", c.token)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint+method, strings.NewReader(arguments.Encode()))
	if err != nil {
		return answer, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := c.http.Do(request)
	if err != nil {
		return answer, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return answer, statusError(response)
	}
	if err := ignoreTypeError(json.NewDecoder(response.Body).Decode(&answer)); err != nil {
		return answer, err
	}
	if !answer.Ok && answer.Err() == nil {
		return answer, errors.New("the answer tells of neither success nor failure")
	}
	return answer, answer.Err()
}

// ignoreTypeError ignores a field of an unexpected type, which leaves the others filled. One odd field
// must not cost its message or page.
func ignoreTypeError(err error) error {
	if _, surprising := errors.AsType[*json.UnmarshalTypeError](err); surprising {
		return nil
	}
	return err
}

func statusError(response *http.Response) error {
	return slackapi.StatusCodeError{Code: response.StatusCode, Status: response.Status}
}

// httpClient bounds each request's time and its answer's size, and never repeats a request.
type httpClient struct {
	client http.Client
}

func newHTTPClient(transport dial.Transport, timeout time.Duration) *httpClient {
	return &httpClient{client: http.Client{
		Transport: transport,
		Timeout:   timeout,
		// The token is in the body, which a redirect would take to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (c *httpClient) Do(request *http.Request) (*http.Response, error) {
	response, err := c.stream(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, largestAnswer)
	}
	return response, err
}

// stream leaves the answer's size to the caller. It reports every 429 as a rate limit, which the
// library does only if Retry-After holds a number.
func (c *httpClient) stream(request *http.Request) (*http.Response, error) {
	response, err := c.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusTooManyRequests {
		_ = response.Body.Close()
		seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
		return nil, &slackapi.RateLimitedError{RetryAfter: time.Duration(seconds) * time.Second}
	}
	return response, nil
}
