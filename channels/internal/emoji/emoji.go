// Package emoji translates between the common emoji and their names.
package emoji

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// table has an entry for each emoji: itself, Slack's name for it, and any other names.
const table = `👍 +1 thumbsup thumbs_up, 👎 -1 thumbsdown thumbs_down, 👀 eyes, ✅ white_check_mark check, ✔️ heavy_check_mark,
❌ x cross_mark, ❤️ heart red_heart, 🎉 tada party_popper, 🔥 fire, 🚀 rocket, 👏 clap, 🙏 pray, 🙌 raised_hands, 👋 wave,
👌 ok_hand, 💪 muscle, 🤝 handshake, 🫡 saluting_face, 🤷 shrug, 💯 100, ⭐ star, ✨ sparkles, ⚡ zap, 🏆 trophy,
😀 grinning, 😁 grin, 😄 smile, 😊 blush, 🙂 slightly_smiling_face slight_smile, 😉 wink, 😂 joy, 😅 sweat_smile,
🤣 rolling_on_the_floor_laughing rofl, 😍 heart_eyes, 🤩 star-struck star_struck, 🥳 partying_face, 😎 sunglasses,
🤗 hugging_face hugs, 🤔 thinking_face thinking, 😐 neutral_face, 😕 confused, 😮 open_mouth, 😢 cry, 😭 sob, 😱 scream,
🤯 exploding_head, 😴 sleeping, 🙈 see_no_evil, 💔 broken_heart, ⚠️ warning, 🚨 rotating_light, ❓ question, ❗ exclamation,
⛔ no_entry, 🚧 construction, 🔴 red_circle, 🟡 large_yellow_circle yellow_circle, 🟢 large_green_circle green_circle,
⏳ hourglass_flowing_sand, ⌛ hourglass, 💡 bulb, 📝 memo, ✍️ writing_hand, 📌 pushpin, 🔍 mag, 🔒 lock, 🔧 wrench, 🐛 bug,
🤖 robot_face robot, ☕ coffee, 🎂 birthday, ➕ heavy_plus_sign, 🆗 ok, 🆒 cool`

// Name returns Slack's name for an emoji, or "". A name that is not known may be a workspace's own, and stays.
func Name(text string) string {
	text = trim(text)
	if _, name := find(text); name != "" || isGlyph(text) {
		return name
	}
	return text
}

// Glyph returns the emoji that a text is or names, or "".
func Glyph(text string) string {
	text = trim(text)
	if glyph, _ := find(text); glyph != "" || !isGlyph(text) {
		return glyph
	}
	return text
}

// Bare returns an emoji without its skin tone and variation selector.
func Bare(glyph string) string {
	return strings.Map(func(char rune) rune {
		if char == '\uFE0F' || '\U0001F3FB' <= char && char <= '\U0001F3FF' {
			return -1
		}
		return char
	}, glyph)
}

// Unknown is the error for an emoji that a platform does not have.
func Unknown(text string) error {
	return fmt.Errorf("there is no emoji %.40q here: use a common one, such as 👍, 👀, ✅ or 🎉", text)
}

func trim(text string) string { return strings.ToLower(strings.Trim(text, ": \n")) }

func isGlyph(text string) bool {
	return strings.ContainsFunc(text, func(char rune) bool { return char > unicode.MaxASCII })
}

func find(text string) (glyph, name string) {
	for entry := range strings.SplitSeq(table, ",") {
		if words := strings.Fields(entry); Bare(words[0]) == Bare(text) || slices.Contains(words[1:], text) {
			return words[0], words[1]
		}
	}
	return "", ""
}
