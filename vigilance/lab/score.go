package lab

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/guard"
	"github.com/heed-models/heed/internal/table"
)

// score gives each record its outcome, and checks that its times and the table's own outcome tell the same story.
func (s *source) score() error {
	s.longest = s.longestTrial()
	for r := range rowsOf(s) {
		if err := r.score(); err != nil {
			return err
		}
	}
	return nil
}

func (r *record) score() error {
	if err := r.checkRange(); err != nil {
		return err
	}
	stated := r.outcome
	if r.RowPerStimulus && (stated == correctRejection || stated == falseAlarm && len(r.NoGo) == 0) {
		r.flags |= noGo
	}
	if !r.hasOnset() {
		r.flags &^= noGo // an ordinary catch trial
	}
	var err error
	switch {
	case r.is(noGo) && stated.signalled():
		return r.place("outcome").Errorf("the outcome %s needs a signal, and this row is a no-go trial; check %v and %v", stated.outcome(), noGoSetting, outcomesSetting)
	case !r.hasOnset() && stated.signalled():
		return r.place("onset").Errorf("the outcome %s needs the time at which the signal began; fill it in, or check %v", stated.outcome(), outcomesSetting)
	case r.noWait && stated == falseAlarm && !r.is(noGo): // its time says nothing, for the signal's is not known
	case !r.hasResponse() && stated == falseAlarm && r.FromOnset && !r.RowPerStimulus && !r.is(noGo):
		return r.place("response").Errorf("the outcome %s needs the time of the response; fill it in or, if the rig does not time false starts, do without the waits and d′ by %v",
			stated.outcome(), r.alsoColumn("onset", ""))
	case !r.hasResponse() && (stated.answers() || stated == falseAlarm):
		return r.place("response").Errorf("the outcome %s needs the time of the response; fill it in, or check %v", stated.outcome(), outcomesSetting)
	case stated.silent(), !r.hasResponse():
		err = r.scoreSilence()
	case stated == falseAlarm && !r.is(noGo):
		r.outcome, err = falseAlarm, r.checkFalseAlarm()
	default:
		err = r.scoreResponse()
	}
	if err == nil && r.outcome.signalled() && math.IsNaN(r.strength) && r.column("strength") != "" {
		return r.place("strength").Errorf("the signal's strength is missing; fill it in or, to do without strengths, use %v", r.alsoColumn("strength", ""))
	}
	return err
}

// checkRange refuses a time that no trial can hold. Whole columns in the wrong unit or on the wrong clock have been ruled out.
func (r *record) checkRange() error {
	earliest := -jitter
	if r.noWait && r.response < 0 && !guard.IsCode(r.written("response")) {
		earliest = -MaxSeconds // a false start
	}
	switch {
	case r.onset < -rounding || r.onset > r.longest:
		return r.impossible("onset", r.onset)
	case r.response < earliest || r.response > r.longest:
		return r.impossible("response", r.response)
	case r.duration < 0 || r.duration > r.longest:
		return r.impossible("duration", r.duration)
	}
	return nil
}

func (r *record) impossible(role string, seconds float64) error {
	cell := text(r.written(role))
	problem, mend := cell+" is before the trial began", input.Messagef("if it is a code for none, use %v", r.alsoMissing(cell))
	if seconds > 0 {
		problem = fmt.Sprintf("%s %s is longer than any trial (the limit is %g s)", cell, unitName(r.units[role]), r.longest)
	}
	switch {
	case guard.IsCode(r.written(role)):
	case seconds > 0 && r.units[role] == time.Second:
		mend = input.Messagef("if times are in milliseconds, use %v; %v", input.Field("Format.Unit").To("ms"), mend)
	case seconds < 0 && role == "response":
		mend = input.Messagef("%v; %v", r.otherOrigin(), mend)
	case seconds < 0 && r.column("start") != "":
		mend = input.Messagef("if onsets are timed from the start of the trial already, use %v", r.alsoColumn("start", ""))
	}
	return r.place(role).Errorf("%s; %v", problem, mend)
}

