// Package likelihood gives the probability of each trial's outcome and response time under the vigilance model and its
// rivals, with the subject's observations and attention summed out.
//
// [New] binds a model to one subject's trials. The result is a [fit.Model], so it can be evaluated at any values or handed
// to [fit.Fit]; a [Fitting] does that for a cohort.
//
// A model is a [Rule] for when to decide, in a subject that is the same for every rule: it has a motor delay, guesses, hidden
// states that follow a Markov chain over the trials of a session, and any of the [Terms]. The likelihood of a response is a density
// per step, so only log-likelihoods with the same step can be compared.
package likelihood

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/vigilance"
	"github.com/heed-models/heed/vigilance/lab"
)

// A Model is one account of a subject's trials. It never changes, so goroutines may share one.
type Model struct {
	fit.Model
	// HeldOutBy says what a held-out group of trials is: "session", "block" or, where those are too few, "trial run".
	HeldOutBy string
	// ScheduleStated is false if the schedule of [Model.Task] was estimated from the trials.
	ScheduleStated bool

	rule        Rule
	task        *vigilance.Model // the experiment's
	strengths   []float64        // that the trials tell apart, in the table's units
	decide      Decider
	solver      *solver         // nil unless the rule is an agent's
	temperature temperatureRule // likewise
	own         int             // the number of the rule's parameters, which come before the subject's
	responding  int             // see statesOf
	shares      []string
	paces       int
	step        float64
	clock       clock
	inRows      bool // see [Design]

	repeatsMisses bool // the schedule does

	trials  []lab.Trial
	records []record
	cells   [][]cell // the distinct ones of each condition
	shapes  []shape  // by condition
	ends    []int    // the trial after the last of each term
}

// A record is what the likelihood needs of a trial.
type record struct {
	condition, cell int32
	first           bool // of its session
}

// New returns a model of one subject's trials, which must be in the order they were run.
func New(rule Rule, design Design, trials []lab.Trial) (*Model, error) {
	if err := cmp.Or(design.Validate(), validateRule(rule)); err != nil {
		return nil, err
	}
	task, strengths, err := design.experiment(trials)
	if err != nil {
		return nil, err
	}
	m := &Model{
		rule: rule, task: task, strengths: strengths, decide: rule.Decider(task), step: task.Seconds(1), clock: clock{mostTicks, true},
		trials: trials, inRows: design.inRows, ScheduleStated: design.ScheduleStated,
	}
	if !design.ExactTimes {
		m.clock = clockOf(trials, m.step)
	}
	parameters, err := design.parameters(m)
	if err != nil {
		return nil, err
	}
	m.own = slices.IndexFunc(parameters, func(p fit.Parameter) bool { return p.Name == motorDelay })
	m.responding, m.shares = statesOf(rule)
	m.Model = fit.Model{Name: rule.Name(), Parameters: parameters, Conditions: lab.Conditions(trials), Observations: len(trials), New: m.newLikelihood}
	if described, ok := rule.(interface{ About() string }); ok {
		m.About = described.About()
	}
	if len(m.Conditions) > maxConditions && !design.inRows {
		return nil, input.Errorf("the trials have %d conditions, and a fit takes at most %d; check which column %v gives as the condition",
			len(m.Conditions), maxConditions, input.Field("Format.Columns"))
	}
	m.paces = len(appendPaces(nil, m.Row(m.Start()[0])))
	m.index()
	m.divide(design.Folds)
	m.repeatsMisses = m.missesAreRepeated()
	if rule == Heed {
		m.Ratios, m.Limits = ratios(m.Model), limits(task)
	}
	if agent, ok := rule.(agentRule); ok {
		m.useSurrogate(agent, m.ownTemperature())
		m.Bounding, m.Derivations = m.boundIfGreedy, m.derivations()
	}
	if switching, ok := rule.(switchingRule); ok {
		m.Priors = slices.DeleteFunc(switching.priors(), func(p fit.Prior) bool { return m.Index(p.Names[0]) < 0 })
	}
	return m, nil
}

func (m *Model) newLikelihood() (fit.Likelihood, fit.Gradient) { return m.newEvaluator().terms, nil }

// Trials returns the trials that the model is of. The caller must not change them.
func (m *Model) Trials() []lab.Trial { return m.trials }

// Step returns the length of a step in seconds.
func (m *Model) Step() float64 { return m.step }

// Tick returns the seconds to which the likelihood times responses: those of the table's clock or, if that is finer, a 24th of a step.
func (m *Model) Tick() float64 { return m.step / float64(m.clock.ticks) }

// Rule returns the model's rule.
func (m *Model) Rule() Rule { return m.rule }

// Task returns the task as it was run, with the schedule that the agent believes in. Its accuracies and payments are the
// design's, and not estimates.
func (m *Model) Task() vigilance.Task { return m.task.Task() }

// tableStrengths returns [Table.Strengths] under some values.
func (m *Model) tableStrengths(v fit.Row) []float64 {
	if len(m.strengths) == 1 {
		return []float64{1}
	}
	strengths := strengthsUnder(m.task.Strengths(), v)
	floats.Scale(1/slices.Max(strengths), strengths)
	return strengths
}

// longestNoise returns the most steps of noise in any trial.
func (m *Model) longestNoise() int {
	return slices.MaxFunc(m.shapes, func(a, b shape) int { return cmp.Compare(a.noiseSteps, b.noiseSteps) }).noiseSteps
}

// maxConditions is the most conditions that one subject's trials may have.
const maxConditions = 24
