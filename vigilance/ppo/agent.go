package ppo

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/numeric"
	"github.com/heed-models/heed/vigilance"
)

// An Agent is a trained actor and critic for one task. It is a [vigilance.Policy] that samples its actions.
type Agent struct {
	encoder
	settings      Settings
	actor, critic *nn.Network
	timePrice     float64 // the reward per second that the critic charges for time; 0 if the objective is reward per trial
	curve         []Checkpoint
	tapes         sync.Pool // of the actor, for Choose
}

// newAgent returns an agent whose weights are all zero.
func newAgent(m *vigilance.Model, s Settings) (*Agent, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	s.Progress = nil
	a := &Agent{encoder: newEncoder(m), settings: s}
	network := func(name string, outputs int) (*nn.Network, error) {
		return nn.New(nn.Shape{Rows: 1, Columns: 1, Maps: a.size}, []nn.Layer{
			{Kind: nn.Tanh, Name: name + ".0", Outputs: s.Hidden},
			{Kind: nn.Tanh, Name: name + ".2", Outputs: s.Hidden},
			{Kind: nn.Linear, Name: name + ".4", Outputs: outputs},
		})
	}
	var err error
	a.actor, err = network("actor", m.Actions())
	if err != nil {
		return nil, err
	}
	a.critic, err = network("critic", 1)
	if err != nil {
		return nil, err
	}
	a.tapes.New = func() any { return a.actor.NewTape(1) }
	return a, nil
}

// initialize draws the hidden weights. The agent starts out with no view on values or on levels, and responds about once
// in a trial's length: were it to respond as often as it does anything else, it would hardly ever meet a signal.
func (a *Agent) initialize(rng *rand.Rand) error {
	for _, n := range []*nn.Network{a.actor, a.critic} {
		n.Initialize(rng)
		tensors, last := n.Tensors(), n.Layers()[2].Name
		bias := tensors[last+".bias"].Values
		clear(tensors[last+".weight"].Values)
		clear(bias)
		if n == a.actor {
			bias[len(bias)-1] = float32(math.Log(float64(a.model.Levels()) / (a.wait + float64(a.model.Ages()))))
		}
		if err := n.SetTensors(tensors); err != nil {
			return err
		}
	}
	return nil
}

// Model returns the model that the agent was trained on.
func (a *Agent) Model() *vigilance.Model { return a.model }

// Settings returns those that the agent was trained with.
func (a *Agent) Settings() Settings { return a.settings }

// Curve returns the learning curve.
func (a *Agent) Curve() []Checkpoint { return slices.Clone(a.curve) }

// Choose implements [vigilance.Policy].
func (a *Agent) Choose(s vigilance.State, p []float64) {
	tape := a.tapes.Get().(*nn.Tape) //nolint:forcetypeassert // the pool holds nothing else
	a.encode(tape.Input(0), s)
	tape.Forward(1)
	softmax(p, tape.Output(0))
	a.tapes.Put(tape)
}

// softmax fills p with the probabilities that the logits stand for.
func softmax(p []float64, logits []float32) {
	const cutoff = 30 // an action so unlikely is never drawn, and its gradient would be subnormal, which is slow
	largest := slices.Max(logits)
	for i, logit := range logits {
		p[i] = float64(logit - largest)
	}
	numeric.Softmax(p[:len(logits)], 1, cutoff, 0)
}
