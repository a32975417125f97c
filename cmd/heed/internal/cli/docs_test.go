package cli

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/cmd/heed/internal/figure/figuretest"
	"github.com/heed-models/heed/internal/atomicfile"
	"github.com/heed-models/heed/internal/testenv"
)

var (
	fence       = regexp.MustCompile("(?ms)^ *```(\\S*) *([^\n]*)\n(.*?)^ *```")
	commandText = regexp.MustCompile(`(?m)^\s*(?:heed|go run \./cmd/heed) (.*)`)
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|[^\s'"])+`)
	quoted      = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// commandLines returns the arguments of each call of heed in a shell script, up to any comment, pipe or redirection.
func commandLines(script string) (lines [][]string) {
	for _, match := range commandText.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		var args []string
		for _, word := range shellWord.FindAllString(match[1], -1) {
			if strings.ContainsAny(word[:1], "#|>&") {
				break
			}
			args = append(args, quoted.ReplaceAllString(word, "$1$2"))
		}
		lines = append(lines, args)
	}
	return lines
}

func mustParse(t *testing.T, args []string) {
	t.Helper()
	if _, err := parse(args, io.Discard, io.Discard); err != nil && !errors.Is(err, errAnswered) && !errors.Is(err, os.ErrNotExist) {
		t.Errorf("heed %s: %v", strings.Join(args, " "), err)
	}
}

// execute runs a program in a folder, which also holds its cache, and returns its standard output.
func execute(t *testing.T, dir, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "HEED_CACHE="+filepath.Join(dir, ".cache"), "MPLBACKEND=agg")
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, stdout, &stderr)
	}
	return stdout
}

// manualPages returns the pages under docs/, as slash-separated paths from the root of the repository.
func manualPages(t *testing.T) (pages []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS(testenv.Root(".")), "docs", func(name string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(name, ".md") {
			pages = append(pages, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

// TestDocs follows the conventions that CONTRIBUTING.md sets out.
func TestDocs(t *testing.T) {
	for _, page := range append(manualPages(t), "README.md") {
		t.Run(strings.ReplaceAll(page, "/", "_"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(testenv.Root(page))
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			defer figuretest.Check(t, dir)
			if err := os.CopyFS(filepath.Join(dir, "examples"), os.DirFS(testenv.Root("examples"))); err != nil {
				t.Fatal(err)
			}
			for _, block := range fence.FindAllStringSubmatch(string(text), -1) {
				runBlock(t, dir, strings.TrimSpace(block[1]+" "+block[2]), block[3])
			}
		})
	}
}

func runBlock(t *testing.T, dir, info, body string) {
	t.Helper()
	if _, name, ok := strings.Cut(info, " file="); ok {
		if err := atomicfile.WriteBytes(filepath.Join(dir, name), []byte(body)); err != nil {
			t.Fatal(err)
		}
	}
	switch info {
	case "sh":
		for _, args := range commandLines(body) {
			execute(t, dir, "heed", args...)
		}
	case "sh network":
		for _, args := range commandLines(body) {
			execute(t, dir, "heed", append(args, "--network", testenv.Network(t, "timm/resnet18.a1_in1k"))...)
		}
	case "sh slow":
		for _, args := range commandLines(body) {
			mustParse(t, args)
		}
	case "python run":
		execute(t, dir, testenv.Python(t, "pandas", "matplotlib"), "-c", body)
	case "r run":
		runBlock(t, dir, "r file=block.R", body)
		execute(t, dir, testenv.Program(t, "Rscript"), "block.R")
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	parser, err := newParser(new(commandLine))
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range parser.Model.Leaves(true) {
		lines := commandLines(node.Detail)
		if node.Target.Addr().MethodByName("Run").IsValid() && !slices.ContainsFunc(lines, func(args []string) bool { return slices.Contains(args, node.Name) }) {
			t.Errorf("heed %s --help shows no example", node.Path())
		}
		for _, args := range lines {
			mustParse(t, args)
		}
	}
}
