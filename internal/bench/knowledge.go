package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const documents, documentBytes = 30_000, 5400

// prose makes up words that are as unevenly frequent as those of a language, and always the same ones.
type prose struct{ ranks *rand.Zipf }

func newProse(seed uint64) prose {
	const vocabulary = 200_000
	return prose{rand.NewZipf(rand.New(rand.NewPCG(seed, 0)), 1.15, 20, vocabulary)}
}

func (p prose) words(count int) string {
	const consonants, vowels = "bdfgklmnprstvz", "aiou"
	var text strings.Builder
	for range count {
		for rank := p.ranks.Uint64() + 100; rank > 0; rank /= 56 {
			text.Write([]byte{consonants[rank%14], vowels[rank/14%4]})
		}
		text.WriteByte(' ')
	}
	return text.String()
}

func writeDocuments(dir string) error {
	p := newProse(1)
	for n := range documents {
		text := "# " + p.words(4)
		for len(text) < documentBytes-250 {
			text += "\n\n## " + p.words(3) + "\n\n" + p.words(45) + ".\n" + p.words(45) + "."
		}
		name := filepath.Join(dir, fmt.Sprint(n/100), fmt.Sprint(n, ".md"))
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			return err
		} else if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// knowledge takes a search's time from that of a whole turn, whose question has eight keywords.
func (b bench) knowledge(ctx context.Context) ([]row, error) {
	folder := filepath.Join(b.parley.scratch, "documents")
	if err := writeDocuments(folder); err != nil {
		return nil, err
	}
	const of = "30,000 documents of 160 MB: "
	indexing := row{name: of + "first indexing", unit: "%.0f s"}
	search := row{name: of + "a turn with its search, median", unit: "%.1f ms", target: target{most: 30, absolute: true}}
	memory := row{name: of + "memory over idle, after 100 searches", unit: "%.0f MiB", target: target{most: 60, absolute: true}}
	restart := row{name: of + "CPU in the first 2 s after a restart", unit: "%.2f s"}
	err := b.parley.try(ctx, conditions{}, func(t *trial) {
		idle := t.usage().resident
		t.stop(syscall.SIGTERM)
		config, err := os.ReadFile(t.arguments[2])
		if err == nil {
			err = os.WriteFile(t.arguments[2], []byte(strings.Replace(string(config), "defaults: {", fmt.Sprintf("defaults: {knowledge: [%q], ", folder), 1)), 0o600)
		}
		began := time.Now()
		if err == nil {
			err = exec.CommandContext(ctx, t.program, "knowledge", "sync", "--config", t.arguments[2]).Run()
		}
		if indexing.value = time.Since(began).Seconds(); err != nil {
			t.fail(err)
		}
		t.start()
		t.pause(2 * time.Second)
		restart.value = t.usage().cpu.Seconds()
		var took []float64
		for questions := newProse(2); len(took) < 100; {
			took = append(took, milliseconds(t.askAbout(questions.words(8), firstChat+len(took), 1)))
		}
		search.value, memory.value = median(took), t.usage().resident-idle
	})
	return []row{indexing, search, memory, restart}, err
}
