package channeltest

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// board is the part that all doubles share: what the bot has shown, and the mishaps to come.
// It has its own lock, so a double may call it while holding another.
type board struct {
	boardMu   sync.Mutex
	posts     []Post
	typings   []Typing
	mishaps   []Mishap
	reactions []Reaction
	languages map[string]string // by the person's number
}

// Posts returns the bot's messages, oldest first.
func (b *board) Posts() []Post {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	return slices.Clone(b.posts)
}

// TakePosts is Posts, after which they are no longer listed.
func (b *board) TakePosts() []Post {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	taken := b.posts
	b.posts = nil
	return taken
}

// Typings returns where the bot has shown that it types.
func (b *board) Typings() []Typing {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	return slices.Clone(b.typings)
}

// Reactions returns the bot's, oldest first.
func (b *board) Reactions() []Reaction {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	return slices.Clone(b.reactions)
}

// SetLanguage sets that of a person's app.
func (b *board) SetLanguage(person Person, tag string) {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	if b.languages == nil {
		b.languages = map[string]string{}
	}
	b.languages[strconv.Itoa(person.Number)] = tag
}

func (b *board) languageOf(number string) string {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	return b.languages[number]
}

// addReaction reports whether it is new. If it is to be alone, it replaces the others on its message.
func (b *board) addReaction(reaction Reaction, alone bool) bool {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	reaction.Emoji = strings.TrimRight(reaction.Emoji, "🏻🏼🏽🏾🏿")
	if slices.Contains(b.reactions, reaction) {
		return false
	}
	others := slices.DeleteFunc(b.reactions, func(r Reaction) bool { return alone && r.Chat == reaction.Chat && r.MessageID == reaction.MessageID })
	b.reactions = append(others, reaction)
	return true
}

// NextSends makes the coming sends go wrong, one mishap each.
func (b *board) NextSends(mishaps ...Mishap) {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	b.mishaps = append(b.mishaps, mishaps...)
}

func (b *board) addPost(post Post) {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	post.At, post.Versions = time.Now(), []string{post.Text}
	b.posts = append(b.posts, post)
}

// editPost changes a post and adds its text to its versions.
func (b *board) editPost(id string, change func(*Post)) { b.editPostIn("", id, change) }

func (b *board) removePost(id string) { b.removePostIn("", id) }

// editPostIn is editPost for a platform on which each chat numbers its own messages.
func (b *board) editPostIn(chat, id string, change func(*Post)) {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	index := slices.IndexFunc(b.posts, isPost(chat, id))
	if index < 0 {
		return
	}
	post := &b.posts[index]
	change(post)
	post.Versions = append(slices.Clip(post.Versions), post.Text)
}

func (b *board) removePostIn(chat, id string) {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	b.posts = slices.DeleteFunc(b.posts, isPost(chat, id))
}

// isPost takes an empty chat for any.
func isPost(chat, id string) func(Post) bool {
	return func(post Post) bool { return post.ID == id && (chat == "" || post.Chat == chat) }
}

func (b *board) addTyping(chat, thread string) {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	b.typings = append(b.typings, Typing{Chat: chat, Thread: thread, At: time.Now()})
}

// takeMishap returns what goes wrong with this send, or 0.
func (b *board) takeMishap() Mishap {
	b.boardMu.Lock()
	defer b.boardMu.Unlock()
	if len(b.mishaps) == 0 {
		return 0
	}
	next := b.mishaps[0]
	b.mishaps = b.mishaps[1:]
	return next
}
