package markup

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// technical is what models write outside code. None of it is markup.
var technical = []string{
	`D:\shop\.cache`, `\\server\share`, `C:\Users\_x\#tmp\(old)`, `C:\temp\`, `C:\My Files\_old`, `C:\a\[b]\&c\~d\$e`,
	`C:\logs\*.log`, `src\**\*.cs`, `src\__init__.py`, `D:\文档\_旧\.git`, `HKLM\Software\{1}`, `DOMAIN\user`,
	`\\nas`, `"C:\\Users\\me"`, `C:\_old`, `C:\*`, `.\_build`, `..\_x`, `%TEMP%\*`, `logs\*.txt`, `'a\|b'`,
	`\[ x`, `\]`, `\[x\]`, `\[E = mc^2\]`, `\[ a \\ b \]`,
	`^\d+\.\d+$`, `192\.168\.1\.1`, `\*\.txt`, `.*foo.*`, `^(.*)-(.*)$`, `[a-z](\d+)`, `[0-9](.+)`, `\bfoo\b\|bar`, `a*b*c`,
	`\(x\)`, `\( x + 1\)`, `a_{i} + b_{j}`, `\sum_{i=1}^{n} x_{i}`, `$x^* + y^*$`, `\{a\}`, `50\%`,
	`__init__.py`, `src/__tests__/`, `__name__ == "__main__"`, `obj.__dict__`, `_is_private_`, `_meta_.py`, `__init__()`, `__a__.__b__`, `_id`,
	`*.go and *.md`, `*.go,*.md`, `*.go、*.md`, `**/*.ts`, `src/**/test/**`, `**/build/**`, `*.*`, `*test*/*.go`, `**/*test*/*`, `*test*.py`, `*_test.go`,
	`*args, **kwargs`, `f(*a,**k)`, `COUNT(*)`, `*args or "*"`, `**/*.ts or 2**n`, `**\*.cs`, `"*"`, `/* a */`, `/** a */`, `*/5 * * * *`, `2**n`, `x**2`, `(a+b)*(c+d)*e`,
	`(a)**2`, `3米*4米*5米`, `138****1234`, `尾号****1234`, `sk-***abc`, `报告_最终_版.docx`, `handlers[0](event)`, `f[i](a.b)`,
	`https://e.test/?a=1&copy=1`, `https://e.test/_a_/__b__/~c`, `&amp;`, `&lt;b&gt;`, `&#39;`, `~/a/~b~`, `¯\_(ツ)_/¯`,
	`[^1]`, `[1]`, `[a][1]`, `aa:ab:cd:ef`, `>=2`, `C#`,
}

// readers return what each platform shows of a message, as far as its inline rules are known.
var readers = []func(text string) string{
	func(text string) string { visible, _, _ := readTelegram(text); return visible },
	readDiscord,
	readSlack,
}

// discordRules follow the order and the patterns of Discord's clients. The first group is what
// shows, and the last is only looked at.
var discordRules = []struct {
	pattern *regexp.Regexp
	nests   bool
}{
	{regexp.MustCompile(`^\\([^0-9A-Za-z\s])()`), false},
	{regexp.MustCompile(`^(https?://[^\s<]+[^<.,:;"'\]\s])()`), false},
	{regexp.MustCompile(`^\[([^\[\]]*)\]\([^\s)]*\)()`), true},
	{regexp.MustCompile(`(?s)^\*\*((?:\\.|[^\\])+?)\*\*([^*]|$)`), true},
	{regexp.MustCompile(`(?s)^__((?:\\.|[^\\])+?)__([^_]|$)`), true},
	{regexp.MustCompile(`(?s)^_((?:__|\\.|[^\\_])+?)_(\W|$)`), true},
	{regexp.MustCompile(`(?s)^\*((?:\*\*|\\.|[^\s*\\])(?:\*\*|\\.|\s+(?:\\.|[^\s*\\]|\*\*)|[^\s*\\])*?)\*([^*]|$)`), true},
	{regexp.MustCompile(`(?s)^~~(.+?)~~([^_]|$)`), true},
	{regexp.MustCompile(`(?s)^\|\|(.+?)\|\|()`), true},
	{regexp.MustCompile(`^:(?:ab|cd)():()`), false},
	{regexp.MustCompile(`(?s)^(.)()`), false},
}

