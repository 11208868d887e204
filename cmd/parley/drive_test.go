package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"parley/channels/channeltest"
	"parley/internal/drivetest"
)

// TestOnADrive runs its parts on one S3 server, which is slow to start.
func TestOnADrive(t *testing.T) {
	t.Parallel()
	server := drivetest.NewServer(t)
	for name, test := range map[string]func(*testing.T, cloud){
		"two gateways share files":              gatewaysShareFiles,
		"a file crosses the nodes of a cluster": nodesShareFiles,
		"a thread's files":                      threadFilesOnADrive,
		"an erasure outlasts outage and kill":   erasureOutlastsAnOutage,
		"a killed gateway's files are saved":    killedCommandIsSaved,
		"migrate, doctor and backup":            operatingADrive,
		"a check keeps its files":               checkOnADrive,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cloud{server.NewBucket(t), t})
		})
	}
}

type cloud struct {
	*drivetest.Bucket
	t *testing.T
}

// ownWorkspaces is a config in which each person has a workspace, and commands need no approval.
const ownWorkspaces = "agents: {list: [{id: main, tools: {autoRun: true}}]}\n"

func (c cloud) config(redisURL string) string {
	return ownWorkspaces + fmt.Sprintf("drive: {backend: s3, s3: %s, redisUrl: %q}\n", c.Settings(), redisURL)
}

func (c cloud) world() *world {
	w := newWorld(c.t, channeltest.NewTelegram(c.t))
	c.t.Cleanup(func() { lacks(c.t, w.output.String(), drivetest.AccessKey, drivetest.SecretKey) })
	return w
}

func (c cloud) keys() string { return strings.Join(slices.Sorted(maps.Keys(c.Objects(""))), " ") }

func gatewaysShareFiles(t *testing.T, c cloud) {
	redis := drivetest.NewRedis(t)
	one, two := c.world().startWithTools(c.config(redis.URL)), c.world().startWithTools(c.config(redis.URL))
	has(t, one.askInDM(ada, `write_file {"path":"projects/plan.txt","content":"first"}`), "Wrote")
	has(t, two.askInDM(ada, `read_file {"path":"projects/plan.txt"}`), "first")
	has(t, two.askInDM(ada, `bash {"command":"cd projects; echo second >plan.txt; echo 'cat uploads/sent.txt' >run; chmod +x run"}`), "status 0")
	has(t, one.askInDM(ada, `read_file {"path":"projects/plan.txt"}`), "second")
	two.ask(saying{From: ada, Text: "see", File: "sent.txt", Content: []byte("sent words")})
	has(t, one.askInDM(ada, `bash {"command":"projects/run"}`), "sent words")
	one.Say(saying{From: ada, Text: `send_file {"path":"uploads/sent.txt"}`})
	one.await("on its way")
	lacks(t, two.askInDM(mia, `ls {"path":"projects"}`), "plan.txt")

	redis.Stop()
	has(t, two.askInDM(mia, `memory_write {"text":"Mia likes quince"}`), "Saved")
	one.Say(saying{From: mia, Text: "/memory"})
	one.await("quince")
	one.Say(saying{From: mia, Text: "/forget quince"})
	one.await("Notes forgotten: 1")
	lacks(t, two.askInDM(mia, "/memory"), "quince")
	for _, w := range []*world{one, two} {
		lacks(t, w.output.String(), redis.Password)
		if _, err := os.Stat(w.path("state/users")); err == nil {
			t.Error("a gateway keeps people's files in its state folder")
		}
	}
}

func nodesShareFiles(t *testing.T, c cloud) {
	w := c.world()
	w.obeyTools()
	w.inCluster(c.config(drivetest.NewRedis(t).URL))
	writer := w.startConnectedNode()
	has(t, w.askInDM(ada, `write_file {"path":"projects/plan.txt","content":"plum"}`), "Wrote")
	w.startNode()
	writer.stop()
	has(t, w.askInDM(ada, `read_file {"path":"projects/plan.txt"}`), "result: plum")
	has(t, w.askInDM(ada, `bash {"command":"tr a-z A-Z <projects/plan.txt"}`), "PLUM")
}

