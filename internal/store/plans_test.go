package store

import (
	"context"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// bounded tables have a row for each thing that is under way, or that an operator or admin has made.
var bounded = strings.Fields(`approvals standing_approvals pairings holds erasures api_tokens sign_ins connector_codes connectors
	goose_db_version oauth_links oauth_revocations oauth_grants custom_agents coverage shard_notes avatars`)

// outsideWrites may read a whole table, since only views call them.
var outsideWrites = []string{
	"people.List", "receipts.Recent", "sessions.List", "sessions.Expired", "inbox.Busy", "outbox.Oldest", "outbox.Of",
	"outbox.Count", "Store.Backlog", "Threads.List", "Threads.Revoked", "lessons.All", "Directory.Rooms", "Directory.Unanswered",
	"jobs.List", // which the scheduler also calls once for each config, to compare
}

// broadColumns leave nearly all of a table to be read.
var broadColumns = []string{"platform", "account", "bot"}

type sourceStatement struct{ function, sql string }

// sharedFiles are those of the package whose statements run on both databases.
func sharedFiles(t *testing.T, set *token.FileSet) (files []*ast.File) {
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		if !regexp.MustCompile(`_test|^(sqlite|postgres|copy|schema|snapshot|knowledge|queue|owners|locks|presence|signals)`).MatchString(name) {
			file, err := parser.ParseFile(set, name, nil, 0)
			must(t, err)
			files = append(files, file)
		}
	}
	return files
}

// statements finds every constant in the package's functions that is a whole statement on Parley's tables.
func statements(t *testing.T) (found []sourceStatement) {
	set := token.NewFileSet()
	files := sharedFiles(t, set)
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_, _ = (&types.Config{Error: func(error) {}}).Check("store", set, files, info) // constants need no imports
	whole := regexp.MustCompile(`^(SELECT|INSERT|UPDATE|DELETE|WITH) `)
	for _, file := range files {
		var function string
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if function = node.Name.Name; node.Recv != nil {
					function = strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*") + "." + function
				}
			case *ast.GenDecl:
				return node.Tok != token.CONST // those are parts
			case ast.Expr:
				if value := info.Types[node].Value; value != nil && value.Kind() == constant.String {
					if sql := constant.StringVal(value); whole.MatchString(sql) && function != "Check" {
						found = append(found, sourceStatement{function, sql})
					}
					return false
				}
			}
			return true
		})
	}
	if len(found) < 150 {
		t.Fatalf("only %d statements were found", len(found))
	}
	return found
}

// aged fills the tables that grow with use.
const aged = `
	WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
	INSERT INTO sessions (id, agent, platform, account, chat, thread, direct, owner, room, folder, parent, created, updated)
	SELECT 's' || i, 'main', 'p', 'a', 'c' || i, '', i % 2 = 0, 'o' || i, '', 's' || i, '', i, i FROM n;
	INSERT INTO decisions (platform, account, bot, chat, message, thread, direct, space, at, sender, sender_name, rank, agent, rule, outcome, ending)
	SELECT platform, account, 'b', chat, id, '', direct, '', created, owner, '', created % 3, agent, '', created % 2, '' FROM sessions;
	INSERT INTO tool_lists (hash, data) VALUES ('h', '');
	INSERT INTO events (session, seq, at, type, data, tools) SELECT id, 1, 1, '', '', 'h' FROM sessions;
	INSERT INTO inbox (session, kind, speaker, platform, account, chat, status, data) SELECT id, '', owner, platform, account, chat, 0, '' FROM sessions;
	INSERT INTO history (platform, account, chat, thread, message, sender, conversation, at, expires, data)
	SELECT platform, account, chat, '', id, owner, '', created, created, '' FROM sessions`

