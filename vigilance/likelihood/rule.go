package likelihood

import (
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
)

// A Rule is one account of when an engaged subject decides to respond. [New] adds the subject that all rules share, and with it a
// rule can be fitted, compared and simulated. If it also has a method About() string, that sentence tells the reader of a report
// what the model is, and a method Account() Account says the rest.
type Rule interface {
	// Name is the model's name in results.
	Name() string
	// Parameters returns the rule's own parameters. In a rival, those marked ByCondition vary whenever any of the
	// reported model's do. A rule that hears the signal lists [WeakestStrength] too.
	Parameters() []fit.Parameter
	// Decider prepares the rule for a task. The subject's accuracies and payments are parameters, and are not to be read
	// from the task.
	Decider(task *vigilance.Model) Decider
}

// An Account says how a report presents a rule, and what parts its parameters play.
type Account struct {
	Method string   // names the model at the head of a methods paragraph, as in "A leaky diffusion to one bound"
	Drawn  []string // the parameters and ratios that get a panel
	// Sensitivity names the parameters that say how well the signal is sensed. In a rival they vary by condition whenever the
	// reported model's do.
	Sensitivity []string
	// OfStrength names parameters that are left out unless the signals have several strengths.
	OfStrength []string
}

// AccountOf returns a rule's account. Any parameter of a rule that gives none may be its sensitivity, so all count as that.
func AccountOf(rule Rule) Account {
	if r, ok := rule.(interface{ Account() Account }); ok {
		return r.Account()
	}
	a := Account{Method: "The model " + rule.Name()}
	for _, p := range rule.Parameters() {
		a.Sensitivity = append(a.Sensitivity, p.Name)
	}
	return a
}

// validateRule refuses a rule that is impossible, or whose account gives a part to a parameter that it lacks.
func validateRule(rule Rule) error {
	a := AccountOf(rule)
	for _, name := range slices.Concat(a.Sensitivity, a.OfStrength) {
		if !Has(rule, name) {
			return input.Errorf("the account of model %q names %s, which is not one of its parameters", rule.Name(), name)
		}
	}
	if switching, ok := rule.(switchingRule); ok {
		return switching.Validate()
	}
	return nil
}

// A Decider fills a table with the times at which a subject decides to respond, given the values of its rule's
// parameters. It is called from several goroutines at once.
type Decider func(values fit.Row, t *Table)

// Rules lists heed's model and then its rivals.
func Rules() []Rule {
	return []Rule{Heed, ConstantRates, TimingOnly, AlwaysAttending, Accumulator, Diffusion, GLMHMM{}}
}

// RuleNamed returns the one among [Rules] that has a name, or nil.
func RuleNamed(name string) Rule {
	for _, rule := range Rules() {
		if rule.Name() == name {
			return rule
		}
	}
	return nil
}

// WeakestStrength is the parameter for the d′ of the weakest signal, as a share of the strongest's. The others lie between
// them as their values in the table do. A model has it only if the trials have several strengths, and its [Decider] finds
// the result in [Table.Strengths].
func WeakestStrength() fit.Parameter {
	return fit.Parameter{
		Name: weakestStrength, Scale: fit.Linear, Value: 0.5,
		Typical: fit.Range{Low: 0, High: 1}, Bounds: fit.Range{Low: 0, High: 1},
		About: fit.Description{Label: "weakest signal", Unit: "share of d′", Meaning: "How detectable the weakest signal is, as a share of the strongest."},
	}
}

const weakestStrength = "weakest_strength"
