package agents

import (
	"crypto/rand"
	"fmt"
	"strings"

	"parley/agents/session"
	"parley/agents/tools"
	"parley/internal/mask"
)

// maxArtifacts keeps one turn from flooding a chat.
const maxArtifacts = 20

// logged returns a result as the log keeps it.
func (t *Turn) logged(callID string, result tools.Result) session.ToolResult {
	const folderLength = 12
	logged := session.ToolResult{CallID: callID, Text: withoutForgeries(result.Text), Images: result.Images, Failed: result.Failed}
	artifacts := result.Artifacts
	if room := max(maxArtifacts-t.journal.turn().Artifacts, 0); len(artifacts) > room {
		logged.Text += fmt.Sprintf("\n[%d artifact(s) of this result will not be shown after all: a turn may have %d.]", len(artifacts)-room, maxArtifacts)
		artifacts = artifacts[:room]
	}
	for _, artifact := range artifacts {
		artifact.Content = []byte(mask.Text(string(artifact.Content), t.agent.settings.Secrets))
		logged.Artifacts = append(logged.Artifacts, session.Artifact{
			Path: strings.ToLower(rand.Text()[:folderLength]) + "/" + artifact.FileName(),
			Kind: string(artifact.Kind), Title: artifact.Title, Caption: artifact.Caption(),
			Size: len(artifact.Content), Content: artifact.Content,
		})
	}
	if t.lineage.parent != nil {
		t.handedUp = append(t.handedUp, artifacts...)
	}
	return logged
}