func threadFilesOnADrive(t *testing.T, c cloud) {
	u := c.world().startWithTools(c.config("")).threadUser("ann", "admin")
	u.upload(200, "notes.txt", "uploaded words")
	has(t, u.expect(200, "GET", "/threads/t/uploads/list", ""), "notes.txt")
	u.run(`bash {"command":"cp uploads/notes.txt sandbox-output/copy.txt || cp ../uploads/notes.txt ../outputs/copy.txt"}`)
	equal(t, "the output", u.expect(200, "GET", "/threads/t/artifacts/copy.txt", ""), "uploaded words")

	c.Intercept(drivetest.Down)
	u.upload(503, "more.txt", "more")
	for _, path := range []string{"/uploads/list", "/artifacts", "/artifacts/copy.txt"} {
		u.expect(503, "GET", "/threads/t"+path, "")
	}
	has(t, u.run("no file needed").said(), "re: no file needed")
	c.Intercept(nil)

	has(t, c.keys(), "notes.txt")
	u.expect(200, "DELETE", "/threads/t/uploads/notes.txt", "")
	lacks(t, c.keys(), "notes.txt")
	u.mustCLI("sessions", "delete", u.lastSession())
	lacks(t, c.keys(), "threads/")
}

func erasureOutlastsAnOutage(t *testing.T, c cloud) {
	w := c.world().startWithTools(c.config(""))
	w.askInDM(mia, `memory_write {"text":"Mia likes quince"}`)
	w.ask(saying{From: mia, Text: "see", File: "sent.txt", Content: []byte("quince")})
	w.askInRoom(mia, `write_file {"path":"room.txt","content":"x"}`)
	has(t, c.keys(), "notes.md", "sent.txt", "room.txt")

	c.Intercept(drivetest.Down)
	has(t, w.mustCLI("sessions", "delete", w.lastSession()), "Deleted", "once it can")
	has(t, w.askInDM(mia, "/memory"), "can't reach")
	has(t, w.askInDM(mia, "/forget all confirm"), "will be deleted")
	w.killOnceSent()
	w.restart()
	w.Say(saying{From: gus, Text: "hello"})
	w.await("re: hello")
	w.Say(saying{From: ada, Text: "ls {}"})
	w.await("drive that holds the files is unavailable")
	c.Intercept(nil)
	w.until("the files are gone", func() bool { return c.keys() == "" })
}

func killedCommandIsSaved(_ *testing.T, c cloud) {
	w := c.world().startWithTools(c.config(""))
	w.Say(saying{From: ada, Text: `bash {"command":"echo half-$((1+1)) >work.txt; sleep 600"}`})
	w.until("the command is under way", func() bool { return strings.Contains(w.filesHolding("half-2"), "work.txt") })
	w.kill()
	w.restart()
	w.until("its file is on the drive", func() bool { return strings.Contains(c.keys(), "work.txt") })
}

func operatingADrive(t *testing.T, c cloud) {
	needsSQLite(t)
	w := c.world().startWithTools(ownWorkspaces)
	w.askInDM(ada, `write_file {"path":"old.txt","content":"from the disk"}`)
	w.stop()
	redis := drivetest.NewRedis(t)
	w.configure(c.config(redis.URL))
	lacks(t, w.mustCLI("config", "show"), drivetest.AccessKey, drivetest.SecretKey, redis.Password)
	has(t, w.mustCLI("doctor"), "bucket "+c.Name, "heeds them on writes", "Redis works", "parley migrate drive")
	has(t, w.mustCLI("migrate", "drive"), "workspace is moved (files: 1)")
	has(t, w.mustCLI("migrate", "drive"), "no files")
	w.restart()
	has(t, w.askInDM(ada, `bash {"command":"cat old.txt"}`), "from the disk")
	w.mustCLI("backup", "saved.zip")
	has(t, w.askInDM(ada, `bash {"command":"rm old.txt"}`), "status 0")
	w.stop()
	has(t, w.mustCLI("restore", "saved.zip"), "migrate drive")
	w.mustCLI("migrate", "drive")
	has(t, c.keys(), "old.txt")

	output, _ := w.cli(`write_file {"path":"typed.txt","content":"x"}`, "chat")
	has(t, output+c.keys(), "Wrote", "typed.txt")

	redis.Stop()
	w.configure(strings.Replace(c.config(redis.URL), c.Name, "missing", 1))
	output, status := w.cli("", "doctor")
	has(t, output, "bucket does not exist", "Redis does not work")
	equal(t, "doctor's status", status, 1)
}

func checkOnADrive(_ *testing.T, c cloud) {
	w := c.world().start(strings.Replace(c.config(""), "id: main", "id: main, heartbeat: {every: 1s, prompt: Look, check: touch checked}", 1))
	w.until("the check's file is on the drive", func() bool { return strings.Contains(c.keys(), "/user-data/workspace/checked") })
}
