package likelihood

import (
	"slices"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// The subject is what every model adds to the decisions of its rule. It may take a no-go stimulus for the signal, its decisions
// take time to become responses, guesses come on top of them, and it is in hidden states that last for runs of trials.
const (
	motorDelay           = "motor_delay"
	delaySpread          = "delay_spread"
	guessRate            = "guess_rate"
	engagement           = "engagement"
	persistence          = "persistence"
	guessAfterHit        = "guess_after_hit"
	guessAfterFalseAlarm = "guess_after_false_alarm"
	historyTime          = "history_time"
	noGoStrength         = "no_go_strength"
	delayDrift           = "delay_drift"
	driftSkew            = "drift_skew"
	driftPersistence     = "drift_persistence"
)

func subjectParameters() []fit.Parameter {
	return []fit.Parameter{
		{
			Name: motorDelay, Scale: fit.Linear, Value: 0.15,
			Typical: fit.Range{Low: 0, High: 0.5}, Bounds: fit.Range{Low: 0, High: 1.5},
			About: fit.Description{Label: "motor delay", Unit: "s", Meaning: "The mean time from a decision to the response."},
		},
		{
			Name: delaySpread, Scale: fit.Linear, Value: vigilance.UsualDelaySpread,
			Typical: fit.Range{Low: 0.05, High: 0.4}, Bounds: fit.Range{Low: 0.02, High: 0.5},
			About: fit.Description{
				Label: "spread of the delay", Unit: "share of its mean",
				Meaning: "The standard deviation of that time from one response to the next.",
			},
		},
		{
			Name: guessRate, Scale: fit.Log, Value: 0.02, ZeroAllowed: true,
			Typical: fit.Range{Low: 0.003, High: 0.3}, Bounds: fit.Range{Low: 1e-5, High: 10},
			About: fit.Description{Label: "guess rate", Unit: "per s", Meaning: "Responses that come at random, whatever the subject has observed."},
		},
		{
			Name: engagement, Scale: fit.Linear, Value: 0.85,
			Typical: fit.Range{Low: 0.3, High: 1}, Bounds: fit.Range{Low: 0.01, High: 1},
			About: fit.Description{
				Label: "engagement", Unit: "share of trials",
				Meaning: "How often the subject is doing the task. In the other trials it never responds.",
			},
		},
		{
			Name: persistence, Scale: fit.Linear, Value: 0.7,
			Typical: fit.Range{Low: 0, High: 0.95}, Bounds: fit.Range{Low: 0, High: 0.999},
			About: fit.Description{
				Label: "persistence of engagement", Unit: "correlation",
				Meaning: "How alike neighbouring trials are in engagement. Near 1, breaks come in long runs.",
			},
		},
		furtherGuessRate(guessAfterHit, "a hit"),
		furtherGuessRate(guessAfterFalseAlarm, "a false alarm"),
		{
			Name: historyTime, Scale: fit.Log, Value: 1,
			Typical: fit.Range{Low: 0.1, High: 10}, Bounds: fit.Range{Low: 0.03, High: 300},
			About: fit.Description{Label: "duration of further guesses", Unit: "s", Meaning: "The time constant with which those guesses fade."},
		},
		{
			Name: noGoStrength, Scale: fit.Linear, Value: 0.15,
			Typical: fit.Range{Low: 0, High: 0.8}, Bounds: fit.Range{Low: 0, High: 1},
			About: fit.Description{
				Label: "strength of a no-go stimulus", Unit: "share of the signal",
				Meaning: "How often a no-go stimulus, or a weak signal, acts as the strongest signal does. At 0 a no-go stimulus is noise.",
			},
		},
		{
			Name: delayDrift, Scale: fit.Log, Value: 0.15, ZeroAllowed: true,
			Typical: fit.Range{Low: 0.04, High: 0.4}, Bounds: fit.Range{Low: 0.005, High: 0.5},
			About: fit.Description{
				Label: "drift of the delay", Unit: "log time",
				Meaning: "The standard deviation of the motor delay's logarithm between quick and slow runs of trials.",
			},
		},
		{
			Name: driftSkew, Scale: fit.Linear, Value: 0,
			Typical: fit.Range{Low: -0.8, High: 0.8}, Bounds: fit.Range{Low: -2, High: 2},
			About: fit.Description{
				Label: "skew of the drift", Unit: "skewness",
				Meaning: "Above 0, a few runs of trials are much slower than the rest; below 0, much quicker.",
			},
		},
		{
			Name: driftPersistence, Scale: fit.Logit, Value: 0.97,
			Typical: fit.Range{Low: 0.85, High: 0.998}, Bounds: fit.Range{Low: 0.8, High: 0.999},
			About: fit.Description{Label: "persistence of the drift", Unit: "correlation", Meaning: "How alike neighbouring trials are in their mean delay."},
		},
	}
}

func furtherGuessRate(name, outcome string) fit.Parameter {
	return fit.Parameter{
		Name: name, Scale: fit.Log, Value: 0.2, ZeroAllowed: true,
		Typical: fit.Range{Low: 0.03, High: 3}, Bounds: fit.Range{Low: 1e-4, High: 30},
		About: fit.Description{
			Label: "further guesses after " + outcome, Unit: "per s",
			Meaning: "What is added to the guess rate at the start of a trial that follows " + outcome + ".",
		},
	}
}

func ofSubject(name string) bool {
	return slices.ContainsFunc(subjectParameters(), func(p fit.Parameter) bool { return p.Name == name })
}

// orZeroIn returns the value of a parameter, or 0 if the model lacks it.
func orZeroIn(v fit.Row, name string) float64 {
	value, _ := v.Lookup(name)
	return value
}

// A subject is a model in one condition, at some values.
type subject struct {
	markovChain
	states  []decisions // one for each state in which it responds
	paces   []pace
	delay   *delay
	guesses guessing

	races []race // by cell
	// arrivals and chances are by cell and then by hidden state, the former without the silent ones.
	arrivals []arrival
	chances  []float64
}

// chancesOf returns the likelihood of a cell in each hidden state.
func (s *subject) chancesOf(cell int32) []float64 {
	return s.chances[int(cell)*s.hidden():][:s.hidden()]
}

// setArrivals sets, for some cells in one state, when the response that the subject decides on would come were there no guesses:
// on the cell's last tick, or after it. Both are given that it comes after the cell's record begins.
func (s *subject) setArrivals(cells []cell, state int) {
	d, paces := &s.states[state], len(s.paces)
	recorded := make([]arrival, driftPaces)[:paces]
	for i := range cells {
		c := &cells[i]
		if c.from > 0 && (i == 0 || c.from != cells[i-1].from) {
			d.lookBackFrom(&cell{end: c.from}, s.delay.steps)
			s.delay.arrive(recorded, d.recent, d.undecided, 0)
		}
		if i == 0 || !c.decidesLike(&cells[i-1]) {
			d.lookBackFrom(c, s.delay.steps)
		}
		arrivals := s.arrivals[(i*len(s.states)+state)*paces:][:paces]
		s.delay.arrive(arrivals, d.recent, d.undecided, c.early)
		for pace := 0; c.from > 0 && pace < paces; pace++ {
			arrivals[pace] = arrival{}.plus(1/max(recorded[pace].later, 1e-200), arrivals[pace])
		}
	}
}

// leastChance is added to every trial's probability, so that none is impossible under any values.
const leastChance = 1e-20

// setChances races the arrivals against guesses. Those of the silent states never change.
func (s *subject) setChances() {
	responding, hidden := len(s.states)*len(s.paces), s.hidden()
	for i, r := range s.races {
		chances := s.chances[i*hidden:][:responding]
		for k, a := range s.arrivals[i*responding:][:responding] {
			chances[k] = r.ifNow*a.now + r.ifLater*a.later + leastChance
		}
	}
}
