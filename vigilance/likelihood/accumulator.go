package likelihood

import (
	"math"

	"github.com/heed-models/heed/fit"
	"github.com/heed-models/heed/vigilance"
)

// Accumulator is the [Rule] that keeps a running mean of the observations, and responds at a soft threshold.
const Accumulator accumulator = "leaky_accumulator"

type accumulator string

func (r accumulator) Name() string { return string(r) }

func (accumulator) About() string {
	return "Responds when a running mean of its observations passes a threshold. It weighs no costs."
}

func (accumulator) Account() Account {
	return Account{
		Method: "A running mean of binary observations with a soft threshold",
		Drawn:  []string{"threshold", "time_constant", "p_high"}, Sensitivity: []string{"p_high"},
	}
}

func (accumulator) Parameters() []fit.Parameter {
	return []fit.Parameter{
		{
			Name: "threshold", Scale: fit.Linear, Value: 0.7, ByCondition: true,
			Typical: fit.Range{Low: 0.4, High: 0.9}, Bounds: fit.Range{Low: 0, High: 2},
			About: fit.Description{
				Label: "threshold", Unit: "share of observations",
				Meaning: "The running mean of the observations at which a response is as likely as not.",
			},
		},
		{
			Name: "softness", Scale: fit.Log, Value: 0.03,
			Typical: fit.Range{Low: 0.01, High: 0.15}, Bounds: fit.Range{Low: 0.005, High: 2},
			About: fit.Description{
				Label: "softness of the threshold", Unit: "share of observations",
				Meaning: "The width over which the chance of a response rises.",
			},
		},
		{
			Name: "time_constant", Scale: fit.Log, Value: 0.8,
			Typical: fit.Range{Low: 0.2, High: 3}, Bounds: fit.Range{Low: 0.02, High: 30},
			About: fit.Description{Label: "time constant", Unit: "s", Meaning: "How long the running mean remembers an observation."},
		},
		agentParameter("p_high"), WeakestStrength(),
	}
}

func (accumulator) Decider(task *vigilance.Model) Decider {
	step := task.Seconds(1)
	return func(v fit.Row, t *Table) {
		threshold, softness, leak := v.Get("threshold"), v.Get("softness"), -math.Expm1(-step/v.Get("time_constant"))
		c := &runningMean{dPrime: vigilance.Level{Accuracy: v.Get("p_high")}.DPrime()}
		for i := range meanLevels {
			level := float64(i) / (meanLevels - 1)
			c.respond[i], c.goOn[i] = logistic((level-threshold)/softness), logistic((threshold-level)/softness)
			for bit := range 2 {
				next := (level + leak*(float64(bit)-level)) * (meanLevels - 1)
				below := min(math.Floor(next), meanLevels-2)
				c.moves[i][bit] = move{int(below), min(next-below, 1)}
			}
		}
		t.FillFromChain(c)
	}
}

const meanLevels = 96

// A runningMean is the [Chain] of the accumulator. Its level starts at 0 and moves part of the way to each observation,
// which is 0 or 1. It responds with a chance that rises logistically through the threshold.
type runningMean struct {
	dPrime        float64
	respond, goOn [meanLevels]float64
	moves         [meanLevels][2]move // by observation
}

// A move ends between two levels, and goes to the upper with the given chance.
type move struct {
	below int
	upper float64
}

// observations returns the chance of each observation.
func (c *runningMean) observations(strength float64) [2]float64 {
	one := vigilance.Accuracy((2*strength - 1) * c.dPrime)
	return [2]float64{1 - one, one}
}

func (c *runningMean) Start() []float64 {
	return append([]float64{1}, make([]float64, meanLevels-1)...)
}

func (c *runningMean) Respond() (respond, goOn []float64) { return c.respond[:], c.goOn[:] }

func (c *runningMean) Forward(next, now []float64) {
	clear(next)
	chances := c.observations(0)
	for i, weight := range now {
		if weight < 1e-200 { // denormal numbers are slow
			continue
		}
		for bit, m := range c.moves[i] {
			moved := weight * c.goOn[i] * chances[bit]
			next[m.below] += moved * (1 - m.upper)
			next[m.below+1] += moved * m.upper
		}
	}
}

func (c *runningMean) Backward(now, next []float64, strength float64) {
	chances := c.observations(strength)
	for i := range now {
		sum := 0.0
		for bit, m := range c.moves[i] {
			sum += chances[bit] * ((1-m.upper)*next[m.below] + m.upper*next[m.below+1])
		}
		now[i] = c.goOn[i] * sum
	}
}

// maxExponent keeps vanishing chances well clear of subnormal numbers, on which arithmetic is many times slower.
const maxExponent = 50

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-min(max(x, -maxExponent), maxExponent))) }