func readDiscord(text string) string {
	var shown strings.Builder
	for text != "" {
		for _, rule := range discordRules {
			if match := rule.pattern.FindStringSubmatch(text); match != nil {
				if text = text[len(match[0])-len(match[2]):]; rule.nests {
					match[1] = readDiscord(match[1])
				}
				shown.WriteString(match[1])
				break
			}
		}
	}
	return strings.ReplaceAll(shown.String(), zeroWidthSpace, "")
}

// Slack sets code and addresses aside, and then styles what stands between the edges of words. A soft
// hyphen is part of a word.
var (
	slackAside  = regexp.MustCompile("`[^`\n]+`|https?://[^\\s*]+")
	slackStyles = []*regexp.Regexp{slackStyle(`\*`), slackStyle("_"), slackStyle("~")}
)

func slackStyle(char string) *regexp.Regexp {
	edge, inner := `[^\pL\pN\x{ad}`+char+`]`, `[^\s`+char+`]`
	return regexp.MustCompile(`(^|` + edge + `)` + char + `(` + char + `*` + inner + `(?:.*?` + inner + `)??` + char + `*)` + char + `(` + edge + `|$)`)
}

func readSlack(text string) string {
	text = slackAside.ReplaceAllStringFunc(text, func(aside string) string { return mask(strings.Trim(aside, "`")) })
	for _, style := range slackStyles {
		for at := style.FindStringSubmatchIndex(text); at != nil; at = style.FindStringSubmatchIndex(text) {
			text = text[:at[3]] + text[at[4]:at[5]] + text[at[6]:]
		}
	}
	return strings.NewReplacer(zeroWidthSpace, "", softHyphen, "", "&amp;", "&", "&lt;", "<", "&gt;", ">").Replace(unmask(text))
}

// wantShown checks what people read on each platform, and in the plain form.
func wantShown(t *testing.T, markdown, want string) {
	t.Helper()
	for i, read := range readers {
		messages := platforms[i].checked(t, markdown, "", platforms[i].limit)
		if got := read(messages[0].Text); got != want || strings.ReplaceAll(messages[0].Plain, zeroWidthSpace, "") != want {
			t.Errorf("%s: %q is sent as %q\n shows %q\n plain %q\n  want %q", platforms[i].name, markdown, messages[0].Text, got, messages[0].Plain, want)
			return
		}
	}
}

func TestTechnicalTextKeepsEveryCharacter(t *testing.T) {
	t.Parallel()
	for _, text := range technical {
		for _, frame := range []string{"%", "Use % here.", "a %\nb", "% or %", "(%)", "请看 %，谢谢"} {
			wantShown(t, strings.ReplaceAll(frame, "%", text), strings.ReplaceAll(frame, "%", text))
		}
		if !strings.Contains(text, "*") {
			wantShown(t, "Use **"+text+"** here.", "Use "+text+" here.")
		}
	}
}

func TestTechnicalTextSurvivesAmongStyles(t *testing.T) {
	t.Parallel()
	for seed := range uint64(400) {
		a := author{Rand: rand.New(rand.NewPCG(seed, 3))}
		markdown, want, hasStar := "So", "So", false
		for range 1 + a.IntN(6) {
			text, delimiter := a.pick(technical...), ""
			// Stars from two places can make emphasis that nobody could tell from the real thing.
			if a.IntN(3) == 0 || hasStar && strings.Contains(text, "*") {
				text, delimiter = a.pick("two words", "注意：", "(an aside)"), a.pick("*", "**", "***", "_", "~~")
			}
			hasStar = hasStar || strings.Contains(text, "*")
			gap := a.pick(" ", " and ", ", ", "\nthen ")
			markdown, want = markdown+gap+delimiter+text+delimiter, want+gap+text
		}
		wantShown(t, markdown, want)
	}
}

func TestDeliberateEscapesAreResolved(t *testing.T) {
	t.Parallel()
	for markdown, want := range map[string]string{
		`\*not bold\*`:              "*not bold*",
		`snake\_case\_name`:         "snake_case_name",
		`\_\_init\_\_.py`:           "__init__.py",
		`_in snake\_case_`:          "in snake_case",
		`**1\. First**`:             "1. First",
		`\#1 costs \$5, \[sic\]`:    "#1 costs $5, [sic]",
		`¯\\\_(ツ)\_/¯`:              `¯\_(ツ)_/¯`,
		`C:\temp is \*not bold\*`:   `C:\temp is *not bold*`,
		`**5\*** and Vec\<T\> \& b`: "5* and Vec<T> & b",
	} {
		wantShown(t, markdown, want)
	}
}

