package markup

import (
	"cmp"
	"strings"
	"testing"
)

// example is a reply and the one message that it makes. An empty field means the Markdown unchanged.
type example struct {
	name, prefix, markdown          string
	telegram, discord, slack, plain string
}

// spelled lets the examples write ' for a backtick, ⁰ for a zero-width space and ¬ for a soft hyphen.
var spelled = strings.NewReplacer("'", "`", "⁰", zeroWidthSpace, "¬", softHyphen).Replace

func everywhere(name, markdown, want string) example {
	return example{name: name, markdown: markdown, telegram: want, discord: want, slack: want, plain: want}
}

func checkExamples(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			for i, want := range []string{e.telegram, e.discord, e.slack} {
				p := platforms[i]
				want = spelled(cmp.Or(want, e.markdown))
				got := p.checked(t, spelled(e.markdown), e.prefix, p.limit)
				if len(got) != 1 || got[0].Text != want {
					t.Errorf("%s:\n got %q\nwant %q", p.name, texts(got), want)
				}
			}
			want := spelled(cmp.Or(e.plain, e.markdown))
			if got := Telegram(spelled(e.markdown), e.prefix, 4096)[0].Plain; got != want {
				t.Errorf("plain:\n got %q\nwant %q", got, want)
			}
		})
	}
}

func TestOrdinaryTextIsUntouched(t *testing.T) {
	t.Parallel()
	var examples []example
	for _, text := range []string{
		"Hello there.", "one\ntwo\n\nthree", "snake_case and other_snake_case", "2*3", "a * b * c", "x**2", "*.go",
		"https://example.test/__init__.py?a=~b~", "http://localhost:8080/_a_/*/b/*/c", `C:\Users\me`, "a || b",
		"about ~5, or 1~2 or 3~4", "@everyone #1 [1] (so) 100% -5", "42.", "-", "#", "[Note]: done", "👩‍👩‍👧 名前",
	} {
		examples = append(examples, example{name: text, markdown: text})
	}
	checkExamples(t, examples)
}

func TestInlineStyles(t *testing.T) {
	t.Parallel()
	checkExamples(t, []example{
		{
			name: "each", markdown: "**b** *i* ~~s~~ 'c'", plain: "b i s c",
			telegram: "<b>b</b> <i>i</i> <s>s</s> <code>c</code>", discord: "**b** *i* ~~s~~ 'c'", slack: "*b* _i_ ~s~ 'c'",
		},
		{
			name: "nested around code", markdown: "**a *b* 'c' d**", plain: "a b c d",
			telegram: "<b>a <i>b</i></b> <code>c</code> <b>d</b>", slack: "*a _b_ 'c' d*",
		},
		{
			name: "across lines", markdown: "**a\nb**", plain: "a\nb",
			telegram: "<b>a</b>\n<b>b</b>", discord: "**a**\n**b**", slack: "*a*\n*b*",
		},
		{name: "inside a word", markdown: "这是**重点**啊", telegram: "这是<b>重点</b>啊", slack: "这是⁰*重点*⁰啊", plain: "这是重点啊"},
		{
			name: "touching", markdown: "**a**_é_", plain: "aé",
			telegram: "<b>a</b><i>é</i>", discord: "**a**⁰*é*", slack: "*a*⁰_é_",
		},
		{
			name: "backtick in code", markdown: "''a'b''", plain: "a'b",
			telegram: "<code>a'b</code>", discord: "'' a'b ''", slack: "a'b",
		},
		{
			name: "underscores around words", markdown: "__a b__ _cd_", plain: "a b cd",
			telegram: "<b>a b</b> <i>cd</i>", discord: "**a b** *cd*", slack: "*a b* _cd_",
		},
		{name: "code inside a word", markdown: "用'ls'看", telegram: "用<code>ls</code>看", slack: "用⁰'ls'⁰看", plain: "用ls看"},
		everywhere("hard break", "a  \nb", "a\nb"),
	})
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	const tags = "&lt;div&gt;Vec&lt;T&gt; &lt;std::string&gt; &lt;a@example.test&gt;&lt;/div&gt;"
	const pings = "&lt;!channel&gt; &lt;@123&gt; &lt;#4&gt;"
	checkExamples(t, []example{
		{name: "HTML", markdown: "<div>Vec<T> <std::string> <a@example.test></div>", telegram: tags, slack: tags},
		{name: "mentions", markdown: "<!channel> <@123> <#4>", telegram: pings, slack: pings, discord: `<!channel> \<@123> \<#4>`},
		{
			name: "mention in code", markdown: "'<!here>'", plain: "<!here>",
			telegram: "<code>&lt;!here&gt;</code>", slack: "'&lt;!here&gt;'",
		},
		{
			name: "entities", markdown: "&copy; &#27;&lt;!here", telegram: "&amp;copy; &amp;#27;&amp;lt;!here",
			slack: "&amp;copy; &amp;#27;&amp;lt;!here",
		},
		{
			name: "escaped emphasis", markdown: `\*a a\* \_b b\_ \'c\'`, plain: "*a a* _b b_ 'c'",
			telegram: "*a a* _b b_ 'c'", discord: `\*a a* \_b b_ \'c'`, slack: "¬*¬a a* ¬_¬b b_ ¬'¬c'",
		},
		{name: "name", markdown: "See a/__init__.py.", discord: `See a/\_\_init__.py.`, slack: "See 'a/__init__.py'."},
		{name: "odd backticks", markdown: "a 'b''", discord: `a \'b\'\'`, slack: "a ¬'¬b¬'¬¬'¬"},
		{name: "arithmetic", markdown: "2*3 and 4*5", discord: `2\*3 and 4*5`},
		{name: "spoiler", markdown: "a || b || c", discord: `a \|\| b || c`},
		{
			name: "escaped blocks", markdown: "\\# a\n\\> b\n1\\. c\n-# d", plain: "# a\n> b\n1. c\n-# d",
			telegram: "# a\n&gt; b\n1. c\n-# d", discord: "\\# a\n\\> b\n1\\. c\n\\-# d", slack: "# a\n⁰&gt; b\n1. c\n-# d",
		},
		everywhere("control characters", "a\x00\x1b\xff\uffff\r\nb", "a\ufffd\nb"),
	})
}