func TestNoWriteReadsAWholeTable(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, open opener) {
		db := open.must(t)
		for fill := range strings.SplitSeq(aged, ";") {
			must(t, db.writer.do(t.Context(), func(t tx) error { return t.exec(fill) }))
		}
		planner := sqliteScans
		if db.postgres != nil {
			planner = postgresScans
		}
		scanned := planner(t, db)
		for _, s := range statements(t) {
			tables := slices.DeleteFunc(scanned(s.sql), func(table string) bool { return slices.Contains(bounded, table) })
			// The oldest receipts are found by walking their key, which ends at the limit.
			if s.function == "Store.prune" && slices.Equal(tables, []string{"decisions"}) {
				continue
			}
			if len(tables) > 0 && !slices.Contains(outsideWrites, s.function) {
				t.Errorf("%s reads all of %v:\n%s", s.function, tables, s.sql)
			}
		}
	})
}

func blanksIn(query string) (count int) {
	for strings.Contains(withDollars(query), fmt.Sprint("$", count+1)) {
		count++
	}
	return count
}

func sqliteScans(t *testing.T, db *Store) func(query string) []string {
	reader := tx{sql: db.readers}
	tables, err := all(reader, column[string], `SELECT name FROM sqlite_schema WHERE type = 'table'`)
	must(t, err)
	step := regexp.MustCompile(`^(SCAN|SEARCH) (\w+)(?: USING (.*?)(?: \((.*)\))?)?$`)
	return func(query string) (scanned []string) {
		must(t, db.writer.do(t.Context(), func(w tx) error { // whose plans include the foreign keys' work
			steps, err := all(w, func(r row) (detail string, err error) {
				err = r.Scan(new(int), new(int), new(int), &detail)
				return detail, err
			}, "EXPLAIN QUERY PLAN "+query, make([]any, blanksIn(query))...)
			for _, detail := range steps {
				if m := step.FindStringSubmatch(detail); m != nil && slices.Contains(tables, m[2]) && !narrows(m[4]) && !isPartial(m[3]) {
					scanned = append(scanned, m[2])
				}
			}
			return err
		}))
		return scanned
	}
}

// isPartial knows the indexes that hold just the rows which are wanted.
func isPartial(index string) bool {
	return regexp.MustCompile(`people_who_are_admins|sessions_by_api_user|known_chats`).MatchString(index)
}

func narrows(condition string) bool {
	return slices.ContainsFunc(regexp.MustCompile(`(\w+)\)? ?[=<>]`).FindAllStringSubmatch(condition, -1), func(m []string) bool {
		return !slices.Contains(broadColumns, m[1])
	})
}

type planNode struct {
	Type      string     `json:"Node Type"`
	Table     string     `json:"Relation Name"`
	Index     string     `json:"Index Name"`
	Condition string     `json:"Index Cond"`
	Recheck   string     `json:"Recheck Cond"`
	Plans     []planNode `json:"Plans"`
}

func (n planNode) scanned() (tables []string) {
	if strings.HasSuffix(n.Type, "Scan") && n.Table != "" && !narrows(n.Condition+n.Recheck) && !isPartial(n.Index) {
		tables = append(tables, n.Table)
	}
	for _, below := range n.Plans {
		tables = append(tables, below.scanned()...)
	}
	return tables
}

// postgresScans asks for the plan that holds for any arguments, as if the tables that are still small were not.
func postgresScans(t *testing.T, db *Store) func(query string) []string {
	conn, err := pgx.ConnectConfig(t.Context(), db.postgres.pool.Config().ConnConfig)
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close(context.WithoutCancel(t.Context()))) })
	_, err = conn.Exec(t.Context(), `ANALYZE known_places, sessions, decisions, events, inbox, history; SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET plan_cache_mode = force_generic_plan`)
	must(t, err)
	return func(query string) []string {
		if _, err := conn.PgConn().Exec(t.Context(), "DEALLOCATE ALL; PREPARE planned AS "+withDollars(query)).ReadAll(); err != nil {
			t.Errorf("%v:\n%s", err, query)
			return nil
		}
		arguments := strings.Replace("("+strings.Repeat(",NULL", blanksIn(query))+")", ",", "", 1)
		var plans []struct{ Plan planNode }
		must(t, conn.QueryRow(t.Context(), "EXPLAIN (FORMAT JSON) EXECUTE planned"+strings.TrimPrefix(arguments, "()"), pgx.QueryExecModeSimpleProtocol).Scan(&plans))
		return plans[0].Plan.scanned()
	}
}