func TestTextEscapedByAProgramShowsExactly(t *testing.T) {
	t.Parallel()
	for _, text := range append([]string{"**a** _b c_ ~~d~~ [e](tg:f) <tg:g> a|b", `\*a\*`, "# a", "1. a"}, technical...) {
		wantShown(t, Escape(text), text)
		wantShown(t, "**"+Escape(text)+"**", text)
		if got := Telegram("|"+Escape(text)+"|\n|-|", "", 0)[0].Plain; !strings.HasPrefix(got, text+"\n") {
			t.Errorf("in a table, %q shows as %q", text, got)
		}
		if got := Verbatim(Escape(text), "", 0)[0].Text; got != text {
			t.Errorf("in a terminal, %q shows as %q", text, got)
		}
	}
}

func TestEmphasisBesideAnyScript(t *testing.T) {
	t.Parallel()
	tags := regexp.MustCompile(`</?[bis]>`)
	for markdown, want := range map[string]string{
		"**注意：**明天":                 "<b>注意：</b>明天",
		"これは**「重要」**です":             "これは<b>「重要」</b>です",
		"**용어(term)**를":             "<b>용어(term)</b>를",
		"这是*“重点”*啊":                 "这是<i>“重点”</i>啊",
		"价格~~（旧）~~很高":               "价格<s>（旧）</s>很高",
		"是***重点。***好":               "是<b><i>重点。</i></b>好",
		"**一：**甲**二：**乙":            "<b>一：</b>甲<b>二：</b>乙",
		"**这是*重点*啊**":               "<b>这是<i>重点</i>啊</b>",
		"增长**46%**左右":               "增长<b>46%</b>左右",
		"用API**必须**2次":              "用API<b>必须</b>2次",
		`他说**"好"**了`:                `他说<b>"好"</b>了`,
		"「_重要_」":                    "「<i>重要</i>」",
		"นี่คือ**(สำคัญ)**มาก":      "นี่คือ<b>(สำคัญ)</b>มาก",
		"⚠️**Note:**text":           "⚠️<b>Note:</b>text",
		"Python**3.12**版":           "Python<b>3.12</b>版",
		"*a*/*b* ~~5~~6":            "<i>a</i>/<i>b</i> <s>5</s>6",
		"*Note:*text":               "<i>Note:</i>text",
		"**Step 1.**2 eggs":         "<b>Step 1.</b>2 eggs",
		"un**believ**able":          "un<b>believ</b>able",
		"**API**s, *Dune*'s":        "<b>API</b>s, <i>Dune</i>'s",
		"**a**/**b** (**f(x)**)":    "<b>a</b>/<b>b</b> (<b>f(x)</b>)",
		"**/help** **src/** **.a**": "<b>/help</b> <b>src/</b> <b>.a</b>",
		"**only *args here**":       "<b>only *args here</b>",
		"**a *b*** *c **d** e*":     "<b>a <i>b</i></b> <i>c <b>d</b> e</i>",
		"*...so.* —_é_— **_a b_**":  "<i>...so.</i> —<i>é</i>— <b><i>a b</i></b>",
	} {
		if got := Telegram(markdown, "", 0)[0].Text; got != want {
			t.Errorf("%q:\n got %q\nwant %q", markdown, got, want)
		}
		wantShown(t, markdown, tags.ReplaceAllString(want, ""))
	}
}

func TestLinesThatLookLikeBlocksAreKept(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"a\n===\nb", "a\n--\nb", "a\n:-\nb", "a\n-\nb", "a\n#\nb", "* * * * *", "* */2 * * * run", ">>> x", ">5", "- old\n+ new",
		"1. a\n1. b\n3. c", "3. a\n2. b\n1. c", "007. a", "0) a\n0) b", "curl \\\nx",
		"See [1] and [a][2].[^n]\n\n[1]: https://e.test \"Title\"\n[2]: b\n[^n]: Source",
	} {
		wantShown(t, text, text)
	}
}
