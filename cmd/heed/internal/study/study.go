// Package study runs a command over a grid of settings, here or on Slurm, keeps each run's result and merges them.
package study

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/config"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/table"
)

const (
	maxRuns = 1_000_000
	// Arguments is the key of a command's positional arguments, such as the tables to fit.
	Arguments = "args"
)

// A Study is a command and the settings to cross. Runs are numbered from 0, the last factor changing fastest.
type Study struct {
	Command string
	Fixed   []Factor // each with one level
	Vary    []Factor
	Variant string `json:",omitempty"` // see [Sweep.VariantAt]
}

// A Factor is a flag and the values that it takes.
type Factor struct {
	Name   string
	Levels []Level
}

// A Level is one value of a factor.
type Level struct {
	Text  string
	Paths []string `json:",omitempty"` // what Text stands for, if the factor is Arguments
}

// Load reads a study from a TOML file.
func Load(path string) (*Study, error) {
	var file struct {
		Command     string
		Fixed, Vary map[string]any
	}
	if err := config.Read(path, &file); err != nil {
		return nil, err
	}
	s := &Study{Command: strings.TrimPrefix(strings.Join(strings.Fields(file.Command), " "), "heed ")}
	var errFixed, errVary error
	s.Fixed, errFixed = factors(file.Fixed, func(_ string, value any) ([]any, error) { return []any{value}, nil })
	s.Vary, errVary = factors(file.Vary, choices)
	if err := errors.Join(errFixed, errVary, s.check()); err != nil {
		return nil, input.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func factors(table map[string]any, expand func(name string, value any) ([]any, error)) ([]Factor, error) {
	flags, err := config.Flags(table)
	if err != nil {
		return nil, err
	}
	var all []Factor
	for _, name := range config.Names(flags) {
		values, err := expand(name, flags[name])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		f, seen := Factor{Name: name}, map[string]bool{}
		for _, value := range values {
			level := Level{Text: config.Text(value)}
			if seen[level.Text] {
				return nil, fmt.Errorf("%s lists %s twice; to repeat runs, vary seed", name, level.Text)
			}
			if name == Arguments {
				level.Paths = paths(value)
			}
			f.Levels, seen[level.Text] = append(f.Levels, level), true
		}
		all = append(all, f)
	}
	return all, nil
}

// paths returns the arguments that a value stands for.
func paths(value any) (all []string) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			all = append(all, paths(item)...)
		}
		return all
	}
	return table.Expand(config.Text(value))
}

// choices returns the values of a varied setting, from a list, a range or a pattern of files.
func choices(name string, value any) (values []any, err error) {
	switch v := value.(type) {
	case []any:
		values = v
	case map[string]any:
		return steps(v)
	case string:
		if name == Arguments {
			for _, path := range paths(v) {
				values = append(values, path)
			}
		}
	}
	if len(values) == 0 {
		return nil, errors.New("expected a list such as [1, 2, 3] or a range such as {from = 1, to = 20}; one value belongs under [fixed]")
	}
	return values, nil
}

// steps returns the values of a range, whose parts are all numbers or all times.
func steps(table map[string]any) (values []any, err error) {
	parts, times := map[string]float64{"from": math.NaN(), "to": math.NaN(), "step": 1}, 0
	for key, value := range table {
		var isTime bool
		parts[key], isTime = magnitude(config.Text(value))
		if isTime {
			times++
		}
	}
	from, step := parts["from"], parts["step"]
	count := math.Floor((parts["to"]-from)/step+1e-9) + 1
	if len(parts) > 3 || times > 0 && times < len(table) || !(1 <= count && count <= maxRuns) {
		return nil, fmt.Errorf(`expected a range of 1 to %d values, such as {from = 0.5, to = 0.7, step = 0.05} or {from = "1s", to = "3s"}`, maxRuns)
	}
	for i := range int(count) {
		// Rounding makes 0.5 + 3 * 0.05 the 0.65 that the user would have typed.
		value, _ := strconv.ParseFloat(strconv.FormatFloat(from+float64(i)*step, 'g', 14, 64), 64)
		if math.Abs(value) < 1e-9*math.Abs(step) {
			value = 0
		}
		if times > 0 {
			values = append(values, time.Duration(math.Round(value*float64(time.Second))))
		} else {
			values = append(values, value)
		}
	}
	return values, nil
}

// magnitude reads a number, or a time such as 120ms as seconds. Anything else is NaN.
func magnitude(text string) (x float64, isTime bool) {
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		return x, false
	}
	if d, err := time.ParseDuration(strings.ReplaceAll(text, " ", "")); err == nil {
		return d.Seconds(), true
	}
	return math.NaN(), false
}

func (s *Study) check() error {
	if s.Command == "" {
		return errors.New(`no command; begin the file with a line such as command = "vigilance simulate"`)
	}
	runs := 1
	for _, f := range s.Vary {
		runs *= len(f.Levels)
		if runs > maxRuns {
			return fmt.Errorf("the settings cross to more than %d runs; vary fewer, or split the study", maxRuns)
		}
		if slices.ContainsFunc(s.Fixed, func(g Factor) bool { return g.Name == f.Name }) {
			return fmt.Errorf("%s is under both [fixed] and [vary]; keep one", f.Name)
		}
	}
	return nil
}

// Names returns the names of all settings, fixed and varied.
func (s *Study) Names() (names []string) {
	for _, f := range slices.Concat(s.Fixed, s.Vary) {
		names = append(names, f.Name)
	}
	return names
}

// Default fixes a setting that the study does not name.
func (s *Study) Default(name, value string) {
	if !slices.Contains(s.Names(), name) {
		s.Fixed = append(s.Fixed, Factor{name, []Level{{Text: value}}})
	}
}

// Len returns the number of runs.
func (s *Study) Len() int {
	runs := 1
	for _, f := range s.Vary {
		runs *= len(f.Levels)
	}
	return runs
}

// levels returns the index of each varied factor's level in a run.
func (s *Study) levels(run int) []int {
	indices := make([]int, len(s.Vary))
	for i, f := range slices.Backward(s.Vary) {
		indices[i], run = run%len(f.Levels), run/len(f.Levels)
	}
	return indices
}

// Args returns a run's command line. Its flags are sorted, so a run is the same whether a setting is fixed or varied.
func (s *Study) Args(run int) []string {
	var flags, positional []string
	indices := append(make([]int, len(s.Fixed)), s.levels(run)...)
	for i, f := range slices.Concat(s.Fixed, s.Vary) {
		if level := f.Levels[indices[i]]; f.Name == Arguments {
			positional = append([]string{"--"}, level.Paths...)
		} else {
			flags = append(flags, "--"+f.Name+"="+level.Text)
		}
	}
	slices.Sort(flags)
	return slices.Concat(strings.Fields(s.Command), flags, positional)
}
