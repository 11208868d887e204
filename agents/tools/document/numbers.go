package document

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// Both are beyond what Excel allows a workbook. Other numbers are shown without their format.
	maxFormats     = 1000
	maxFormatBytes = 1024
	// A date is a count of days. One within the first year is a length of time, or a weekday's number.
	firstDate, lastDate = 366, 2_958_465
	// excelDigits is the precision of a cell. Further digits are the noise of binary fractions.
	excelDigits = 15
)

type formatKind int

const (
	// plain formats only round or group the digits, so the number itself says more.
	plain formatKind = iota
	// decorated ones add something, such as a currency, a percent sign or leading zeros.
	decorated
	date
	clock
	elapsed
)

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\\.|[_*].|\[(?:[^\]hms]|[hms]+[^\]hms])[^\]]*\]`)
	formatLayout   = regexp.MustCompile(`[_*].|\\? |\[[a-z]+\d*\]`)
	plainFormat    = regexp.MustCompile(`^(?:general|@|[#,?]*0?(?:\.[0#?]*)?(?:e[+-]0+)?)(?:;|$)`)
	// A fraction, a scale of thousands or a condition can make a cell show another number than it holds.
	distortingFormat = regexp.MustCompile(`/|,(?:[^#0?]|$)`)
	formatCondition  = regexp.MustCompile(`\[[<>=]`)
	// An exponent or General shows the stored number, which fits neither a percent sign nor the placeholders after "E-".
	unshowableFormat = regexp.MustCompile(`e-[0#]|(?:e\+|general|@)[^;]*%|%[^;]*(?:e\+|general|@)`)
	splitSeconds     = regexp.MustCompile(`(?:\b|m)ss?\]?\.0+`)
)

func kindOf(code string) formatKind {
	code = strings.ToLower(code)
	bare := formatLiterals.ReplaceAllString(code, "")
	timely := !strings.ContainsAny(splitSeconds.ReplaceAllString(bare, ""), "0#?")
	switch {
	case timely && strings.Contains(bare, "["):
		return elapsed
	case timely && strings.ContainsAny(bare, "hs") && !strings.ContainsAny(bare, "yd"):
		return clock
	case timely && strings.ContainsAny(bare, "ymd"):
		return date
	case plainFormat.MatchString(formatLayout.ReplaceAllString(code, "")), distortingFormat.MatchString(bare), formatCondition.MatchString(code),
		unshowableFormat.MatchString(bare):
		return plain
	}
	return decorated
}

// builtInFormat returns a code of the same kind as a format that a workbook may use without defining it.
func builtInFormat(id int) string {
	switch {
	case id == 9:
		return "0%"
	case id == 10:
		return "0.00%"
	case id == 46:
		return "[h]:mm:ss"
	case 18 <= id && id <= 21, 32 <= id && id <= 35, id == 45, id == 47, id == 55, id == 56:
		return "h:mm:ss"
	case 14 <= id && id <= 22, 27 <= id && id <= 36, 50 <= id && id <= 58, 71 <= id && id <= 81:
		return "yyyy-mm-dd"
	}
	return ""
}

// numberFormats writes the numbers of one file.
type numberFormats struct {
	from1904 bool
	kinds    map[string]formatKind
}

// text returns a stored number with all its digits, and with what its format adds to them. Dates are
// in ISO 8601, since 01/02/03 is another day in each country.
func (n *numberFormats) text(stored, code string) string {
	value, err := strconv.ParseFloat(stored, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return stored
	}
	kind := n.kind(code)
	switch {
	case (kind == date || kind == clock) && value >= firstDate && value <= lastDate:
		return n.dateText(value)
	case (kind == elapsed || kind == clock) && math.Abs(value) <= lastDate:
		return durationText(value)
	}
	exact := exactText(stored, value)
	if kind == plain {
		return exact
	}
	switch shown, ownDigits := n.shown(code, kind, value, exact); {
	case shown == "":
		return exact
	case ownDigits && (value >= 0 || strings.Contains(shown, "-")) && strings.Contains(digitsOf(shown), significant(exact)):
		return shown
	default:
		return shown + " [" + exact + "]"
	}
}

func (n *numberFormats) kind(code string) formatKind {
	kind, ok := n.kinds[code]
	if ok || code == "" || len(code) > maxFormatBytes || len(n.kinds) >= maxFormats {
		return kind
	}
	if n.kinds == nil {
		n.kinds = make(map[string]formatKind)
	}
	n.kinds[code] = kindOf(code)
	return n.kinds[code]
}

func exactText(stored string, value float64) string {
	if !strings.ContainsAny(stored, ".eE") {
		return stored // other programs store longer whole numbers than Excel does
	}
	rounded := strconv.FormatFloat(value, 'g', excelDigits, 64)
	if size := math.Abs(value); size < 1e-12 || size >= 1e21 {
		return rounded
	}
	value, _ = strconv.ParseFloat(rounded, 64) // it was just written
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func digitsOf(text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, text)
}

func significant(number string) string { return cmp.Or(strings.Trim(digitsOf(number), "0"), "0") }

const millisecondsPerDay = 24 * 60 * 60 * 1000

func (n *numberFormats) dateText(days float64) string {
	return strings.TrimSuffix(n.moment(days).Format("2006-01-02 15:04:05.999"), " 00:00:00")
}

func durationText(days float64) string {
	const hour = millisecondsPerDay / 24
	total := int64(math.Round(math.Abs(days) * millisecondsPerDay))
	text := fmt.Sprintf("%02d:%s", total/hour, time.UnixMilli(total%hour).UTC().Format("04:05.999"))
	if days < 0 {
		return "-" + text
	}
	return text
}
