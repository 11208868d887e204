package telegram

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	tgbotapi "github.com/go-telegram-bot-api/telegram-bot-api/v5"
)

// The kinds of post that are neither words nor a file.

type checklist struct {
	Title    string   `json:"title"`
	Entities []entity `json:"title_entities"`
	Tasks    []struct {
		ID        int64    `json:"id"`
		Text      string   `json:"text"`
		Entities  []entity `json:"text_entities"`
		Completed int64    `json:"completion_date"`
	} `json:"tasks"`
}

type contact struct {
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name"`
	Phone     string `json:"phone_number"`
	VCard     string `json:"vcard"`
}

var vCardLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)^(?:\w+\.)?(?:TEL|EMAIL|ORG|TITLE|ADR|URL|BDAY|NOTE)(?:;[^:\n]*)?:(.+)$`)
})

func (c contact) details() []string {
	details := []string{joinPresent(" ", c.FirstName, c.LastName), c.Phone}
	for _, line := range vCardLine().FindAllStringSubmatch(c.VCard, -1) {
		if value := strings.Trim(line[1], "; \r"); !slices.Contains(details, value) {
			details = append(details, value)
		}
	}
	return details
}

type dice struct {
	Emoji string `json:"emoji"`
	Value int    `json:"value"`
}

type game struct {
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Text        string   `json:"text"`
	Entities    []entity `json:"text_entities"`
}

// giveaway is the announcement of one, or of its winners.
type giveaway struct {
	Chats         []chat          `json:"chats"`
	Drawn         int64           `json:"winners_selection_date"`
	WinnerCount   int             `json:"winner_count"`
	Winners       []tgbotapi.User `json:"winners"`
	Prize         string          `json:"prize_description"`
	Stars         int64           `json:"prize_star_count"`
	PremiumMonths int             `json:"premium_subscription_month_count"`
}

func (g giveaway) details() []string {
	details := []string{g.Prize}
	if g.Stars > 0 {
		details = append(details, fmt.Sprintf("%d Stars", g.Stars))
	}
	if g.PremiumMonths > 0 {
		details = append(details, fmt.Sprintf("%d months of Premium", g.PremiumMonths))
	}
	details = append(details, "draw on "+formatTime(g.Drawn), fmt.Sprint("winners: ", g.WinnerCount))
	for _, c := range g.Chats {
		details = append(details, "for members of "+c.name())
	}
	var winners []string
	for _, user := range g.Winners {
		winners = append(winners, person(user).Name)
	}
	return append(details, strings.Join(winners, "; "))
}

type invoice struct {
	Title       string `json:"title"`
	Description string `json:"description"`
	Currency    string `json:"currency"`
	Amount      int64  `json:"total_amount"`
}

type link struct {
	URL string `json:"url"`
}

type location struct {
	Latitude   float64 `json:"latitude"`
	Longitude  float64 `json:"longitude"`
	LivePeriod int64   `json:"live_period"`
}

func (l location) String() string {
	return strconv.FormatFloat(l.Latitude, 'f', -1, 64) + ", " + strconv.FormatFloat(l.Longitude, 'f', -1, 64)
}

type paidMedia struct {
	Stars int64   `json:"star_count"`
	Items []media `json:"paid_media"`
}

type poll struct {
	Type     string `json:"type"`
	Question string `json:"question"`
	Options  []struct {
		ID    string `json:"persistent_id"`
		Text  string `json:"text"`
		Votes int    `json:"voter_count"`
		Media media  `json:"media"`
	} `json:"options"`
	Correct             []int    `json:"correct_option_ids"`
	Closed              bool     `json:"is_closed"`
	Description         string   `json:"description"`
	DescriptionEntities []entity `json:"description_entities"`
	Media               media    `json:"media"`
	Explanation         string   `json:"explanation"`
	ExplanationEntities []entity `json:"explanation_entities"`
	ExplanationMedia    media    `json:"explanation_media"`
}

type sticker struct {
	Emoji string `json:"emoji"`
}

// story says only whose it is. A bot cannot fetch one.
type story struct {
	Chat chat `json:"chat"`
}

type venue struct {
	Title    string   `json:"title"`
	Address  string   `json:"address"`
	Location location `json:"location"`
}