func TestLinks(t *testing.T) {
	t.Parallel()
	checkExamples(t, []example{
		{
			name: "image", markdown: "![cat](https://e.test/a_(b)?c&d)", plain: "cat (https://e.test/a_(b)?c&d)",
			telegram: `<a href="https://e.test/a_(b)?c&amp;d">cat</a>`, discord: "[cat](https://e.test/a_%28b%29?c&d)",
			slack: "<https://e.test/a_(b)?c&amp;d|cat>",
		},
		{
			name: "bold label", markdown: "[**a**](https://e.test)", plain: "a (https://e.test)",
			telegram: `<b><a href="https://e.test">a</a></b>`, discord: "**[a](https://e.test)**", slack: "*<https://e.test|a>*",
		},
		{
			name: "autolink", markdown: "<https://e.test>", plain: "https://e.test",
			telegram: `<a href="https://e.test">https://e.test</a>`,
		},
		{
			name: "smuggled ping", markdown: `[><!here>](https://e.test/"|><!channel>)`,
			telegram: `<a href="https://e.test/%22%7C%3E%3C!channel%3E">&gt;&lt;!here&gt;</a>`,
			discord:  "[><!here>](https://e.test/%22%7C%3E%3C!channel%3E)",
			slack:    "<https://e.test/%22%7C%3E%3C!channel%3E|&gt;&lt;!here&gt;>",
			plain:    "><!here> (https://e.test/%22%7C%3E%3C!channel%3E)",
		},
		everywhere("mention scheme", "[you](tg://user?id=1)", "you (tg://user?id=1)"),
		{name: "ping as address", markdown: "[all](!channel)", discord: `[all]\(!channel)`},
		{
			name: "title", markdown: `Go![a](https://e.test?b&amp;c "Why")`, plain: "Go!a (https://e.test?b&c) (Why)",
			telegram: `Go!<a href="https://e.test?b&amp;c">a</a> (Why)`, discord: "Go![a](https://e.test?b&c) (Why)",
			slack: "Go!<https://e.test?b&amp;c|a> (Why)",
		},
		everywhere("file", "[the guide](docs/a_b.md)", "the guide (docs/a_b.md)"),
		everywhere("mail", "[a@e.test](mailto:a@e.test)", "a@e.test"),
		everywhere("local host", "[app](http://localhost:3000)", "app (http://localhost:3000)"),
	})
}

