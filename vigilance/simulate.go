package vigilance

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/random"
)

// A Trial is the record of one finished trial.
type Trial struct {
	Onset    int     // steps of noise before the signal, even if a false alarm came first; 0 in a catch trial
	Strength float64 // of that signal; 0 in a catch trial
	Outcome  Outcome
	Return   float64 // sum of the payments, discounted to step 1
	Seconds  float64 // session time used, with the interval and any time-out
	Steps    []Step  // Steps[i] is step i+1; a response is the last
}

// A Step is the record of one decision.
type Step struct {
	SignalBelief float64 // when the action was chosen
	BelievedAge  float64 // likewise; see [Model.BelievedAge]
	Action       Action
	Observation  int // what the action revealed about the next step; -1 at the last step
}

// Look reports whether the agent attended above rest.
func (s Step) Look() bool { return s.Action > Rest }

// Age returns the true age of the signal at a step, which counts on after it has ended, or 0 in noise.
func (t Trial) Age(step int) int { return ageAt(step, t.Onset) }

// Responded reports whether the trial ended with a response.
func (t Trial) Responded() bool { return t.Outcome == Hit || t.Outcome == FalseAlarm }

// Looks returns the number of steps spent above rest.
func (t Trial) Looks() int {
	looks := 0
	for _, s := range t.Steps {
		if s.Look() {
			looks++
		}
	}
	return looks
}

// Replay yields the agent's whole state at each step of a trial. The belief is overwritten from one step to the next.
func (m *Model) Replay(t Trial) iter.Seq2[State, Step] {
	return func(yield func(State, Step) bool) {
		s := m.Start()
		for _, step := range t.Steps {
			if !yield(s, step) || step.Observation < 0 {
				return
			}
			m.Update(&s, step.Action, step.Observation)
		}
	}
}

// Simulate yields n trials played by the policy. Each has a random stream of its own, so trial i depends on the seed and
// on i alone, and its onset and strength are the same under every policy. Trials are played a batch at a time on all CPUs; memory does
// not grow with n.
func Simulate(m *Model, policy Policy, n int, seed uint64) iter.Seq[Trial] {
	return IdealSubject().Simulate(m, policy, n, seed)
}

// Simulate is the package's [Simulate] with the subject's motor delay, guesses and spells of disengagement. The trials are
// one session.
func (s Subject) Simulate(m *Model, policy Policy, n int, seed uint64) iter.Seq[Trial] {
	step := m.Seconds(1)
	newPlayer := func() *player {
		p := &player{episode: *m.NewEpisode(), guess: ChanceInStep(s.GuessRate, step)}
		if s.MotorDelay > 0 {
			p.lags = AppendLags(nil, s.MotorDelay.Seconds()/step, UsualDelaySpread, 1)
		}
		return p
	}
	return func(yield func(Trial) bool) {
		const stepsInBatch = 1 << 17
		var batch []Trial
		done, steps, spells, chance := 0, 0, random.New(seed, "engagement", 0), s.Engagement
		for size := 16; done < n; size = max(16, stepsInBatch*done/steps) {
			batch = append(batch[:0], make([]Trial, min(size, n-done))...)
			engaged := make([]bool, len(batch))
			for i := range engaged {
				engaged[i] = spells.Float64() < chance
				chance = s.EngagedNext(0)
				if engaged[i] {
					chance = s.EngagedNext(1)
				}
			}
			// No job fails and the context never ends, so there is no error.
			_ = parallel.With(context.Background(), len(batch), newPlayer, func(p *player, i int) error {
				batch[i] = p.play(policy, engaged[i], random.New(seed, "trials", done+i))
				return nil
			})
			for _, t := range batch {
				if !yield(t) {
					return
				}
				steps += len(t.Steps)
			}
			done += len(batch)
		}
	}
}

// A player is the working memory of one goroutine of [Simulate].
type player struct {
	episode Episode
	chances [MaxLevels + 1]float64
	steps   []Step
	lags    []float64 // nil without a motor delay
	guess   float64   // the chance in each step
}

func (p *player) play(policy Policy, engaged bool, rng *rand.Rand) Trial {
	const undecided = -1
	e := &p.episode
	chances := p.chances[:e.model.Actions()]
	e.Reset(rng)
	p.steps = p.steps[:0]
	for over, responseAt := false, undecided; !over; {
		action := Rest
		if engaged && responseAt == undecided {
			policy.Choose(e.State, chances)
			action = e.model.Draw(chances, rng.Float64())
		}
		if action == Respond && p.lags != nil {
			action, responseAt = Rest, e.Step+pick(p.lags, rng.Float64())
		}
		if e.Step == responseAt || engaged && p.guess > 0 && rng.Float64() < p.guess {
			action = Respond
		}
		step := Step{e.Belief.Signal(), e.model.BelievedAge(e.Belief), action, -1}
		_, over = e.Act(action, rng)
		if !over {
			step.Observation = e.Observation
		}
		p.steps = append(p.steps, step)
	}
	return Trial{e.Onset, e.Strength(), e.Outcome, e.Return, e.Seconds(), slices.Clone(p.steps)}
}

// A Gatherer builds a statistic from trials that it is shown one at a time.
type Gatherer interface{ Add(t Trial) }

// Gather shows each trial to every gatherer. If ctx ends first, it stops and returns the context's error.
func Gather(ctx context.Context, trials iter.Seq[Trial], gatherers ...Gatherer) error {
	for t := range trials {
		if err := ctx.Err(); err != nil {
			return err
		}
		for _, g := range gatherers {
			g.Add(t)
		}
	}
	return nil
}
