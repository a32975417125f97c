// Package likelihood gives the probability of each trial's outcome and response time under the vigilance model and its
// rivals, with the subject's observations and attention summed out.
//
// [New] binds a model to one subject's trials. The result is a [fit.Model], so it can be evaluated at any values or handed
// to [fit.Fit]; a [Fitting] does that for a cohort.
//
// A model is a [Rule] for when to respond, and the same nuisance terms for all but the [GLMHMM]: a motor delay, guesses, and engagement
// that follows a two-state Markov chain over the trials of a session. Probabilities are of the step in which a response
// falls, so only log-likelihoods with the same step can be compared.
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
	glm         *glmLayout      // nil unless the rule is a [GLMHMM], which has an evaluator of its own
	own         int             // the number of the rule's parameters, which come before the nuisance ones
	step        float64
	inRows      bool // see [Design]

	trials  []lab.Trial
	records []record
	cells   [][]cell // the distinct ones of each condition
	shapes  []shape  // by condition
	ends    []int    // the trial after the last of each term
}

// A record is what the likelihood needs of a trial.
type record struct {
	condition, cell int32
	responded       bool
	first           bool // of its session
}

// New returns a model of one subject's trials, which must be in the order they were run.
func New(rule Rule, design Design, trials []lab.Trial) (*Model, error) {
	if err := design.Validate(); err != nil {
		return nil, err
	}
	if glm, ok := rule.(GLMHMM); ok && glm.Validate() != nil {
		return nil, glm.Validate()
	}
	task, strengths, err := design.experiment(trials)
	if err != nil {
		return nil, err
	}
	parameters, err := design.parameters(rule, task.Task())
	if err != nil {
		return nil, err
	}
	m := &Model{
		rule: rule, task: task, strengths: strengths, decide: rule.Decider(task), own: len(parameters) - len(nuisanceParameters()),
		step: task.Seconds(1), trials: trials, inRows: design.inRows, ScheduleStated: design.ScheduleStated,
	}
	m.Model = fit.Model{Name: rule.Name(), Parameters: parameters, Conditions: lab.Conditions(trials), Observations: len(trials), New: m.newLikelihood}
	if described, ok := rule.(interface{ About() string }); ok {
		m.About = described.About()
	}
	if len(m.Conditions) > maxConditions && !design.inRows {
		return nil, input.Errorf("the trials have %d conditions, and a fit takes at most %d; check which column %v gives as the condition",
			len(m.Conditions), maxConditions, input.Field("Format.Columns"))
	}
	m.index()
	m.divide(design.Folds)
	if rule == Heed {
		m.Ratios = ratios(m.Model)
	}
	if agent, ok := rule.(agentRule); ok {
		m.useSurrogate(agent, m.ownTemperature())
		m.Bounding = m.boundIfGreedy
	}
	if glm, ok := rule.(GLMHMM); ok {
		m.useStates(glm)
	}
	return m, nil
}

func (m *Model) newLikelihood() (fit.Likelihood, fit.Gradient) { return m.newEvaluator().terms, nil }

// Trials returns the trials that the model is of. The caller must not change them.
func (m *Model) Trials() []lab.Trial { return m.trials }

// Step returns the length of a step in seconds.
func (m *Model) Step() float64 { return m.step }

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

// index sorts the trials into conditions and cells.
func (m *Model) index() {
	m.cells, m.shapes = make([][]cell, len(m.Conditions)), make([]shape, len(m.Conditions))
	type key struct {
		condition int
		cell
	}
	known := map[key]int{}
	for i, t := range m.trials {
		k := key{slices.Index(m.Conditions, t.Condition), m.cellOf(t)}
		if _, seen := known[k]; !seen {
			known[k] = len(m.cells[k.condition])
			m.cells[k.condition] = append(m.cells[k.condition], k.cell)
		}
		first := i == 0 || t.Session != m.trials[i-1].Session
		m.records = append(m.records, record{int32(k.condition), int32(known[k]), k.responded, first})
	}
	for c, cells := range m.cells {
		m.addCauses(cells)
		m.shapes[c] = m.shapeOf(cells)
	}
}

// shapeOf returns the shape of a table for some cells, and tells each cell where its signal is.
func (m *Model) shapeOf(cells []cell) shape {
	s := shape{ages: m.task.Ages(), signalSteps: m.task.SignalSteps()}
	for c := range withCauses(cells) {
		s.noiseSteps = max(s.noiseSteps, c.noiseSteps())
		if c.onset > 0 {
			s.signals = append(s.signals, Signal{Onset: c.onset, Strength: c.strength})
		}
	}
	order := func(a, b Signal) int {
		return cmp.Or(cmp.Compare(a.Onset, b.Onset), cmp.Compare(a.Strength, b.Strength))
	}
	slices.SortFunc(s.signals, order)
	s.signals = slices.CompactFunc(s.signals, func(a, b Signal) bool { return order(a, b) == 0 })
	for c := range withCauses(cells) {
		c.signal, _ = slices.BinarySearchFunc(s.signals, Signal{Onset: c.onset, Strength: c.strength}, order)
	}
	return s
}
