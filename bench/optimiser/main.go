// Optimiser fits a benchmark of subjects with several seeds, and prints how far each fit falls short of the best that is known.
// Run it from the root of a clone:
//
//	go run ./bench/optimiser --data ../shared/data/behaviour
//
// Change the optimiser only in the light of the tuning half, and keep --half withheld for the result.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/fit/optimise"
	"github.com/heed-models/heed/vigilance/likelihood"
)

type options struct {
	Data     string         `required:"" type:"existingdir" help:"The folder of the public tables of trials."`
	Half     string         `default:"tuning" enum:"tuning,withheld" help:"Which subjects to fit."`
	Subjects *regexp.Regexp `default:"." help:"Only those whose names match."`
	Model    string         `default:"heed" help:"As in heed vigilance fit."`
	Starts   int            `default:"8" help:"As in heed vigilance fit."`
	Seeds    int            `default:"5" help:"Fits of each subject."`
	Without  string         `default:"nothing" enum:"nothing,recombine,hop,draw" help:"Leave out a part of the search."`
	CMAES    int            `name:"cmaes" placeholder:"PLANS" help:"Fit by restarted CMA-ES, with about so many plans."`
	Known    string         `default:"bench/optimiser/best.json" help:"The file of the best fits known, to which any better one is written."`
}

// agreement is the difference in log-likelihood that does not matter.
const agreement = 0.5

func main() {
	var o options
	parsed := kong.Parse(&o, kong.Description("Measure how reliably the optimiser finds the best fit."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	parsed.FatalIfErrorf(run(ctx, o))
}

func run(ctx context.Context, o options) error {
	rule := likelihood.RuleNamed(o.Model)
	if rule == nil || o.Seeds < 1 || o.CMAES > 0 && rule != likelihood.Heed {
		return fmt.Errorf("expected a model's name (only %s for CMA-ES), and at least one seed", likelihood.Heed)
	}
	subjects, err := allSubjects(ctx, o.Data)
	if err != nil {
		return err
	}
	subjects = slices.DeleteFunc(subjects, func(s subject) bool { return s.withheld != (o.Half == "withheld") || !o.Subjects.MatchString(s.name) })
	known, err := readKnown(o.Known)
	if err != nil {
		return err
	}
	fmt.Println("| subject | best known | shortfall of each seed | plans per fit | evaluations per fit |\n| --- | --- | --- | --- | --- |")
	var all tally
	for _, s := range subjects {
		m, err := likelihood.New(rule, s.design, s.trials)
		if err != nil {
			return err
		}
		key, work := rule.Name()+" "+s.name, new(counter)
		known.rescore(key, m.Model)
		shortfalls := make([]float64, o.Seeds)
		for i := range shortfalls {
			r, err := o.fit(ctx, work.counting(m.Model), uint64(i+1))
			if err != nil {
				return err
			}
			known.consider(key, m.Model, r.Values, r.LogLikelihood)
			shortfalls[i] = r.LogLikelihood
		}
		for i, reached := range shortfalls {
			shortfalls[i] = known[key].LogLikelihood - reached
		}
		all.add(shortfalls, work)
		fmt.Printf("| %s | %.2f | %.2f | %d | %d |\n", s.name, known[key].LogLikelihood, shortfalls, work.plans.Load()/int64(o.Seeds), work.evaluations.Load()/int64(o.Seeds))
		if err := known.write(o.Known); err != nil {
			return err
		}
	}
	fmt.Printf("\n%v\n", all)
	return nil
}

func (o options) fit(ctx context.Context, m fit.Model, seed uint64) (fit.Result, error) {
	if o.CMAES > 0 {
		return fit.With(ctx, cmaes{o.CMAES}, m, fit.Settings{Seed: seed})
	}
	method := optimise.BasinHopping{Starts: o.Starts, Effort: m.Effort}
	switch o.Without {
	case "recombine":
		method.Moves = []optimise.Move{optimise.Hop}
	case "hop":
		method.Moves = []optimise.Move{optimise.Recombine}
	case "draw":
		m.Draw = nil
	}
	return fit.With(ctx, method, m, fit.Settings{Seed: seed})
}
