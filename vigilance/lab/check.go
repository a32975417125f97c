package lab

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/parallel"
)

// A finding is a way in which a table may have been misread. If it is only doubtful, it becomes a warning.
type finding struct {
	error
	doubtful bool
}

// checks each look for one mistake, and are in the order in which mistakes hide one another. Each is a statistic of a
// column, which does not depend on the order of the rows or on any few of them.
var checks = []func(*survey) finding{checkUnits, checkCodes, checkDeadline, checkTrialEnd, checkOrigin, checkWaitIncluded}

// A survey is the rows of one table or of several, or a random share of them if they are many.
type survey struct {
	*dialect
	rows []*record
	// timed are the rows whose outcomes must follow from their times. Stated outcomes contradict any time that is misread.
	timed  []*record
	silent int // how many of those have no response
}

func newSurvey(sources []*source, size int) *survey {
	s, total, rng := &survey{dialect: sources[0].dialect}, countRecords(sources), rand.New(rand.NewPCG(1, 1))
	stride := 1 + total/size
	for _, source := range sources {
		for i := rng.IntN(stride); i < len(source.records); i += 1 + rng.IntN(2*stride-1) {
			r := &source.records[i]
			if r.excludedBy > 0 || r.is(repeated) {
				continue
			}
			s.rows = append(s.rows, r)
			if r.outcome == unscored && !r.is(listed) {
				s.timed = append(s.timed, r)
				s.silent += count(!r.hasResponse())
			}
		}
	}
	return s
}

// check makes each check of every table alone, lest good tables hide a bad one, and of all together, since many short
// tables can show what none does alone. It reports each kind of doubt once.
func (c *Cohort) check(ctx context.Context, sources []*source) error {
	const fewestSurveyed, mostSurveyed = 200, 20_000
	findings := make([][]finding, len(sources)+count(len(sources) > 1))
	err := parallel.For(ctx, len(findings), func(i int) error {
		tables, size := sources, mostSurveyed
		if i < len(sources) {
			tables, size = sources[i:i+1], max(fewestSurveyed, mostSurveyed/len(sources))
			if err := sources[i].checkRowsAreTrials(); err != nil {
				return err
			}
		}
		s := newSurvey(tables, size)
		for _, check := range checks {
			findings[i] = append(findings[i], check(s))
		}
		return nil
	})
	if err != nil {
		return err
	}
	for k := range checks {
		var doubt error
		for _, found := range findings {
			if found[k].error != nil && !found[k].doubtful {
				return found[k].error
			}
			doubt = cmp.Or(doubt, found[k].error)
		}
		if doubt != nil {
			c.Warnings = append(c.Warnings, input.MessageOf(doubt))
		}
	}
	return nil
}

// doubtful is the chance in honest data below which a pattern is worth a warning.
const doubtful = 1e-4

// fewRows is the length below which a table cannot make any pattern unlikely. There a doubt is enough for a refusal:
// such a table is a first try of the settings, which are then used for the real ones.
const fewRows = 10

// judge turns the chance of a pattern in honest data into a refusal, a doubt or nothing.
func (s *survey) judge(chance float64, fault error) finding {
	if !(chance < doubtful) {
		return finding{}
	}
	return finding{fault, chance >= guard.Unlikely && len(s.rows) >= fewRows}
}

// sampleOf returns f of each row, where that is not NaN.
func sampleOf(rows []*record, f func(*record) float64) guard.Sample {
	values := make([]float64, len(rows))
	for i, r := range rows {
		values[i] = f(r)
	}
	return guard.NewSample(values)
}

// where returns the rows that pass a test.
func where(rows []*record, test func(*record) bool) []*record {
	return slices.DeleteFunc(slices.Clone(rows), func(r *record) bool { return !test(r) })
}

func onsetOf(r *record) float64 { return r.onset }

func responseOf(r *record) float64 { return r.response }

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// multiples returns the share of some times that are whole multiples of a step.
func multiples(times guard.Sample, step float64) float64 {
	n := 0
	for _, x := range times {
		n += count(math.Abs(math.Remainder(x, step)) < 1e-6)
	}
	return float64(n) / float64(len(times))
}

// clockTick estimates the resolution of the clock that gave some times, in seconds: the largest step that fits them
// all or, since that fails if any is odd or rounded, what their gaps and ties suggest.
func clockTick(times guard.Sample) float64 {
	const finest, coarsest = 0.001, 0.5
	tick, ties := times.Divisor(), 0
	if tick > coarsest && tick != math.Trunc(tick) { // too few times to tell
		tick = finest
	}
	for i := 1; i < len(times); i++ {
		ties += count(times[i]-times[i-1] < rounding)
	}
	if gap := times.Gap(rounding); ties > 0 && gap <= coarsest {
		// Once one time in twenty ties with the one before, that gap is a single tick.
		tick = max(tick, gap*min(1, 20*float64(ties)/float64(len(times))))
	}
	return max(tick, finest)
}
