package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"parley/channels"
)

// sitting is a person at a terminal in which a command runs.
type sitting struct {
	w        *world
	keyboard *os.File
	command  *exec.Cmd
	screen   lockedBuffer
	read     int
	showing  sync.WaitGroup
}

func (w *world) sitDown(args ...string) *sitting {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	w.must(err)
	w.must(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	w.must(err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	w.must(err)
	s := &sitting{w: w, keyboard: keyboard, command: w.command(args...)}
	s.command.Stdin, s.command.Stdout, s.command.Stderr = terminal, terminal, terminal
	w.must(s.command.Start())
	w.must(terminal.Close())
	s.showing.Go(func() { _, _ = io.Copy(&s.screen, keyboard) }) // ends with an error when the command does
	w.t.Cleanup(func() {
		_ = s.command.Process.Kill() // it may have ended already
		s.leave()
		w.must(keyboard.Close())
		if w.t.Failed() {
			w.t.Log(s.screen.String())
		}
	})
	return s
}

func (s *sitting) await(text string) {
	s.w.t.Helper()
	s.w.until("the screen shows "+text, func() bool { return strings.Contains(s.screen.String()[s.read:], text) })
	s.read += strings.Index(s.screen.String()[s.read:], text) + len(text)
}

func (s *sitting) answer(prompt, keys string) {
	s.w.t.Helper()
	s.await(prompt)
	_, err := s.keyboard.WriteString(keys + "\r")
	s.w.must(err)
}

func (s *sitting) leave() (status int) {
	_ = s.command.Wait() // the status says how it ended
	s.showing.Wait()
	return s.command.ProcessState.ExitCode()
}

func TestInitGuidesANewcomerToBeingAdmin(t *testing.T) {
	onEachPlatform(t, func(t *testing.T, w *world) {
		s := w.sitDown("init", w.apiURLFlag())
		s.answer("Choose", string(w.Platform()))
		s.answer("Bot token", "xoxb-mistyped")
		if w.Platform() == channels.Slack {
			s.answer("App token", "xapp-mistyped")
		}
		s.await("failed")
		s.answer("Choose", "")
		for _, token := range w.Tokens() {
			s.answer("hidden", token)
		}
		s.answer("Choose", "no")
		s.answer("Choose", "99")
		s.answer("Type a number", "7")
		s.answer("URL", w.model.URL()+"/v1")
		s.answer("name on that server", "one")
		s.answer("API key", modelKey)
		s.answer("all guests", "plenty")
		s.answer("Type an amount", "$2.50")
		s.answer("git address", "")

		s.await("Send a direct message")
		w.until("init connects", w.Connected)
		w.ask(saying{From: gus, Text: "me first"})
		code := regexp.MustCompile(`[A-Z2-9]{8}`).FindString(w.ask(saying{From: ada, Text: "hello"}).Text)
		s.answer("Code", "WRONG234")
		s.answer("Code", code)
		s.await("Ada " + w.person(ada) + " is now an admin")
		equal(t, "status", s.leave(), 0)
		lacks(t, s.screen.String(), append(w.Tokens(), modelKey, "mistyped")...)
		lacks(t, w.read(".env"), "mistyped")
		has(t, w.read("config.yaml"), "guests: 2.5,")
		equal(t, "admins", strings.Count(w.mustCLI("pair", "list"), "admin"), 1)

		w.restart()
		w.Say(saying{From: ada, Text: "and now?"})
		w.await("re: and now?")
	})
}

func TestInitPairsThroughAGatewayThatRunsAlready(t *testing.T) {
	w := onTelegram(t).start(`{access: {admins: []}, channels: {telegram: {dmPolicy: pairing}}}`)
	s := w.sitDown("init")
	s.answer("Choose", "")
	s.await("Send a direct message")
	s.answer("Code", regexp.MustCompile(`[A-Z2-9]{8}`).FindString(w.ask(saying{From: ada, Text: "hello"}).Text))
	equal(t, "status", s.leave(), 0)
	has(t, w.ask(saying{From: ada, Text: "and now?"}).Text, "re: and now?")
	lacks(t, w.output.String(), "not connected")
}

func TestInterruptedInitWritesNothingAndRestoresTheEcho(t *testing.T) {
	w := onTelegram(t)
	s := w.sitDown("init", w.apiURLFlag())
	s.answer("Choose", "1")
	s.answer("Bot token", "half a tok\x03")
	equal(t, "status", s.leave(), 1)
	has(t, s.screen.String(), "nothing was written")
	w.wroteNothing()
	settings, err := unix.IoctlGetTermios(int(s.keyboard.Fd()), unix.TCGETS)
	w.must(err)
	equal(t, "echo", settings.Lflag&unix.ECHO, unix.ECHO)
}

func TestInitAsksForTheKeyThatAnExistingConfigLacks(t *testing.T) {
	w := onTelegram(t)
	w.write("config.yaml", "agents: {defaults: {model: auto}}")
	s := w.sitDown("init", "--skip-checks")
	s.answer("Choose", "4")
	s.answer("Choose", "openai")
	s.answer("API key", modelKey)
	equal(t, "status", s.leave(), 0)
	equal(t, ".env", w.read(".env"), "OPENAI_API_KEY='"+modelKey+"'\n")
}

func TestInitOnMacOSOffersBashBehindApprovals(t *testing.T) {
	w := onTelegram(t)
	w.env = append(w.env, playedSystem+"=darwin")
	s := w.sitDown(w.initFlags("--admin", w.person(ada))...)
	s.answer("Choose", "")
	s.await("May agents run commands?")
	s.answer("Choose", "2")
	s.answer("all guests", "")
	s.answer("git address", "https://docs.example.org/")
	equal(t, "status", s.leave(), 0)
	w.obeyTools()
	w.restart()
	w.awaitOutput(row("sandbox", "off"))
	w.Say(saying{From: ada, Text: bashCall})
	w.Say(saying{From: ada, Text: "/approve " + approvalIDIn(t, w.await(countedCommand).Text)})
	w.await(commandResult)
}
