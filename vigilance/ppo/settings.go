package ppo

import "github.com/heed-models/heed/input"

// Settings say how an agent is trained. Start from [DefaultSettings].
type Settings struct {
	Steps int    // of the environments in all, rounded up to whole rollouts
	Seed  uint64 // of the first weights, the trials and the minibatches

	Hidden       int // units in each of the two hidden layers, of the actor and of the critic
	Environments int // trials played side by side
	Rollout      int // steps that each of them takes between two updates
	Minibatch    int // steps behind one change of the weights
	Epochs       int // passes over each rollout

	LearningRate float64 // Adam's at the start; it falls to 0 in a straight line
	Clip         float64 // the probability ratio earns nothing beyond 1 ± Clip
	Lambda       float64 // of generalised advantage estimation, in [0, 1]
	Entropy      float64 // weight of the entropy bonus at the start; it falls likewise
	Ramp         float64 // share of training over which the costs of attention grow from 0 to the task's, in [0, 1]

	Progress func(done, total int) `json:"-"` // if set, told the steps taken after each update
}

// DefaultSettings returns heed's choices. The paper states none but the algorithm. They were tuned with seeds 1 and 2, on
// rewards of 160, 190 and 260, an accuracy at rest of 0.6, and trial timing.
func DefaultSettings() Settings {
	return Settings{
		Steps: 2_000_000, Seed: 1,
		Hidden: 64, Environments: 64, Rollout: 64, Minibatch: 256, Epochs: 2,
		LearningRate: 0.002, Clip: 0.2, Lambda: 0.95, Entropy: 0.1, Ramp: 0.7,
	}
}

// TotalSteps returns the steps that training takes, which is Steps rounded up to whole rollouts.
func (s Settings) TotalSteps() int { return s.updates() * s.Environments * s.Rollout }

func (s Settings) updates() int { return (s.Steps-1)/(s.Environments*s.Rollout) + 1 }

// costShare returns the share of the costs of attention that is charged when a share of training is done. While looks are
// cheap the agent learns what they are good for; at full price from the start it would learn to give up. The last of the
// price comes slowly, so that the policy keeps up where the task only just pays.
func (s Settings) costShare(done float64) float64 {
	if done >= s.Ramp {
		return 1
	}
	left := 1 - done/s.Ramp
	return 1 - left*left*left
}

// MaxSteps is the limit on [Settings.Steps]: some hours of training.
const MaxSteps = 10_000_000_000

// Validate returns an error that names the first setting out of range.
func (s Settings) Validate() error {
	for _, c := range []struct {
		name             any
		value, low, high float64
	}{
		{input.Field("Settings.Steps"), float64(s.Steps), 1, MaxSteps},
		{"Hidden", float64(s.Hidden), 1, 1024},
		{"Environments", float64(s.Environments), 1, 1 << 12},
		{"Rollout", float64(s.Rollout), 1, 1 << 12},
		{"Environments x Rollout", float64(s.Environments * s.Rollout), 1, 1 << 18},
		{"Minibatch", float64(s.Minibatch), 1, float64(s.Environments * s.Rollout)},
		{"Epochs", float64(s.Epochs), 1, 1000},
		{"LearningRate", s.LearningRate, 0, 1},
		{"Clip", s.Clip, 0, 1000},
		{"Lambda", s.Lambda, 0, 1},
		{"Entropy", s.Entropy, 0, 1000},
		{"Ramp", s.Ramp, 0, 1},
	} {
		if !(c.value >= c.low && c.value <= c.high) {
			return input.Errorf("%v is %.12g; it must be from %.12g to %.12g", c.name, c.value, c.low, c.high)
		}
	}
	return nil
}
