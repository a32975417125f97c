// Package cli is heed's command line. Each command has a file, in which it parses, calls and prints.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/cmd/heed/internal/advice"
	"github.com/heed-models/heed/input"
)

// commandLine is the whole grammar. A command is a field with a Run and a Help method.
type commandLine struct {
	commonLine

	Reproduce reproduceCmd      `cmd:"" variants:"" help:"Redraw the figures of both papers and test their claims."`
	Search    searchCommands    `cmd:"" help:"Visual search with feature-based attention (Griffith et al., 2023)."`
	Scene     sceneCommands     `cmd:"" help:"The same search in photographs, with a fovea, fitted to people."`
	Vigilance vigilanceCommands `cmd:"" help:"Paying for attention while waiting for a signal (Boominathan et al., 2025)."`
	Sweep     sweepCmd          `cmd:"" out:"none" help:"Run a command over a grid of settings, here or on Slurm, and merge the results."`
	Explore   exploreCmd        `cmd:"" out:"none" help:"Serve a page on which sliders drive the models."`
}

// commonLine is the grammar less its commands.
type commonLine struct {
	Common commonFlags `embed:"" group:"Flags of every command:"`
}

type commonFlags struct {
	Config  configFile       `placeholder:"FILE.toml" help:"Read flags from a file; the command line wins."`
	Out     string           `placeholder:"PATH" help:"Folder for the results (default heed-results/COMMAND), or the one file that the command makes."`
	JSON    bool             `help:"Print one JSON object in place of the summary."`
	Seed    uint64           `default:"1" help:"Seed of all random numbers."`
	Threads int              `placeholder:"N" help:"The most CPUs to use (default: all that this process may). Results do not depend on it."`
	Version kong.VersionFlag `help:"Print the version."`
	Events  bool             `hidden:""` // see events.go
}

const maxThreads = 4096

// Validate is called by kong.
func (c *commonLine) Validate() error {
	if c.Common.Threads < 0 || c.Common.Threads > maxThreads {
		return fmt.Errorf("--threads is %d; expected 1 to %d", c.Common.Threads, maxThreads)
	}
	return nil
}

// release is set by the linker in a release's build.
var release string

// version returns the release, or else the tag or commit that Go stamped on the build.
var version = sync.OnceValue(func() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "(development build)"
})

// examples formats command lines for a command's Help method.
func examples(lines ...string) string { return "For example:\n\n\t" + strings.Join(lines, "\n\t") }

// Main runs the process's own command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	// Go heeds CPU affinity and cgroup quotas by itself, but a Slurm cluster need not enforce either.
	if n, err := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK")); err == nil && 0 < n && n < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(n)
	}
	return Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}

// Run runs a command line and returns its exit status: 0, 1 for a failed run, or 2 for bad usage or input.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	out, err := parse(args, stdout, stderr)
	if err == nil {
		if n := out.common.Threads; n > 0 {
			// Threads beyond those that can run would add no speed, and each holds working memory.
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(min(n, runtime.GOMAXPROCS(0))))
		}
		err = out.run(ctx)
	}
	switch {
	case err == nil || errors.Is(err, errAnswered):
		return 0
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	}
	fmt.Fprintln(stderr, "heed:", strings.ReplaceAll(strings.TrimSpace(advice.Error(err)), "\n", "; "))
	if input.IsError(err) {
		return 2
	}
	return 1
}

// errAnswered ends a command line that asked only for help or the version.
var errAnswered = errors.New("nothing to run")

func newParser(grammar any, options ...kong.Option) (*kong.Kong, error) {
	return kong.New(grammar, append(options,
		kong.Name("heed"),
		kong.Description("Run two models of attention as an economic choice, and fit them to your own data."),
		kong.Vars{"version": "heed " + version(), "vigilance_models": vigilanceModels()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, FlagsLast: true, WrapUpperBound: 110}),
		kong.WithHyphenPrefixedParameters(true), // --missing -999; see checkValues
		kong.TypeMapper(reflect.TypeFor[time.Duration](), kong.MapperFunc(decodeDuration)),
		kong.KindMapper(reflect.Map, kong.MapperFunc(decodePairs)),
		kong.KindMapper(reflect.Int, kong.MapperFunc(decodeInteger)),
		kong.KindMapper(reflect.Int64, kong.MapperFunc(decodeInteger)),
		kong.KindMapper(reflect.Uint64, kong.MapperFunc(decodeInteger)),
	)...)
}

// Grammar returns every command with its arguments and flags.
func Grammar() (*kong.Node, error) {
	parser, err := newParser(new(commandLine))
	if err != nil {
		return nil, err
	}
	return parser.Model.Node, nil
}

// parse returns the Output of the command that the arguments select.
func parse(args []string, stdout, stderr io.Writer) (*Output, error) {
	if len(args) == 0 || args[0] == "help" {
		args = slices.Concat(args[min(1, len(args)):], []string{"--help"})
	}
	line := new(commandLine)
	return parseInto(line, &line.Common, args, stdout, stderr)
}

// parseInto is parse for any grammar that holds the common flags.
func parseInto(grammar any, common *commonFlags, args []string, stdout, stderr io.Writer, options ...kong.Option) (*Output, error) {
	answered := false
	parser, err := newParser(grammar, append(options, kong.Writers(stdout, stderr), kong.Exit(func(int) { answered = true }))...)
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(args)
	if bad, ok := errors.AsType[*kong.ParseError](err); ok {
		parsed = bad.Context
	}
	if parsed != nil {
		err = cmp.Or(checkValues(parsed.Flags(), args), err)
	}
	switch {
	case answered:
		return nil, errAnswered
	case err == nil:
		return newOutput(parsed, *common, stdout, stderr), nil
	case input.IsError(err):
		return nil, err
	case parsed != nil && parsed.Selected() != nil:
		return nil, input.Errorf("%w (see heed %s --help)", err, commandName(parsed))
	default:
		return nil, input.Errorf("%w (see heed --help)", err)
	}
}

// commandName returns the selected command, such as "search run".
func commandName(parsed *kong.Context) string { return parsed.Selected().Path() }