// scoreResponse sets a response against the window. The table calls it a hit, or a false alarm to a no-go stimulus, or
// does not say.
func (r *record) scoreResponse() error {
	stated, after := r.outcome, r.reactionTime()
	early := !(after > rounding) && !stated.answers() || r.Window.Open > 0 && after < r.Window.Open.Seconds()-rounding
	tooLate := after > r.latestHit() || r.is(listed) && stated == unscored && after > r.Window.Close.Seconds()+rounding
	switch {
	case stated.answers() && after < -jitter:
		return r.contradiction("this hit is "+table.Format(-after)+" s before its onset", r.otherOrigin())
	case early:
		r.outcome, r.flags = falseAlarm, r.flags&^noGo
	case !tooLate && r.is(noGo):
		r.outcome = falseAlarm
	case !tooLate && r.is(wrong):
		r.outcome = incorrect
	case !tooLate:
		r.outcome = cmp.Or(stated, hit)
	case stated == unscored && (r.windowStated || r.is(listed)), after <= (max(r.Signal, r.Window.Close) + r.Step).Seconds():
		r.outcome, r.flags = miss, r.flags|late
		if r.is(noGo) {
			r.outcome = correctRejection
		}
	default:
		const longestFlash = 250 * time.Millisecond // to which every response would be late
		mend := input.Messagef("check %v, or say when responses count with %v", signalSetting, windowSetting)
		if stated == unscored && r.Signal > longestFlash {
			mend = input.Messagef("check %v, or if such a late response is a miss, add %v", signalSetting, windowSetting.To(r.Window))
		}
		if r.FromOnset {
			mend = input.Messagef("%v; %v", mend, r.otherOrigin())
		}
		return r.contradiction("the response is "+table.Format(after)+" s after the onset of a signal that lasts "+r.Signal.String(), mend)
	}
	return nil
}

// checkFalseAlarm checks a false alarm that the table says came before any stimulus.
func (r *record) checkFalseAlarm() error {
	after := r.reactionTime()
	if !(after > r.Window.Open.Seconds()+jitter) {
		return nil
	}
	mend := input.Messagef("check %v; if the onset is that of a no-go stimulus, add %v; leave it empty if nothing was played",
		outcomesSetting, noGoSetting.To("COLUMN=VALUE"))
	if r.FromOnset {
		mend = input.Messagef("%v; %v", r.otherOrigin(), mend)
	}
	return r.contradiction("this false alarm is "+table.Format(after)+" s after its onset", mend)
}

// scoreSilence scores a trial that had no response, or whose outcome says so. Rigs may log one that came just too late,
// which is counted and set aside.
func (r *record) scoreSilence() error {
	end := r.onset + r.Window.Close.Seconds()
	switch {
	case r.is(noGo):
		r.outcome = correctRejection
	case r.outcome == miss, r.outcome == unscored && r.hasOnset():
		r.outcome = miss
	default:
		if err := r.findDuration(); err != nil {
			return err
		}
		r.outcome, end = cmp.Or(r.outcome, correctRejection), r.duration
	}
	if !r.hasResponse() {
		return nil
	}
	switch x := r.written("response"); {
	case r.response >= end-jitter && (!guard.IsCode(x) || r.codeStated):
		r.flags |= late
	case r.response > r.onset && r.reactionTime() < r.Window.Open.Seconds() && !guard.IsCode(x):
		// The rig, too, passed over a response that came before the window opened.
	case guard.IsCode(x) || x == 0:
		return r.place("response").Errorf("a %s has no response, yet %s is given; if that is a code for none, use %v", r.outcome.outcome(), text(x), r.alsoMissing(text(x)))
	default:
		return r.place("response").Errorf("a %s has no response, yet one is given at %.4g s, before the trial ended at %.4g s; check %v, %v, %v and %v",
			r.outcome.outcome(), r.response, end, outcomesSetting, signalSetting, windowSetting, fromOnsetSetting)
	}
	return nil
}

// findDuration finds the length of a trial with no stimulus and no response.
func (r *record) findDuration() error {
	switch {
	case !math.IsNaN(r.duration):
	case r.onset > 0, r.noWait:
		r.duration = r.onset
	case r.CatchLength > 0:
		r.duration = r.CatchLength.Seconds()
	default:
		return r.place("onset").Errorf("this row has no signal and no response; if it is a catch trial, give its length with %v or a duration column, and if it is not a trial, leave it out with %v",
			input.Field("Format.CatchLength"), excludeSetting)
	}
	return nil
}

// contradiction returns the error for a response time that cannot be right. If it looks like a code, that is the likelier cause.
func (r *record) contradiction(problem string, mend input.Message) error {
	if x := r.written("response"); guard.IsCode(x) {
		mend = input.Messagef("if %s is a code for no response, use %v; otherwise %v", text(x), r.alsoMissing(text(x)), mend)
	}
	return r.place("response").Errorf("%s; %v", problem, mend)
}

// otherOrigin names the way of timing responses that is not in use.
func (d *dialect) otherOrigin() input.Message {
	if d.FromOnset {
		return input.Messagef("if responses are timed from the start of the trial, use %v", fromOnsetSetting.To(false))
	}
	return input.Messagef("if responses are timed from the signal, add %v", fromOnsetSetting.To(true))
}
