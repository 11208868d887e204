package delivery

import (
	"crypto/rand"
	"path"
	"strings"
	"time"

	"parley/agents/router/phrases"
	"parley/agents/router/state"
	"parley/agents/router/txn"
	"parley/agents/session"
	"parley/agents/tools"
	"parley/channels"
	"parley/identity"
)

const (
	// What takes more than one message, or more lines than this, goes as a file.
	maxInlineLines = 40
	maxInlineBytes = 4000
	linkDays       = 30
)

// ArtifactPoster posts the artifacts of one session at one address.
type ArtifactPoster struct {
	Composer Composer
	// LinkBase is what a secret is appended to for a link. If it is empty, there are no links.
	LinkBase string
	Session  session.ID
	To       channels.Address
	From     identity.Identity
}

// Posting is some artifacts as messages. It is rendered ahead of its transaction, for which others wait.
type Posting struct {
	session  session.ID
	messages []state.Outgoing
	// links are by the artifact's path.
	links map[string]state.Link
}

// Render takes artifacts with their content. Where no chat has the address, the Posting is empty.
func (p ArtifactPoster) Render(artifacts []session.Artifact) Posting {
	if _, inChat := p.Composer.limitsOf(p.To.Account); !inChat || len(artifacts) == 0 {
		return Posting{}
	}
	posting := Posting{session: p.Session, links: map[string]state.Link{}}
	for _, artifact := range artifacts {
		posting.messages = append(posting.messages, p.messages(artifact)...)
		if isPage := artifact.Kind == string(tools.HTMLArtifact) || path.Ext(artifact.Path) == ".svg"; isPage && p.LinkBase != "" {
			link := state.Link{Secret: rand.Text(), Expires: time.Now().AddDate(0, 0, linkDays)}
			posting.links[artifact.Path] = link
			posting.messages = append(posting.messages, p.say(p.Composer.Text(phrases.OpenArtifact, channels.Escape(artifact.Title), p.LinkBase+link.Secret, linkDays))...)
		}
	}
	return posting
}

// Post follows the storing of the artifacts.
func (p Posting) Post(c txn.Change, artifacts state.Artifacts) error {
	for artifact, link := range p.links {
		if err := artifacts.SetLink(p.session, artifact, link); err != nil {
			return err
		}
	}
	c.Post(p.messages...)
	return nil
}

func (p ArtifactPoster) messages(artifact session.Artifact) []state.Outgoing {
	content, inline := artifact.Content, ""
	switch short := len(content) <= maxInlineBytes; tools.ArtifactKind(artifact.Kind) {
	case tools.CodeArtifact:
		if short {
			inline = codeBlock(artifact)
		}
	case tools.TableArtifact:
		rows := readTable(content)
		if content = forSpreadsheets(rows); short {
			inline = markdownTable(rows)
		}
	}
	if inline != "" {
		if said := p.say("**" + channels.Escape(artifact.Title) + "**\n\n" + inline); len(said) == 1 && strings.Count(said[0].Chunk.Plain, "\n") <= maxInlineLines {
			return said
		}
	}
	file := Blank(p.To, p.From)
	file.File = &channels.File{Name: path.Base(artifact.Path), Content: content}
	return append([]state.Outgoing{file}, p.say(channels.Escape(artifact.Caption))...)
}

func (p ArtifactPoster) say(markdown string) []state.Outgoing {
	return p.Composer.Compose(Draft{To: p.To, Text: markdown, From: p.From, ByAgent: true})
}

func codeBlock(artifact session.Artifact) string {
	code, fence := strings.TrimRight(string(artifact.Content), "\n"), "```"
	// A chat's own markup cannot hold a fence within a block, and a copy of the code has to be exact.
	if strings.Contains(code, fence) {
		return ""
	}
	language := strings.TrimPrefix(strings.TrimSuffix(path.Ext(artifact.Path), ".txt"), ".")
	return fence + language + "\n" + code + "\n" + fence
}
