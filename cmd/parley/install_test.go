package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const (
	playedSystem        = "PARLEY_TEST_SYSTEM"
	playedServiceConfig = "PARLEY_TEST_SERVICE_CONFIG"
	playedServiceUser   = "PARLEY_TEST_SERVICE_USER"
)

// playSurroundings sets what the compiler and the linker do in other builds.
func playSurroundings() {
	if played := os.Getenv(playedSystem); played != "" {
		system = played
	}
	if os.Getenv(playedPigeon) != "" {
		platforms = append(platforms, pigeonPlatform)
	}
	serviceConfig, serviceUser = os.Getenv(playedServiceConfig), os.Getenv(playedServiceUser)
}

// packageAs moves the config to a service's folder, which belongs to a user.
func (w *world) packageAs(name string) (dir string, uid int) {
	w.t.Helper()
	account, err := user.Lookup(name)
	w.must(err)
	uid, err = strconv.Atoi(account.Uid)
	w.must(err)
	dir = w.t.TempDir()
	file := filepath.Join(dir, "config.yaml")
	w.must(os.Rename(w.path("config.yaml"), file))
	if os.Geteuid() == 0 {
		w.must(os.Chmod(filepath.Dir(dir), 0o711))
		w.must(os.Chown(dir, uid, -1))
		w.must(os.Chown(file, uid, -1))
	}
	w.env = append(w.env, playedServiceConfig+"="+file, playedServiceUser+"="+name)
	return dir, uid
}

func TestCommandsFindTheServiceAndRunAsItsUser(t *testing.T) {
	needsSQLite(t)
	w := onTelegram(t)
	w.configure(`{access: {admins: []}, channels: {telegram: {dmPolicy: pairing}}, agents: {defaults: {tools: {deny: [bash]}}}}`)
	owner, err := user.Current()
	w.must(err)
	if owner.Uid == "0" {
		owner.Username = "nobody"
	}
	dir, uid := w.packageAs(owner.Username)
	has(t, w.mustCLI("init"), "systemctl status parley", "sudo parley pair approve")
	w.restart()
	w.awaitOutput("sudo parley pair approve")
	w.mustCLI("pair", "approve", regexp.MustCompile(`[A-Z2-9]{8}`).FindString(w.askInDM(ada, "hello")), "--admin")
	w.Say(saying{From: ada, Text: "and now?"})
	w.await("re: and now?")
	w.mustCLI("--config", dir+"/./config.yaml", "backup", filepath.Join(dir, "saved.zip"))
	w.must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if stat, ok := info.Sys().(*syscall.Stat_t); ok {
			equal(t, "the owner of "+path, int(stat.Uid), uid)
		}
		return err
	}))
	w.wroteNothing()

	w.must(os.Mkdir(w.path("closed"), 0o500))
	output, _ := w.cli("", "backup", w.path("closed/saved.zip"))
	has(t, output, "runs as the user "+owner.Username)
	w.write("config.yaml", "")
	has(t, w.mustCLI("--config", "config.yaml", "pair", "list"), "Nobody is paired")
	equal(t, "whether a config.yaml in the working folder counts", strings.Contains(w.mustCLI("pair", "list"), "Nobody is paired"), os.Geteuid() != 0)
}

func TestOtherUsersAreToldOfTheService(t *testing.T) {
	w := onTelegram(t)
	w.configure("")
	w.packageAs("root")
	command := w.command("pair", "list")
	if os.Geteuid() == 0 {
		// The program lies where only root can run it. Another process copies it, since a file that this one
		// writes is held open by any command that a test starts meanwhile, and then cannot be run.
		copied := filepath.Join(t.TempDir(), "parley")
		w.must(exec.Command("install", "-m", "755", command.Path, copied).Run())
		w.must(errors.Join(os.Chmod(filepath.Dir(copied), 0o755), os.Chmod(w.dir, 0o755)))
		command.Path = copied
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	output, err := command.CombinedOutput()
	has(t, fmt.Sprint(string(output), err), "run this with sudo")
	equal(t, "exit status", command.ProcessState.ExitCode(), exitMisuse)
	w.wroteNothing()
}

func TestThePackagesConfigIsSound(t *testing.T) {
	w := onTelegram(t)
	file, err := filepath.Abs("../../packaging/debian/config.yaml")
	w.must(err)
	equal(t, "the check", w.mustCLI("--config", file, "config", "check"), file+": ok\n")
}

func TestHealthAsksTheRunningGateway(t *testing.T) {
	w := onTelegram(t).start("")
	port := regexp.MustCompile(`\d+$`).FindString(w.addressOfStart(1))
	w.env = append(w.env, "PARLEY_LISTEN=0.0.0.0:"+port)
	equal(t, "the answer", w.mustCLI("health"), "ready\n")

	for complaint, answer := range map[string]http.HandlerFunc{
		"not ready":          func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		"no gateway answers": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(answer)
		w.env = append(w.env, "PARLEY_LISTEN="+strings.TrimPrefix(server.URL, "http://"))
		output, status := w.cli("", "health")
		server.Close()
		has(t, output, complaint)
		equal(t, "exit status", status, exitFailure)
	}
}

func TestInitWithoutASandboxLeavesBashOutUnlessAsked(t *testing.T) {
	w := onTelegram(t)
	w.env = append(w.env, playedSystem+"=darwin")
	has(t, w.mustCLI(w.initFlags("--admin", w.person(ada))...), "only without a sandbox", "It is left out")
	w.restart()
	w.askInDM(ada, "hello")
	w.awaitRequests(2) // the first was init's check
	lacks(t, w.offeredTools(), "bash")
	lacks(t, w.mustCLI("init"), "only without a sandbox")
	w.configure("")
	has(t, w.mustCLI("init"), `set agents.defaults.sandbox.mode to "off"`)
}
