// Package ppo learns a policy for a vigilance task as Boominathan et al. (2025) do: by proximal policy optimisation
// (Schulman et al. 2017) on the agent's belief, with an actor and a critic of two tanh layers each.
//
// [Train] returns an [Agent], which is a [vigilance.Policy]. It learns from its own trials and never sees a planner's
// answer. Agents share nothing, so any number can train at once.
//
// Plain PPO learns that a response is costly before it learns what a look is for, and then never responds. A trial's return
// also varies five times as much as its mean, and the worth of a look is small beside the luck of what it shows. So costs
// are brought in slowly, first responses are rare, and payments and next values are means under the agent's belief.
package ppo

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/heed-models/heed/internal/nn"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
	"github.com/heed-models/heed/vigilance"
)

const (
	adamEpsilon = 1e-5
	maxGradient = 0.5 // a longer gradient is shortened to this
	checkpoints = 40  // of the learning curve, at most
	priceUpdate = 0.2 // share of the way that the price of time moves to each rollout's reward per second
)

// Train learns a policy for the model. The same settings give the same agent on any number of CPUs.
func Train(ctx context.Context, m *vigilance.Model, s Settings) (*Agent, error) {
	t, err := newTrainer(m, s)
	if err != nil {
		return nil, err
	}
	agent, size := t.agent, len(t.samples)
	updates, score := s.updates(), newScore(t.rollout, math.MaxInt)
	for update := range updates {
		done := float64(update) / float64(updates)
		t.learningRate, t.entropyWeight = s.LearningRate*(1-done), s.Entropy*(1-done)
		costShare := s.costShare(done)

		t.collect()
		score.add()
		if t.task.Objective == vigilance.PerSecond {
			agent.timePrice += priceUpdate * (t.rate(costShare) - agent.timePrice)
		}
		t.estimateAdvantages(s.Lambda, costShare)
		t.normalizeAdvantages()
		if err := parallel.For(ctx, len(t.learners), t.update); err != nil {
			return nil, err
		}

		if (update+1)*checkpoints/updates > update*checkpoints/updates && score.gains.Count() > 1 {
			agent.curve = append(agent.curve, Checkpoint{(update + 1) * size, score.take()})
		}
		if s.Progress != nil {
			s.Progress((update+1)*size, updates*size)
		}
	}
	return agent, nil
}

// A trainer is an agent in training, with its latest experience.
type trainer struct {
	*rollout
	learners                    [2]learner
	learningRate, entropyWeight float64
}

// A learner is the actor or the critic. They share no weights, so they learn from a rollout side by side.
type learner struct {
	*nn.Learner
	lossGradient func(gradient, outputs []float32, s *sample) // of one sample's loss, at the network's outputs
	order        []int                                        // of the samples
	rng          *rand.Rand
}

func newTrainer(m *vigilance.Model, s Settings) (*trainer, error) {
	agent, err := newAgent(m, s)
	if err != nil {
		return nil, err
	}
	if err := agent.initialize(random.New(s.Seed, "ppo weights", 0)); err != nil {
		return nil, err
	}
	t := &trainer{rollout: newRollout(agent, s.Environments, s.Rollout, random.New(s.Seed, "ppo trials", 0))}
	t.learners[0] = learner{Learner: agent.actor.NewLearner(chunk, adamEpsilon), lossGradient: t.actorGradient}
	t.learners[1] = learner{Learner: agent.critic.NewLearner(chunk, adamEpsilon), lossGradient: t.criticGradient}
	for i := range t.learners {
		rng := random.New(s.Seed, "ppo minibatches", i)
		t.learners[i].order, t.learners[i].rng = rng.Perm(len(t.samples)), rng
	}
	return t, nil
}

// normalizeAdvantages gives the rollout's advantages a mean of 0 and a standard deviation of 1.
func (t *trainer) normalizeAdvantages() {
	var mean, square float64
	for i := range t.samples {
		a := t.samples[i].advantage
		mean, square = mean+a, square+a*a
	}
	mean, square = mean/float64(len(t.samples)), square/float64(len(t.samples))
	scale := 1 / (math.Sqrt(max(0, square-mean*mean)) + 1e-8*t.agent.unit)
	for i := range t.samples {
		t.samples[i].advantage = (t.samples[i].advantage - mean) * scale
	}
}

// update trains one of the learners on the rollout, a shuffled minibatch at a time.
func (t *trainer) update(which int) error {
	s := &t.learners[which]
	for range t.agent.settings.Epochs {
		s.rng.Shuffle(len(s.order), func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
		for first := 0; first < len(s.order); first += t.agent.settings.Minibatch {
			t.descend(s, s.order[first:min(first+t.agent.settings.Minibatch, len(s.order))])
		}
	}
	return nil
}

// descend takes one step of Adam down the mean loss of a minibatch.
func (t *trainer) descend(s *learner, minibatch []int) {
	for first := 0; first < len(minibatch); first += chunk {
		part := minibatch[first:min(first+chunk, len(minibatch))]
		for i, at := range part {
			copy(s.Input(i), t.input(at))
		}
		s.Forward(len(part))
		for i, at := range part {
			s.lossGradient(s.OutputGradient(i), s.Output(i), &t.samples[at])
		}
		s.Backward()
	}
	s.Step(t.learningRate, min(1/float64(len(minibatch)), maxGradient/math.Sqrt(s.SquaredGradient())))
}

// actorGradient is the gradient, at the logits, of minus the clipped objective (Schulman et al. 2017, Eq. 7) and the
// entropy bonus (their Eq. 9).
func (t *trainer) actorGradient(gradient, logits []float32, s *sample) {
	var p [vigilance.MaxLevels + 1]float64
	softmax(p[:], logits)
	ratio := p[s.action] / s.chance
	pull := ratio * s.advantage
	if clip := t.agent.settings.Clip; (s.advantage > 0 && ratio > 1+clip) || (s.advantage < 0 && ratio < 1-clip) {
		pull = 0
	}
	meanLogit := 0.0
	for a, logit := range logits {
		meanLogit += p[a] * float64(logit)
	}
	for a, logit := range logits {
		gradient[a] = float32(p[a] * (pull + t.entropyWeight*(float64(logit)-meanLogit)))
	}
	gradient[s.action] -= float32(pull)
}

// criticGradient is the gradient of half the squared error of the value.
func (t *trainer) criticGradient(gradient, value []float32, s *sample) {
	gradient[0] = value[0] - float32(s.target/t.agent.unit)
}