func TestBlocks(t *testing.T) {
	t.Parallel()
	const list = "• a\n  ◦ b\n    more\n    ▪ ☑ c\n• ☐ d"
	checkExamples(t, []example{
		{
			name: "headings", markdown: "# C#\ntext\n\n#### Deep", plain: "C#\ntext\n\nDeep",
			telegram: "<b>C#</b>\ntext\n\n<b>Deep</b>", discord: "# C#⁰\ntext\n\n**Deep**", slack: "*C#*\ntext\n\n*Deep*",
		},
		{
			name: "nested list", markdown: "* a\n    * b\nmore\n        * [x] c\n* [ ] d", telegram: list, slack: list, plain: list,
			discord: "- a\n  - b\n    more\n    - ☑ c\n- ☐ d",
		},
		{name: "numbers that count up", markdown: "Steps:\n1. a\n\n   more\n\n2. b"},
		{name: "other numbers", markdown: "1. a\n1. b\n7. c", discord: "⁰1. a\n⁰1. b\n⁰7. c"},
		{
			name: "numbers after tabs", markdown: "- a\n\t1. b\n\t2. c\n\n>\t3. d", plain: "• a\n  1. b\n  2. c\n\n> 3. d",
			telegram: "• a\n  1. b\n  2. c\n\n<blockquote>3. d</blockquote>",
			discord:  "- a\n  1. b\n  2. c\n\n> 3. d", slack: "• a\n  1. b\n  2. c\n\n> 3. d",
		},
		{name: "more than", markdown: "- > 5", telegram: "• &gt; 5", discord: `- \> 5`, slack: "• &gt; 5", plain: "• > 5"},
		{name: "heading that ends in a sign", markdown: "# Dial #", telegram: "<b>Dial #</b>", discord: "# Dial #⁰", slack: "*Dial #*", plain: "Dial #"},
		everywhere("spaced rule", "* * *", "———"),
		everywhere("rule under text", "a\n---\nb", "a\n———\nb"),
		{
			name: "quotes", markdown: "> a\n>\n> > b\n\n> c\n\nd", plain: "> a\n> \n> b\n\n> c\n\nd",
			telegram: "<blockquote>a\n\nb</blockquote>\n\n<blockquote>c</blockquote>\n\nd",
			discord:  "> a\n> \n> b\n\n> c\n\nd", slack: "> a\n> \n> b\n\n> c\n\nd",
		},
		{
			name: "code", markdown: "'''go\nif a < b {\n\n\t*c*\n'''", plain: "if a < b {\n\n\t*c*",
			telegram: "<pre><code class=\"language-go\">if a &lt; b {\n\n\t*c*</code></pre>", slack: "'''\nif a &lt; b {\n\n\t*c*\n'''",
		},
		{
			name: "fence in code", markdown: "''''\n'''\n''''", plain: "'''",
			telegram: "<pre>'''</pre>", discord: "'''\n'⁰'⁰'\n'''", slack: "'''\n'⁰'⁰'\n'''",
		},
		{
			name: "unclosed code in a list", markdown: "1. run\n   '''a/b.sh\n     x", plain: "1. run\n   a/b.sh\n  x",
			telegram: "1. run\n   a/b.sh\n<pre>  x</pre>",
			discord:  "1. run\n   a/b.sh\n'''\n  x\n'''", slack: "1. run\n   a/b.sh\n'''\n  x\n'''",
		},
		everywhere("fence without code", "run:\n'''ls", "run:\nls"),
		everywhere("fence and a letter", "run:\n'''w", "run:\nw"),
		everywhere("rule", "a\n\n***\nb", "a\n\n———\nb"),
	})
}

