package config

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"time"

	"parley/agents/knowledge"
	"parley/agents/llm"
	"parley/agents/router/rules"
	"parley/channels"
	"parley/heartbeat"
	"parley/identity"
)

// A scalar is a single value as it was written, never as YAML would guess its type.
type scalar struct {
	// text has its variables expanded.
	text string
	// quoted is how a message refers to the value.
	quoted string
	// bare is set if the file has it without quotes.
	bare bool
}

// A parser gives a scalar its key's type. A nil value means that the key is not set.
type parser func(scalar) (any, error)

// chooser is the settings' types that have a fixed set of values.
type chooser interface{ Choices() []string }

// parserFor returns nil if t is not a single value.
func parserFor(key string, t reflect.Type, platforms channels.Platforms) parser {
	if t == reflect.TypeFor[string]() {
		return stringParser(key)
	}
	switch zero := reflect.New(t).Interface().(type) {
	case *bool:
		return typed(parseBool)
	case *int:
		return typed(parseCount)
	case *float64:
		return typed(parseAmount)
	case *time.Duration:
		return typed(parseDuration)
	case **regexp.Regexp:
		return parseRegexp
	case *channels.Platform:
		return choiceOf(platforms.Names())
	case *heartbeat.Target:
		return choiceOf(heartbeat.Targets(platforms.Names()))
	case *rules.Principal:
		return typed(func(v scalar) (any, error) { return parsePrincipal(key, v, platforms) })
	case chooser:
		return choiceOf(zero.Choices())
	case encoding.TextUnmarshaler:
		return typed(func(v scalar) (any, error) { return parseText(v, t) })
	}
	return nil
}

// typed ignores the space around a value, and takes an empty one, such as "${VAR:-}", as not set.
func typed[T any](parse func(scalar) (T, error)) parser {
	return func(v scalar) (any, error) {
		if v.text = strings.TrimSpace(v.text); v.text == "" {
			return nil, nil
		}
		return parse(v)
	}
}

// shorthands read the sections that may be written as a single value.
var shorthands = map[reflect.Type]parser{
	reflect.TypeFor[llm.Choice](): typed(func(v scalar) (tree, error) {
		return tree{"primary": v.text, "fallbacks": []any{}}, nil
	}),
	reflect.TypeFor[knowledge.Settings](): typed(parseSource),
	reflect.TypeFor[oauthEntry]():         typed(parseOAuthSwitch),
	reflect.TypeFor[rules.Room](): typed(func(v scalar) (tree, error) {
		id, err := parseID(v)
		return tree{"id": id}, err
	}),
	reflect.TypeFor[identity.Delay](): typed(func(v scalar) (tree, error) {
		var delay identity.Delay
		if on, err := parseBool(v); err != nil {
			return nil, fmt.Errorf("%s is not a delay; write true, false or {minMs: 800, maxMs: 2500}", v.quoted)
		} else if on {
			delay = identity.NaturalDelay()
		}
		return tree{"minMs": delay.MinMs, "maxMs": delay.MaxMs}, nil
	}),
}

func parseBool(v scalar) (bool, error) {
	switch strings.ToLower(v.text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s is neither true nor false; write one of the two", v.quoted)
}

func parseAmount(v scalar) (float64, error) {
	amount, err := strconv.ParseFloat(strings.ReplaceAll(v.text, "_", ""), 64)
	switch {
	case err != nil || math.IsNaN(amount) || math.IsInf(amount, 0):
		return 0, fmt.Errorf("%s is not a number; write digits with no unit or comma, such as 32000 or 0.5", v.quoted)
	case amount < 0:
		return 0, fmt.Errorf("%s is negative; write 0 or more", v.quoted)
	}
	return amount, nil
}

// In much of Europe 32.000 means 32000.
var dottedThousands = regexp.MustCompile(`\.\d{3}$`)

func parseCount(v scalar) (int, error) {
	amount, err := parseAmount(v)
	switch {
	case err != nil:
		return 0, err
	case amount != math.Trunc(amount) || dottedThousands.MatchString(v.text):
		return 0, fmt.Errorf("%s is not a whole number; write digits only", v.quoted)
	case amount > math.MaxInt32:
		return 0, fmt.Errorf("%s is too large; write %d at most", v.quoted, math.MaxInt32)
	}
	return int(amount), nil
}

func parseDuration(v scalar) (time.Duration, error) {
	text := strings.ToLower(strings.ReplaceAll(v.text, " ", ""))
	if amount, err := strconv.ParseFloat(text, 64); err == nil && amount > 0 {
		return 0, fmt.Errorf("%s has no unit; add s, m, h or d, as in 30m", v.quoted)
	}
	duration, err := heartbeat.ParseDuration(text)
	if err != nil || duration < 0 {
		return 0, fmt.Errorf("%s is not a length of time; write one such as 45s, 30m, 1h30m or 2d", v.quoted)
	}
	return duration, nil
}

func parseRegexp(v scalar) (any, error) {
	if v.text == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(v.text)
	if failed, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf(`%s is not a regular expression (%s); put \ before a character that stands for itself`, v.quoted, failed.Code)
	}
	if strings.Contains(v.text, "\b") {
		return nil, errors.New(`in double quotes \b is a backspace; put the pattern in single quotes`)
	}
	return pattern, err
}

func choiceOf(choices []string) parser {
	return typed(func(v scalar) (string, error) { return parseChoice(v, choices) })
}

func parseChoice(v scalar, choices []string) (string, error) {
	choice := strings.ToLower(v.text)
	if slices.Contains(choices, choice) {
		return choice, nil
	}
	// Tools that rewrite YAML turn a bare off into false.
	if on, err := parseBool(v); err == nil && !on && slices.Contains(choices, "off") {
		return "off", nil
	}
	return "", fmt.Errorf("%s is not allowed; %s", v.quoted, suggestName(choice, choices))
}

func parseText(v scalar, t reflect.Type) (any, error) {
	value := reflect.New(t)
	into, _ := value.Interface().(encoding.TextUnmarshaler)
	if err := into.UnmarshalText([]byte(v.text)); err != nil {
		return nil, v.unquoted(err)
	}
	return value.Elem().Interface(), nil
}

func parsePrincipal(key string, v scalar, platforms channels.Platforms) (any, error) {
	parse := rules.ParsePrincipal
	if key == "members" {
		parse = rules.ParseMember
	}
	person, err := parse(v.text, platforms)
	if err != nil {
		return nil, v.unquoted(err)
	}
	return person, nil
}

// unquoted makes another package's error refer to the value as this one does.
func (v scalar) unquoted(err error) error {
	return errors.New(strings.ReplaceAll(err.Error(), strconv.Quote(v.text), v.quoted))
}
