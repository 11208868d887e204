package document

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"
)

// shown returns what Excel would show of a number, or "". The code has no condition, fraction or scale.
// ownDigits says that each digit is the number's, unlike the 2 of "5 m2".
func (n *numberFormats) shown(code string, kind formatKind, value float64, exact string) (text string, ownDigits bool) {
	defer func() {
		if recover() != nil { // the code is a stranger's
			text = ""
		}
	}()
	tokens, sign := sectionFor(code, value)
	switch {
	// Letters that lack their quotes, as in Rs.0.00 or 0.0 kg, are parsed as parts of a date.
	case kind == decorated && slices.ContainsFunc(tokens, func(token nfp.Token) bool { return token.TType == nfp.TokenTypeDateTimes }):
	case kind == decorated:
		ownDigits = !slices.ContainsFunc(tokens, func(token nfp.Token) bool { return digitsOf(literalOf(token)) != "" })
		return inCell(sign + numberShown(tokens, math.Abs(value), strings.TrimPrefix(exact, "-"))), ownDigits
	case value >= 1 && value < firstDate: // Excel shows less as day 0, which no calendar has
		return inCell(n.earlyDateShown(tokens, value)), false
	}
	return "", false
}

// sectionFor returns the part of a code that applies to a value, and the sign that this part leaves unsaid.
func sectionFor(code string, value float64) (tokens []nfp.Token, sign string) {
	parser := nfp.NumberFormatParser()
	for i, section := range parser.Parse(withoutQuotes(code)) {
		if value < 0 && section.Type == nfp.TokenSectionNegative || value == 0 && section.Type == nfp.TokenSectionZero {
			return section.Items, ""
		} else if i == 0 {
			tokens = section.Items
		}
	}
	if value < 0 {
		sign = "-"
	}
	return tokens, sign
}

// withoutQuotes escapes each quoted character, since the parser takes the % of "% off" for a code.
func withoutQuotes(code string) string {
	return formatLiterals.ReplaceAllStringFunc(code, func(literal string) string {
		if text := strings.Trim(literal, `"`); literal[0] == '"' {
			return strings.TrimSuffix(strings.ReplaceAll(text, "", `\`), `\`)
		}
		return literal
	})
}

// literalOf returns what a token shows whatever the value.
func literalOf(token nfp.Token) string {
	switch token.TType {
	case nfp.TokenTypeLiteral, nfp.TokenTypePercent, nfp.TokenTypeDecimalPoint:
		return token.TValue
	case nfp.TokenTypeAlignment:
		return " "
	}
	for _, part := range token.Parts {
		if part.Token.TType == nfp.TokenSubTypeCurrencyString {
			return part.Token.TValue
		}
	}
	return ""
}

func isPlaceholder(token nfp.Token) bool {
	return token.TType == nfp.TokenTypeZeroPlaceHolder || token.TType == nfp.TokenTypeHashPlaceHolder || token.TType == nfp.TokenTypeDigitalPlaceHolder
}

func numberShown(tokens []nfp.Token, size float64, exact string) string {
	var text strings.Builder
	figure := figureOf(tokens, size)
	for _, token := range tokens {
		switch {
		case token.TType == nfp.TokenTypeGeneral, token.TType == nfp.TokenTypeTextPlaceHolder, token.TType == nfp.TokenTypeExponential:
			text.WriteString(exact)
		case figure.scientific && (isPlaceholder(token) || token.TType == nfp.TokenTypeDecimalPoint):
		case isPlaceholder(token):
			for _, placeholder := range token.TValue {
				text.WriteString(figure.next(placeholder))
			}
		case token.TType == nfp.TokenTypeDecimalPoint:
			text.WriteString(figure.wholeDownTo(0) + ".")
		default:
			text.WriteString(literalOf(token))
		}
	}
	return text.String()
}

// A figure deals a number's digits out to a format's placeholders, from left to right.
type figure struct {
	// whole has no leading zeros, and fraction no trailing ones.
	whole, fraction string
	// places counts the placeholders that are left before the point.
	places              int
	grouped, scientific bool
}

func figureOf(tokens []nfp.Token, size float64) (f figure) {
	decimals, afterPoint := 0, false
	// In decimal, since the nearest float to 1.005 would be rounded down.
	number, _ := new(big.Rat).SetString(strconv.FormatFloat(size, 'g', excelDigits, 64)) // it was just written
	for _, token := range tokens {
		switch {
		case isPlaceholder(token) && afterPoint:
			decimals += len(token.TValue)
		case isPlaceholder(token):
			f.places += len(token.TValue)
		case token.TType == nfp.TokenTypePercent:
			number.Mul(number, big.NewRat(100, 1))
		}
		afterPoint = afterPoint || token.TType == nfp.TokenTypeDecimalPoint
		f.grouped = f.grouped || token.TType == nfp.TokenTypeThousandsSeparator
		f.scientific = f.scientific || token.TType == nfp.TokenTypeExponential
	}
	whole, fraction, _ := strings.Cut(number.FloatString(decimals), ".")
	f.whole, f.fraction = strings.TrimLeft(whole, "0"), strings.TrimRight(fraction, "0")
	return f
}

// next returns what stands for the next placeholder. Only a 0 shows a digit that the number lacks.
func (f *figure) next(placeholder rune) (digits string) {
	switch {
	case f.places > 0:
		if len(f.whole) < f.places && placeholder == '0' {
			f.whole = strings.Repeat("0", f.places-len(f.whole)) + f.whole
		}
		f.places--
		return f.wholeDownTo(f.places)
	case f.fraction != "":
		digits, f.fraction = f.fraction[:1], f.fraction[1:]
	case placeholder == '0':
		digits = "0"
	}
	return digits
}

// wholeDownTo takes all the digits before the point but the last few.
func (f *figure) wholeDownTo(left int) string {
	var digits strings.Builder
	for len(f.whole) > left {
		digits.WriteByte(f.whole[0])
		if f.whole = f.whole[1:]; f.grouped && f.whole != "" && len(f.whole)%3 == 0 {
			digits.WriteByte(',')
		}
	}
	return digits.String()
}

var timeLayouts = map[string]string{
	"y": "06", "yy": "06", "yyy": "2006", "yyyy": "2006", "m": "1", "mm": "01", "mmm": "Jan", "mmmm": "January",
	"d": "2", "dd": "02", "ddd": "Mon", "dddd": "Monday", "h": "15", "hh": "15", "s": "5", "ss": "05",
}

// earlyDateShown is for the numbers that are no real dates, such as 2 shown as Monday.
func (n *numberFormats) earlyDateShown(tokens []nfp.Token, days float64) string {
	const falseLeapDay = 60 // Excel has a 29 February 1900
	var text strings.Builder
	afterHours := false
	for _, token := range tokens {
		if token.TType != nfp.TokenTypeDateTimes {
			text.WriteString(literalOf(token))
			continue
		}
		name, moment := strings.ToLower(token.TValue), n.moment(days)
		layout := timeLayouts[name]
		if afterHours && (name == "m" || name == "mm") {
			layout = "04"
		}
		if days < falseLeapDay && !n.from1904 && !strings.HasPrefix(name, "ddd") {
			moment = moment.AddDate(0, 0, 1)
		}
		text.WriteString(moment.Format(layout))
		afterHours = strings.HasPrefix(name, "h")
	}
	return text.String()
}

// moment is right from March 1900 on, and for every weekday.
func (n *numberFormats) moment(days float64) time.Time {
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if n.from1904 {
		epoch = time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	return time.UnixMilli(epoch.UnixMilli() + int64(math.Round(days*millisecondsPerDay))).UTC()
}