func TestTables(t *testing.T) {
	t.Parallel()
	const aligned = "Name |   n\n-----+----\n名前 |   1\n🌧️   | a|b"
	const pipes = "A    | B\n-----+----\na|b  | c|d\n\\d|e | f"
	long := strings.Repeat("x", widestGrid)
	checkExamples(t, []example{
		{
			name: "narrow", markdown: "| Name | n |\n|---|--:|\n| **名前** | 1 |\n| 🌧️ | 'a\\|b' |", plain: aligned,
			telegram: "<pre>" + aligned + "</pre>", discord: "'''\n" + aligned + "\n'''", slack: "'''\n" + aligned + "\n'''",
		},
		{
			name: "wide, with a cell too many", markdown: "A|B\n-|-\n1|" + long + "\n2|3|4",
			telegram: "<b>A:</b> 1\n<b>B:</b> " + long + "\n\n<b>A:</b> 2\n<b>B:</b> 3|4",
			discord:  "**A:** 1\n**B:** " + long + "\n\n**A:** 2\n**B:** 3|4",
			slack:    "*A:* 1\n*B:* " + long + "\n\n*A:* 2\n*B:* 3|4",
			plain:    "A: 1\nB: " + long + "\n\nA: 2\nB: 3|4",
		},
		{
			name: "a cell too many before a rule", markdown: "|A|\n|-|\n|" + long + "|b|\n---",
			telegram: "<b>A:</b> " + long + "|b\n\n———", discord: "**A:** " + long + "|b\n\n———",
			slack: "*A:* " + long + "|b\n\n———", plain: "A: " + long + "|b\n\n———",
		},
		{
			name: "pipes", markdown: "A|B\n-|-\n'a|b'|c\\|d\n\\d\\|e|f", plain: pipes,
			telegram: "<pre>" + pipes + "</pre>", discord: "'''\n" + pipes + "\n'''", slack: "'''\n" + pipes + "\n'''",
		},
		{
			name: "with a link", markdown: "|A|\n|-|\n|[b](https://e.test)|", plain: "A: b (https://e.test)",
			telegram: `<b>A:</b> <a href="https://e.test">b</a>`, discord: "**A:** [b](https://e.test)", slack: "*A:* <https://e.test|b>",
		},
	})
}

func TestPrefix(t *testing.T) {
	t.Parallel()
	checkExamples(t, []example{
		{name: "text", prefix: " [bot]\n", markdown: "(hi)", telegram: "[bot] (hi)", discord: "[bot] (hi)", slack: "[bot] (hi)", plain: "[bot] (hi)"},
		{name: "italic name", prefix: "_Al_", markdown: "hi", telegram: "<i>Al</i> hi", discord: "*Al* hi", slack: "_Al_ hi", plain: "Al hi"},
		{name: "quote mark", prefix: ">", markdown: "hi", telegram: "&gt; hi", discord: `\> hi`, slack: "⁰&gt; hi", plain: "> hi"},
		{name: "list mark", prefix: "1.", markdown: "hi", telegram: "1. hi", discord: `1\. hi`, slack: "1. hi", plain: "1. hi"},
		{name: "open emphasis", prefix: "*a", markdown: "b*", telegram: "*a b*", discord: `\*a b*`, slack: "¬*¬a b*", plain: "*a b*"},
		{
			name: "before code", prefix: "🤖", markdown: "'''\nx\n'''", plain: "🤖 \nx",
			telegram: "🤖 \n<pre>x</pre>", discord: "🤖 \n'''\nx\n'''", slack: "🤖 \n'''\nx\n'''",
		},
		{
			name: "before a quote", prefix: "🤖", markdown: "> x", plain: "🤖 \n> x",
			telegram: "🤖 \n<blockquote>x</blockquote>", discord: "🤖 \n> x", slack: "🤖 \n> x",
		},
		{
			name: "before a heading", prefix: "🤖", markdown: "# x", plain: "🤖 \nx",
			telegram: "🤖 \n<b>x</b>", discord: "🤖 \n# x", slack: "🤖 \n*x*",
		},
		{name: "before a list", prefix: "🤖", markdown: "- x", telegram: "🤖 \n• x", discord: "🤖 \n- x", slack: "🤖 \n• x", plain: "🤖 \n• x"},
	})
}

func TestVerbatim(t *testing.T) {
	t.Parallel()
	for markdown, want := range map[string]string{
		"*a*  <b>\n\n\n  c\n": "🤖 *a*  <b>\n\n\n  c\n",
		"# a":                 "🤖 \n# a",
		"a\x1b[2J":            "🤖 a[2J",
	} {
		if got := Verbatim(markdown, "🤖", 0); len(got) != 1 || got[0] != (Message{want, want}) {
			t.Errorf("%q: got %q, want %q", markdown, got, want)
		}
	}
}

func TestBlankInputGivesNoMessages(t *testing.T) {
	t.Parallel()
	for _, p := range platforms {
		for _, markdown := range []string{"", " \n\t", "\u00a0\u200b\x00"} {
			if got := p.render(markdown, "🤖", p.limit); got != nil {
				t.Errorf("%s: %q gave %q", p.name, markdown, got)
			}
		}
	}
}
