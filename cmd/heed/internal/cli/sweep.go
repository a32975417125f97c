package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/cmd/heed/internal/cache"
	"github.com/heed-models/heed/cmd/heed/internal/config"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/study"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/atomicfile"
)

type sweepCmd struct {
	Study string `arg:"" help:"A TOML file with a command, its [fixed] settings and those to [vary]."`

	Slurm       bool   `group:"On a cluster:" help:"Submit the missing runs as a Slurm job array, with a merge to follow."`
	Print       bool   `group:"On a cluster:" help:"Write the batch scripts and print the array's, without submitting."`
	Partition   string `group:"On a cluster:" placeholder:"NAME" help:"Slurm partition."`
	Account     string `group:"On a cluster:" placeholder:"NAME" help:"Slurm account."`
	Time        string `group:"On a cluster:" placeholder:"H:MM:SS" help:"Time limit of each task."`
	Memory      string `group:"On a cluster:" placeholder:"SIZE" help:"Memory of each task, such as 4G."`
	CPUs        int    `group:"On a cluster:" name:"cpus" default:"1" help:"CPUs of each task."`
	RunsPerTask int    `group:"On a cluster:" placeholder:"N" help:"Runs in each task (default: about half a minute's worth)."`

	// The batch scripts pass these, with a plan in place of the study.
	Task  *int `hidden:""`
	Merge bool `hidden:""`
}

func (*sweepCmd) Help() string {
	return "Finished runs are kept, so a stopped or extended study does only what is missing. " +
		examples("heed sweep study.toml", "heed sweep study.toml --slurm --partition short --time 30 --memory 2G")
}

