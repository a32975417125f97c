package cli

import (
	"strings"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
)

// fitFlags are those of every command that fits models. A command embeds them, and sets the default of --starts.
type fitFlags struct {
	Fix         map[string]float64 `group:"Fitting:" mapsep:"," placeholder:"NAME=VALUE,..." help:"Hold these parameters at the given values (times in seconds)."`
	Free        []string           `group:"Fitting:" placeholder:"NAME" help:"Estimate these although they would be held, starting from that value."`
	ByCondition []string           `group:"Fitting:" placeholder:"NAME" help:"Estimate just these for each condition, or none."`
	Starts      int                `group:"Fitting:" default:"${starts}" help:"Starting points of the optimiser for each model. It adds more while it keeps finding different fits that are nearly the best."`
	Folds       int                `group:"Fitting:" default:"5" help:"Folds for the held-out scores; 0 for none."`
	Intervals   bool               `group:"Fitting:" default:"true" negatable:"" help:"Find profile-likelihood intervals, which takes much of the time."`
	Rivals      bool               `group:"Fitting:" default:"true" negatable:"" help:"Fit the rival models too."`
}

func (f *fitFlags) constraints() (fit.Constraints, error) {
	c := fit.Constraints{Fixed: map[string]float64{}, Free: parameterNames(f.Free), ByCondition: parameterNames(f.ByCondition)}
	for name, value := range f.Fix {
		if _, twice := c.Fixed[parameterName(name)]; twice {
			return c, input.Errorf("--fix names %s twice; give it one value", parameterName(name))
		}
		c.Fixed[parameterName(name)] = value
	}
	return c, nil
}

func (f *fitFlags) settings(out *Output) (fit.Settings, error) {
	settings := fit.Settings{Starts: f.Starts, Folds: f.Folds, Intervals: f.Intervals, Seed: out.Seed}
	if f.Starts == 0 {
		return settings, input.Errorf("--starts is 0; a fit needs at least 1")
	}
	return settings, settings.Validate()
}

// parameterName spells a parameter as the results do, and parameterFlag as its flag does.
func parameterName(typed string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_")
}

func parameterFlag(name string) string { return strings.ReplaceAll(name, "_", "-") }

// parameterNames is [parameterName] for a list, in which "none" stands for nothing.
func parameterNames(list []string) (names []string) {
	for _, typed := range list {
		if name := parameterName(typed); name != "" && name != "none" {
			names = append(names, name)
		}
	}
	return names
}
