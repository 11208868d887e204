package channeltest

import (
	"fmt"
	"slices"
	"strings"
)

// GiveRole adds a person to a user group, which it makes if there is none.
func (s *Slack) GiveRole(person Person, roleID string) {
	s.changeGroup(roleID, func(members []string) []string { return append(members, s.UserID(person)) })
}

// TakeRole removes a person from a user group.
func (s *Slack) TakeRole(person Person, roleID string) {
	s.changeGroup(roleID, func(members []string) []string {
		return slices.DeleteFunc(members, func(member string) bool { return member == s.UserID(person) })
	})
}

func (s *Slack) changeGroup(group string, change func(members []string) []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// An answer on its way out may still hold the old list.
	s.groups[group] = change(slices.Clone(s.groups[group]))
	if s.subscribed("subteam_members_changed") {
		s.pushEvent(fmt.Appendf(nil, `{"type":"subteam_members_changed","subteam_id":%q}`, group))
	}
}

func (s *Slack) groupMembers(group string) slackAnswer {
	members, known := s.groups[group]
	if !known {
		return slackAnswer{Error: "no_such_subteam"}
	}
	return slackAnswer{Users: members}
}

type slackGroup struct {
	ID     string `json:"id"`
	Handle string `json:"handle"`
}

// listGroups gives the group S1 the handle team-s1.
func (s *Slack) listGroups() (answer slackAnswer) {
	for id := range s.groups {
		answer.Groups = append(answer.Groups, slackGroup{ID: id, Handle: "team-" + strings.ToLower(id)})
	}
	return answer
}
