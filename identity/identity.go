// Package identity is how an agent presents itself: its name, avatar, prefixes and pace.
package identity

import (
	"math/rand/v2"
	"time"
)

// Identity is an agent's public face.
type Identity struct {
	Name string
	// SystemPromptPrefix replaces the prompt's opening line.
	SystemPromptPrefix string
	// Greeting answers /start.
	Greeting   string
	AvatarURL  string
	HumanDelay Delay
	// PerChannelPrefix maps a platform's name to the Markdown that leads each reply there.
	PerChannelPrefix map[string]string
}

// Opening returns the first line of the system prompt.
func (i Identity) Opening() string {
	if i.SystemPromptPrefix != "" {
		return i.SystemPromptPrefix
	}
	return "You are " + i.Name + ", a helpful AI assistant."
}

// Delay is how long an agent is seen to type before a reply shows. The zero Delay is none.
type Delay struct {
	MinMs, MaxMs int
}

// NaturalDelay is the delay that "humanDelay: true" stands for.
func NaturalDelay() Delay { return Delay{MinMs: 800, MaxMs: 2500} }

// Pick returns a random duration within the bounds.
func (d Delay) Pick() time.Duration {
	return time.Duration(d.MinMs+rand.IntN(max(d.MaxMs-d.MinMs, 0)+1)) * time.Millisecond
}
