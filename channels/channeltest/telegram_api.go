package channeltest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"parley/channels"
)

// telegramMethods lists the methods that the double knows, each with its parameters.
var telegramMethods = map[string][]string{
	"getMe":               {},
	"getWebhookInfo":      {},
	"getUpdates":          {"offset", "limit", "timeout", "allowed_updates"},
	"setMyCommands":       {"commands", "scope"},
	"sendChatAction":      {"chat_id", "message_thread_id", "action"},
	"sendMessage":         {"chat_id", "message_thread_id", "text", "parse_mode", "reply_parameters", "link_preview_options", "reply_markup"},
	"sendMessageDraft":    {"chat_id", "message_thread_id", "draft_id", "text", "parse_mode"},
	"getChat":             {"chat_id"},
	"getChatMember":       {"chat_id", "user_id"},
	"setMessageReaction":  {"chat_id", "message_id", "reaction"},
	"sendPhoto":           {"chat_id", "message_thread_id", "reply_parameters", "reply_markup"},
	"sendDocument":        {"chat_id", "message_thread_id", "reply_parameters", "reply_markup"},
	"editMessageText":     {"chat_id", "message_id", "text", "parse_mode", "link_preview_options", "reply_markup"},
	"deleteMessage":       {"chat_id", "message_id"},
	"answerCallbackQuery": {"callback_query_id"},
	"getFile":             {"file_id"},
}

func (g *Telegram) serve(w http.ResponseWriter, r *http.Request) {
	if !telegramParse(r) {
		panic(http.ErrAbortHandler) // the client went away in mid-request
	}
	prefix, method := path.Split(r.URL.Path)
	if prefix == "/file/bot"+g.token+"/"+telegramFileFolder {
		prefix, method = "/bot"+g.token+"/", "file"
	}
	g.mu.Lock()
	intercept, revoked := g.intercepts[method], g.revoked
	g.mu.Unlock()

	var answer telegramAnswer
	switch {
	case revoked || prefix != "/bot"+g.token+"/":
		answer = telegramAnswer{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	case intercept != nil:
		intercept(w, r)
		return
	case method == "file":
		g.serveFile(w, r)
		return
	default:
		answer = g.answer(r, method)
	}
	if answer.malformed {
		g.t.Errorf("telegram %s: %s", method, answer.Description)
	}
	answer.write(w)
}

func (a telegramAnswer) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(a.Code, http.StatusOK))
	_ = json.NewEncoder(w).Encode(a) // the client may be gone
}

func telegramParse(r *http.Request) bool {
	if r.ParseForm() != nil {
		return false
	}
	err := r.ParseMultipartForm(telegramLargestUpload)
	return err == nil || errors.Is(err, http.ErrNotMultipart)
}

func (g *Telegram) answer(r *http.Request, method string) telegramAnswer {
	parameters, known := telegramMethods[method]
	if !known {
		return telegramMalformed("the double has no such method")
	}
	for name := range r.Form {
		if !slices.Contains(parameters, name) {
			return telegramMalformed("the double has no parameter " + name)
		}
	}
	if method == "getUpdates" {
		return g.getUpdates(r)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	switch method {
	case "setMyCommands":
		return g.setMyCommands(r.Form)
	case "sendChatAction":
		return g.sendChatAction(r.Form)
	case "sendMessage":
		return g.sendMessage(r.Form)
	case "sendMessageDraft":
		return g.sendMessageDraft(r.Form)
	case "getChat":
		return g.getChat(r.Form)
	case "getChatMember":
		return g.getChatMember(r.Form)
	case "setMessageReaction":
		return g.setMessageReaction(r.Form)
	case "sendPhoto":
		return g.sendFile(r, "photo", telegramLargestPhoto)
	case "sendDocument":
		return g.sendFile(r, "document", telegramLargestUpload)
	case "editMessageText":
		return g.editMessageText(r.Form)
	case "deleteMessage":
		return g.deleteMessage(r.Form)
	case "answerCallbackQuery":
		return g.answerCallbackQuery(r.Form)
	case "getWebhookInfo":
		return g.getWebhookInfo()
	case "getFile":
		return g.getFile(r.Form)
	}
	me := telegramBot
	me.ReadsAll = new(!g.privacyMode)
	return telegramAnswer{OK: true, Result: me}
}

func telegramMalformed(why string) telegramAnswer {
	return telegramAnswer{Code: http.StatusBadRequest, Description: "Bad Request: " + why, malformed: true}
}

// telegramRefused is a refusal that a correct client can earn.
func telegramRefused(why string) telegramAnswer {
	return telegramAnswer{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

func telegramNotFound(what string) telegramAnswer { return telegramRefused(what + " not found") }

func (g *Telegram) getUpdates(r *http.Request) telegramAnswer {
	offset, badOffset := strconv.ParseInt(cmp.Or(r.Form.Get("offset"), "0"), 10, 64)
	limit, badLimit := strconv.Atoi(cmp.Or(r.Form.Get("limit"), "100"))
	seconds, badTimeout := strconv.Atoi(cmp.Or(r.Form.Get("timeout"), "0"))
	// A negative offset is valid, but throws updates away.
	if errors.Join(badOffset, badLimit, badTimeout) != nil || offset < 0 || limit < 1 || limit > 100 || seconds > 50 {
		return telegramMalformed("offset, limit or timeout is out of range in " + r.Form.Encode())
	}
	if allowed := r.Form.Get("allowed_updates"); allowed != "" {
		var kinds []string
		if json.Unmarshal([]byte(allowed), &kinds) != nil {
			return telegramMalformed("allowed_updates is no list")
		}
		g.mu.Lock()
		g.allowedUpdates = kinds
		g.mu.Unlock()
	}
	updates, err := g.updates.poll(r.Context(), offset, limit, time.Duration(seconds)*time.Second)
	if errors.Is(err, errTelegramSuperseded) {
		return telegramAnswer{Code: http.StatusConflict, Description: "Conflict: terminated by other getUpdates request"}
	}
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	return telegramAnswer{OK: true, Result: updates}
}

var telegramCommandName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

func (g *Telegram) setMyCommands(form url.Values) telegramAnswer {
	var commands []struct{ Command, Description string }
	if err := json.Unmarshal([]byte(form.Get("commands")), &commands); err != nil || len(commands) > 100 {
		return telegramMalformed("commands is not a list of at most 100")
	}
	var menu []channels.CommandInfo
	for _, entry := range commands {
		length := utf8.RuneCountInString(entry.Description)
		if !telegramCommandName.MatchString(entry.Command) || length < 1 || length > 256 {
			return telegramMalformed(fmt.Sprintf("the command %+v is invalid", entry))
		}
		menu = append(menu, channels.CommandInfo{Name: entry.Command, Description: entry.Description})
	}
	var scope struct {
		Chat json.Number `json:"chat_id"`
	}
	if err := json.Unmarshal([]byte(cmp.Or(form.Get("scope"), "{}")), &scope); err != nil {
		return telegramMalformed("scope is no object")
	}
	if g.menus == nil {
		g.menus = map[string][]channels.CommandInfo{}
	}
	g.menus[scope.Chat.String()] = menu
	return telegramAnswer{OK: true, Result: true}
}
