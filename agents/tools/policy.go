package tools

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
)

// Policy selects tools by name, by wildcard such as "*_file", or by "group:<name>". Deny wins.
// Letter case is ignored, and an empty Allow allows nothing.
type Policy struct {
	Allow []string
	Deny  []string
}

// Approval says which calls wait for a person's consent.
type Approval struct {
	// Ask selects tools as a [Policy] does.
	Ask []string
	// AutoRun lets every call run without asking.
	AutoRun         bool
	ApprovalTimeout time.Duration
}

// Asks reports whether a call of the tool needs approval, unless it is run automatically.
func (a Approval) Asks(tool Definition) bool {
	return tool.NeedsApproval || tool.standsFor == "" && slices.ContainsFunc(a.Ask, tool.matches)
}

// Group is a family of tools that a policy can name as one.
type Group string

// The groups that a tool can be in.
const (
	GroupRead       Group = "read"
	GroupWrite      Group = "write"
	GroupRuntime    Group = "runtime"
	GroupMemory     Group = "memory"
	GroupWeb        Group = "web"
	GroupAutomation Group = "automation"
	GroupMCP        Group = "mcp"
	GroupChat       Group = "chat"
)

// groupFS stands for GroupRead and GroupWrite together.
const groupFS Group = "fs"

var groups = []Group{GroupRead, GroupWrite, groupFS, GroupRuntime, GroupMemory, GroupWeb, GroupAutomation, GroupChat, GroupMCP}

// CheckPattern reports why an entry of a [Policy] could never select a tool.
func CheckPattern(pattern string) error {
	name, isGroup := parsePattern(pattern)
	switch {
	case isGroup && !slices.Contains(groups, Group(name)):
		return fmt.Errorf("%q is not a group of tools; the groups are %v", name, groups)
	case name == "":
		return errors.New("a tool's name cannot be empty")
	case strings.ContainsAny(name, ":,{} \t"):
		return fmt.Errorf("%q is not one tool's name, a wildcard or group:<name>; write several as a list", pattern)
	}
	if _, err := path.Match(name, ""); err != nil {
		return fmt.Errorf("%q is not a valid wildcard; use *, ? and [abc]", pattern)
	}
	return nil
}

func parsePattern(pattern string) (name string, isGroup bool) {
	return strings.CutPrefix(strings.ToLower(strings.TrimSpace(pattern)), "group:")
}

func (p Policy) permits(tool Definition) bool {
	if tool.standsFor != "" {
		return p.Reaches(tool.standsFor)
	}
	return slices.ContainsFunc(p.Allow, tool.matches) && !slices.ContainsFunc(p.Deny, tool.matches)
}

func (d Definition) matches(pattern string) bool {
	name, isGroup := parsePattern(pattern)
	switch {
	case !isGroup:
		matched, err := path.Match(name, strings.ToLower(d.Name))
		return err == nil && matched
	case Group(name) == groupFS:
		return d.Group == GroupRead || d.Group == GroupWrite
	default:
		return name != "" && Group(name) == d.Group
	}
}
