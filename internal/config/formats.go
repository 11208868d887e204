package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"parley/agents/knowledge"
	"parley/agents/tools"
)

// stringParser picks the check for a string by its key's name, which means the same in any section.
func stringParser(key string) parser {
	switch key {
	case "token":
		return trimmed(parseToken)
	case "apiKey":
		return trimmed(parseKey)
	case "id", "agentId", "accountId", "guildId", "teamId", "roles", "to":
		return trimmed(parseID)
	case "allowFrom":
		return trimmed(parseUserID)
	case "apiUrl", "baseUrl", "avatarUrl", "publicUrl", "url", "site", "serverUrl", "httpUrl":
		return trimmed(parseWebURL)
	case "issuer", "authServerMetadataUrl", "authorizationUrl", "authorizationEndpoint", "tokenUrl", "tokenEndpoint",
		"registrationUrl", "registrationEndpoint", "revocationUrl", "revocationEndpoint":
		return trimmed(parseEndpoint)
	case "resource":
		return trimmed(parseResource)
	case "encryptionKey":
		return trimmed(parseEncryptionKey)
	case "accessKey", "secretKey":
		return trimmed(parseKey)
	case "redisUrl":
		return trimmed(parseRedisURL)
	case "proxy":
		return trimmed(parseProxy)
	case "listen":
		return trimmed(parseListen)
	case "timezone":
		return trimmed(parseZone)
	case "include", "exclude":
		return trimmed(func(v scalar) (string, error) { return v.text, knowledge.CheckPattern(v.text) })
	case "allow", "deny", "ask":
		return trimmed(parseToolPattern)
	case "systemPrompt", "systemPromptPrefix", "prompt", "message", "args":
		return func(v scalar) (any, error) { return v.text, nil }
	}
	return trimmed(func(v scalar) (string, error) { return v.text, nil })
}

func isSecret(key string) bool {
	return slices.Contains([]string{"token", "apiKey", "clientSecret", "encryptionKey", "accessKey", "secretKey", "secret"}, key)
}

// trimmed ignores the space around a value. An empty one is kept, to clear one that is inherited.
func trimmed(parse func(scalar) (string, error)) parser {
	return func(v scalar) (any, error) {
		if v.text = strings.TrimSpace(v.text); v.text == "" {
			return "", nil
		}
		return parse(v)
	}
}

func parseKey(v scalar) (string, error) {
	if strings.ContainsFunc(v.text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("holds a line break, a curly quote or another character that no key has; copy it again")
	}
	return v.text, nil
}

func parseToken(v scalar) (string, error) {
	v.text = strings.TrimPrefix(v.text, "Bot ") // as in a header, which people copy it from
	if strings.ContainsAny(v.text, ` "'`) {
		return "", errors.New("holds a space or a quote, which no token has; copy it again")
	}
	return parseKey(v)
}

var (
	fraction = regexp.MustCompile(`^[-+]?\d+\.\d*$`)
	exponent = regexp.MustCompile(`^[-+]?\d+(\.\d+[eE][-+]?|[eE][-+])\d+$`)
)

func parseID(v scalar) (string, error) {
	switch {
	case exponent.MatchString(v.text), v.bare && fraction.MatchString(v.text):
		return "", fmt.Errorf("%s is a floating-point number, which may have lost digits; write the whole id, in quotes", v.quoted)
	case strings.ContainsFunc(v.text, func(r rune) bool { return unicode.IsSpace(r) || r == ',' }):
		return "", fmt.Errorf("%s holds a space or a comma; write one id, or a list such as [1001, 1002] where several are allowed", v.quoted)
	case strings.ContainsFunc(v.text, func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune("“”‘’−–", r) }):
		return "", fmt.Errorf("%s holds a curly quote, a long dash or an invisible character; type it again", v.quoted)
	}
	return v.text, nil
}

func parseUserID(v scalar) (string, error) {
	switch {
	case v.text == "*":
		return "", errors.New(`"*" is not a user id; to let everyone write to the bot, set dmPolicy: open`)
	case strings.ContainsAny(v.text, "@:"):
		return "", fmt.Errorf("%s is not a user id; write the id that /whoami shows, without the channel's name", v.quoted)
	}
	return parseID(v)
}

// isURL gives no error, because the parser's would quote a password.
func isURL(text string, schemes ...string) bool {
	parsed, err := url.Parse(text)
	return err == nil && parsed.Hostname() != "" && slices.Contains(schemes, parsed.Scheme)
}

func parseWebURL(v scalar) (string, error) {
	if !isURL(v.text, "http", "https") {
		return "", errors.New("is not a web address; write one that starts with https:// or http://")
	}
	return v.text, nil
}

func parseProxy(v scalar) (string, error) {
	if !isURL(v.text, "http", "https", "socks5", "socks5h") {
		return "", errors.New("is not a proxy's address; write one such as http://host:3128 or socks5://host:1080, with any password percent-encoded")
	}
	return v.text, nil
}

func parseListen(v scalar) (string, error) {
	_, port, _ := net.SplitHostPort(v.text)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(v.text, "/ ") {
		return "", fmt.Errorf("%s is not a host and port; write one such as 127.0.0.1:8001", v.quoted)
	}
	return v.text, nil
}

func parseZone(v scalar) (string, error) {
	for _, name := range []string{"Local", "UTC"} {
		if strings.EqualFold(v.text, name) {
			return name, nil
		}
	}
	if _, err := time.LoadLocation(v.text); err != nil {
		return "", fmt.Errorf("%s is not a time zone; write an IANA name such as Europe/Berlin, or UTC or Local", v.quoted)
	}
	return v.text, nil
}

func parseToolPattern(v scalar) (string, error) {
	if err := tools.CheckPattern(v.text); err != nil {
		return "", v.unquoted(err)
	}
	return v.text, nil
}
