package vigilance

import (
	"math"
	"slices"
	"time"

	"github.com/heed-models/heed/input"
)

// A Subject is the ways in which an animal or a person falls short of the optimal agent. Start from [IdealSubject].
type Subject struct {
	// Temperature is the noise of the choice among actions, in the units of the payments; 0 always takes the best. It
	// belongs to the policy: see NewAgent in package planner.
	Temperature float64
	// MotorDelay is the mean time from the decision to respond to the response, during which the subject rests.
	MotorDelay time.Duration
	// GuessRate is the number per second of responses that owe nothing to the policy.
	GuessRate float64
	// Engagement is the share of trials in which the subject takes part. In the others it neither attends nor responds.
	Engagement float64
	// Persistence is the chance of keeping that state from one trial to the next. Otherwise it is drawn afresh.
	Persistence float64
}

// IdealSubject returns the subject who follows its policy to the letter.
func IdealSubject() Subject { return Subject{Engagement: 1} }

// Validate returns an error that names the first setting that is impossible.
func (s Subject) Validate() error {
	const longestDelay, mostGuesses = time.Minute, 1000
	for _, limit := range []struct {
		setting     input.Setting
		value, most float64
	}{
		{input.Field("Subject.Temperature"), s.Temperature, MaxPayment},
		{input.Field("Subject.MotorDelay"), s.MotorDelay.Seconds(), longestDelay.Seconds()},
		{input.Field("Subject.GuessRate"), s.GuessRate, mostGuesses},
		{input.Field("Subject.Engagement"), s.Engagement, 1},
		{input.Field("Subject.Persistence"), s.Persistence, 1},
	} {
		if !(0 <= limit.value && limit.value <= limit.most) {
			return input.Errorf("%v is %g; expected 0 to %g", limit.setting, limit.value, limit.most)
		}
	}
	return nil
}

// EngagedNext returns the chance of being engaged in a trial, from the chance of having been so in the one before.
func (s Subject) EngagedNext(before float64) float64 {
	return s.Persistence*before + (1-s.Persistence)*s.Engagement
}

// ChanceInStep turns a rate per second into the chance of at least one event in a step of so many seconds.
func ChanceInStep(rate, step float64) float64 { return -math.Expm1(-rate * step) }

// UsualDelaySpread is the standard deviation of a motor delay, as a share of its mean.
const UsualDelaySpread = 0.2

// AppendLags appends the chance that a response falls in each tick of a clock, from the first tick of the step in which it was
// decided on. A step has so many ticks, and the decision falls anywhere in it. The motor delay has a mean, given in steps, and a
// spread of up to 1.
//
// The delay has the shape of real reaction times: a steep rise and a long tail. It is a constant plus a gamma variable of shape 2,
// which one time in ten is four times as long, and its standard deviation is spread times the mean. But one delay in a hundred
// strays anywhere from 0 to twice the mean, so that a single hasty response does not decide a fit (Ratcliff & Tuerlinckx, 2002).
func AppendLags(lags []float64, mean, spread float64, ticks int) []float64 {
	const (
		slow, stretch, strays = 0.1, 4, 0.01
		// The mean and the mean square of the variable part, in units of its scale.
		first, second = 2 * (1 - slow + slow*stretch), 6 * (1 - slow + slow*stretch*stretch)
		tail          = 1e-4 // the share of the longest delays that is left out
		longest       = 40   // scales past the mean, by when the tail has begun
	)
	mean *= float64(ticks)
	scale := spread * mean / math.Sqrt(second-first*first)
	shortest := mean - first*scale
	// beyond is the mean by which the delay exceeds the end of a tick, counting 0 where it does not. Its fall over a step gives the
	// chance that the response is still to come, so those of the last step's ticks are kept.
	earlier := make([]float64, 0, 32)
	for end := 1 - ticks; end <= 0; end++ {
		earlier = append(earlier, mean-float64(end))
	}
	lags = slices.Grow(lags, int(mean+longest*scale)+ticks)
	decay, fall := math.Exp((shortest-math.Floor(shortest)-1)/(stretch*scale)), math.Exp(-1/(stretch*scale))
	perStray, perStep := strays/(4*mean), 1/float64(ticks)
	for end, before, i := 1.0, 1.0, 0; before > 0; end++ {
		beyond := (1 - strays) * (mean - end)
		if over := end - shortest; over > 0 {
			beyond = (1 - strays) * ((1-slow)*(2*scale+over)*(decay*decay)*(decay*decay) + slow*(2*stretch*scale+over)*decay)
			decay *= fall
		}
		if left := 2*mean - end; left > 0 {
			beyond += perStray * left * left
		}
		later := ((earlier[i]-beyond)*perStep - tail) * (1 / (1 - tail))
		if later < 0 {
			later = 0
		}
		earlier[i], lags, before = beyond, append(lags, before-later), later
		i++
		if i == ticks {
			i = 0
		}
	}
	return lags
}