func (c *sweepCmd) Run(ctx context.Context, out *Output) error {
	for _, flag := range []string{"print", "partition", "account", "time", "memory", "cpus", "runs-per-task"} {
		if out.Given(flag) && !c.Slurm {
			return input.Errorf("--%s is for a cluster; add --slurm, or leave it out", flag)
		}
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	sweep := &study.Sweep{Dir: out.folder()}
	dividesCohort := sync.OnceValue(func() bool { return sweep.DividesCohort() })
	sweep.Run = func(ctx context.Context, args []string) (study.Outcome, error) {
		return out.runForStudy(ctx, args, dividesCohort())
	}
	sweep.Program, err = cache.Digest(program)
	if err != nil {
		return err
	}
	out.Input(c.Study)
	if c.Task != nil || c.Merge {
		return c.followPlan(ctx, out, sweep)
	}
	sweep.Study, err = study.Load(c.Study)
	if err != nil {
		return err
	}
	if err := checkStudy(out.parsed.Model.Node, sweep.Study); err != nil {
		return input.Errorf("%s: %w", c.Study, err)
	}
	sweep.Variant = sweep.VariantAt(c.Study)
	out.variant = sweep.Variant
	sweep.Default("seed", strconv.FormatUint(out.Seed, 10))
	if c.Slurm {
		if err := out.claim(ctx, atomicfile.ShareFolder); err != nil { // with the tasks of an earlier submission
			return err
		}
		if missing, err := sweep.Missing(ctx); err != nil {
			return err
		} else if len(missing) > 0 {
			return c.submit(ctx, out, sweep, missing, program)
		}
		out.unlock()
	}
	if err := out.claim(ctx, atomicfile.LockFolder); err != nil {
		return err
	}
	missing, err := sweep.Missing(ctx)
	if err != nil {
		return err
	}
	if err := sweep.Do(ctx, missing, out.Progress("Running")); err != nil {
		out.Note("The runs that finished are kept in %s; give the same command to go on.", sweep.Dir)
		return err
	}
	return merge(ctx, out, sweep, sweep.Len()-len(missing))
}

func (c *sweepCmd) submit(ctx context.Context, out *Output, sweep *study.Sweep, runs []int, program string) error {
	job, err := sweep.Prepare(ctx, runs, study.Slurm{
		Partition: c.Partition, Account: c.Account, Time: c.Time, Memory: c.Memory, CPUs: c.CPUs, RunsPerTask: c.RunsPerTask,
	}, program)
	if err != nil {
		return err
	}
	if !c.Print {
		if err := job.Submit(ctx); err != nil {
			return err
		}
	}
	if job.Tasks < job.Wanted {
		out.Note("To fit the cluster's limits, %d tasks do the work of %d; --time must allow for that.", job.Tasks, job.Wanted)
	}
	if c.Print {
		out.Note("Nothing was submitted. This script is runs.sh in %s, beside merge.sh.", job.Dir)
		return out.Print(Result{JSON: job, Summary: job.Script})
	}
	return out.Print(Result{JSON: job, Summary: fmt.Sprintf(
		"Submitted %d of %d runs as job %s (tasks: %d). Job %s will merge them into %s.\nLogs: %s",
		job.Runs, sweep.Len(), job.Array, job.Tasks, job.Merge, sweep.Dir, job.Dir)})
}

// followPlan does the work of one Slurm job.
func (c *sweepCmd) followPlan(ctx context.Context, out *Output, sweep *study.Sweep) error {
	plan, err := study.LoadPlan(c.Study)
	if err != nil {
		return err
	}
	sweep.Study, out.variant = plan.Study, plan.Study.Variant
	if c.Merge {
		if err := out.claim(ctx, atomicfile.LockFolder); err != nil {
			return err
		}
		return merge(ctx, out, sweep, sweep.Len()-len(slices.Concat(plan.Tasks...)))
	}
	if *c.Task < 0 || *c.Task >= len(plan.Tasks) {
		return input.Errorf("--task is %d; this plan has tasks 0 to %d", *c.Task, len(plan.Tasks)-1)
	}
	if err := out.lock(ctx, sweep.Dir, atomicfile.ShareFolder); err != nil {
		return err
	}
	return sweep.Do(ctx, plan.Tasks[*c.Task], out.Progress("Running"))
}

func merge(ctx context.Context, out *Output, sweep *study.Sweep, kept int) error {
	merged, err := sweep.Merge(ctx)
	if err != nil {
		return err
	}
	if merged.Failed == merged.Runs {
		return merged.Err()
	}
	if merged.Warned > 0 {
		out.Warn("%d runs gave warnings; see the column warnings of results.csv, which begins: %s", merged.Warned, strings.Join(merged.Warnings(), "; "))
	}
	if err := out.Write(ctx, Result{
		JSON: struct {
			*study.Merged
			Kept int `json:"kept"`
		}{merged, kept},
		Summary: fmt.Sprintf("%d runs: %d new, %d kept from before, %d without a result.", merged.Runs, max(0, merged.Runs-kept-merged.Failed), kept, merged.Failed) +
			merged.EffectsSummary(),
	}, merged.Report); err != nil {
		return err
	}
	return merged.Err()
}

// studyCommands returns the commands that a study can run, by name.
func studyCommands(root *kong.Node) map[string]*kong.Node {
	commands := map[string]*kong.Node{}
	for _, command := range root.Leaves(true) {
		if command.Tag.Get("out") != outNone {
			commands[command.Path()] = command
		}
	}
	return commands
}

// checkStudy refuses a study whose command or keys are wrong, as opposed to some of its values.
func checkStudy(root *kong.Node, s *study.Study) error {
	commands := studyCommands(root)
	command := commands[s.Command]
	if command == nil {
		return fmt.Errorf("command is %q; expected one of: %s", s.Command, strings.Join(config.Names(commands), ", "))
	}
	for _, key := range s.Names() {
		known := key == "seed" || key == "config" || key == study.Arguments && len(command.Positional) > 0
		if !known && !hasFlag(command.Flags, key) {
			return fmt.Errorf("unknown key %q; a study takes seed and the command's own flags (see heed %s --help), with its files under %s",
				key, s.Command, study.Arguments)
		}
	}
	return nil
}

// runForStudy runs a command in this process, keeping its result and saving nothing.
func (o *Output) runForStudy(ctx context.Context, args []string, partOfCohort bool) (study.Outcome, error) {
	// A grammar of this command alone, under its whole name, is several times quicker to build than heed's.
	words := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") }) // a study always passes --seed
	name, line := strings.Join(args[:words], " "), new(commonLine)
	commands := studyCommands(o.parsed.Model.Node)
	if commands[name] == nil {
		return study.Outcome{}, input.Errorf("there is no command %q", name)
	}
	out, err := parseInto(line, &line.Common, append([]string{name}, args[words:]...), io.Discard, io.Discard,
		kong.DynamicCommand(name, "", "", reflect.New(commands[name].Target.Type()).Interface()))
	if err != nil {
		return study.Outcome{}, err
	}
	defer o.status.spend("commands", time.Now())
	var result Result
	out.capture, out.partOfCohort = func(r Result) { result = r }, partOfCohort
	if err := out.run(ctx); err != nil {
		return study.Outcome{}, err
	}
	data, err := json.Marshal(result.JSON)
	return study.Outcome{JSON: data, Inputs: out.read(), Warnings: out.warnings, Evidence: out.evidence,
		Options: report.Run{Line: out.commandLine()}.Options()}, err
}
