package lab

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance"
)

// A statistic is something that a formula can be for. It has either observe or probits.
type statistic struct {
	effects.Quantity
	ofSignals bool // whether it can be found for signals of one strength
	// observe returns what a trial adds to the statistic, which is of nothing if the trial does not count.
	observe func(window, *Trial) ratio
	// probits weighs those of the detection chance and the false-alarm chance.
	probits [2]float64
}

func shareOf(outcome vigilance.Outcome) statistic {
	return statistic{Quantity: effects.Quantity{Scale: effects.Logit}, observe: func(_ window, t *Trial) ratio { return oneTrial(t.Outcome == outcome) }}
}

var anyStrength = Band{math.Inf(-1), math.Inf(1)}

var statistics = map[string]statistic{
	"d_prime":   {ofSignals: true, probits: [2]float64{1, -1}},
	"criterion": {ofSignals: true, probits: [2]float64{-0.5, -0.5}},
	"reaction_time": {Quantity: effects.Quantity{Most: MaxSeconds}, ofSignals: true, observe: func(_ window, t *Trial) ratio {
		if t.Outcome != vigilance.Hit {
			return ratio{}
		}
		return ratio{t.ReactionTime(), 1}
	}},
	"hit_rate":         shareOf(vigilance.Hit),
	"miss_rate":        shareOf(vigilance.Miss),
	"false_alarm_rate": shareOf(vigilance.FalseAlarm),
	"detection_chance": {Quantity: effects.Quantity{Scale: effects.Logit}, ofSignals: true, observe: func(_ window, t *Trial) ratio { return anyStrength.hit(t) }},
	"noise_hazard":     {Quantity: effects.Quantity{Scale: effects.Log}, observe: func(w window, t *Trial) ratio { return w.inNoise(t).ratio() }},
	"signal_hazard":    {Quantity: effects.Quantity{Scale: effects.Log}, ofSignals: true, observe: func(w window, t *Trial) ratio { return w.inSignal(t).ratio() }},
}

// Statistics lists what a formula can be for in [Cohort.Evidence]. All are as in a [Description], but for the criterion:
// minus the mean of the two probits whose distance is d′, so that it rises as the subject grows more reluctant to respond.
func Statistics() []string { return slices.Sorted(maps.Keys(statistics)) }

// Evidence returns what each subject's trials say about each formula, for [effects.Pool].
func (c *Cohort) Evidence(ctx context.Context, formulas []effects.Formula) ([]effects.Evidence, error) {
	if err := effects.Validate(formulas, Statistics()); err != nil || len(formulas) == 0 {
		return nil, err
	}
	covariates, err := c.Covariates(formulas)
	if err != nil {
		return nil, err
	}
	for _, f := range formulas {
		if err := covariates.check(f); err != nil {
			return nil, err
		}
	}
	evidence := make([]effects.Evidence, len(c.Subjects)*len(formulas))
	return evidence, parallel.For(ctx, len(evidence), func(i int) error {
		s, f := c.Subjects[i/len(formulas)], formulas[i%len(formulas)]
		frame, err := effects.NewFrame(s.Name, len(s.Trials), effects.Variables(f), func(name string) []string { return covariates.Cells(s.Trials, name) })
		if err != nil {
			return err
		}
		r := regression{statistics[f.Name], f, frame, c.Select(s.Trials), covariates}
		if r.observe != nil {
			evidence[i], err = r.byTrial()
		} else {
			evidence[i], err = r.byCell()
		}
		evidence[i].Subject, evidence[i].Formula, evidence[i].Asked = s.Name, f, true
		return err
	})
}

// check refuses a term that only some of a statistic's trials can have.
func (c Covariates) check(f effects.Formula) error {
	s := statistics[f.Name]
	for _, name := range effects.Names(f) {
		if c.OfSignal(name) && !s.ofSignals || c.role(name) == "onset" && s.observe == nil {
			return input.Errorf("in '%v', only trials that lasted until a signal have %s, and %s counts the others too; ask it of detection_chance, signal_hazard or reaction_time",
				f, name, f.Name)
		}
	}
	return nil
}

// A regression is a formula for a statistic of one subject's trials.
type regression struct {
	statistic
	formula    effects.Formula
	frame      effects.Frame
	trials     Selection
	covariates Covariates
}

// byTrial finds the evidence about a statistic that is a ratio of sums over trials.
func (r regression) byTrial() (effects.Evidence, error) {
	var rows []int
	var observations []effects.Observation
	variables, missing, exposure := effects.Variables(r.formula), 0, 0.0
	for i, t := range r.trials.All {
		switch part := r.observe(r.trials.window, t); {
		case part == ratio{}:
		case r.frame.Complete(i, variables):
			rows, observations = append(rows, i), append(observations, effects.Observation{Amount: part.sum, Exposure: part.of})
			exposure += part.of
		default:
			missing++
		}
	}
	if exposure == 0 {
		return effects.Evidence{Missing: missing}, nil
	}
	design, err := effects.NewDesign(r.formula, r.frame.Pick(rows))
	if err != nil || len(rows) == len(design.Points) { // with a trial for each point, nothing shows their spread
		return effects.Evidence{Missing: missing}, err
	}
	e := design.Regress(r.Quantity, observations)
	e.Missing = missing
	return e, nil
}

// The sizes that cells aim for. Smaller ones would often have no false alarm, or no miss.
const (
	trialsPerCell  = 80
	signalsPerBand = 25
)

// byCell finds the evidence about d′ or the criterion. It divides the trials into cells, compares each cell's signals with
// that cell's own noise, and regresses the results on the terms. Signals of all strengths share their cell's noise.
func (r regression) byCell() (effects.Evidence, error) {
	var ofTrial, ofSignal []effects.Variable
	for _, v := range effects.Variables(r.formula) {
		if r.covariates.OfSignal(v.Name) {
			ofSignal = append(ofSignal, v)
		} else {
			ofTrial = append(ofTrial, v)
		}
	}
	var rows, used []int
	for i := range r.frame.Rows {
		if r.frame.Complete(i, ofTrial) {
			rows = append(rows, i)
		}
	}
	var cells []effects.Cell
	var signals [][]int // of each cell
	for _, places := range r.frame.Pick(rows).Cells(ofTrial, len(rows)/trialsPerCell/(1+2*len(ofSignal))) {
		trials := pick(rows, places)
		selection, baseline := r.selectTrials(trials)
		signalled := slices.DeleteFunc(slices.Clone(trials), func(i int) bool { return !r.trials.At(i).Signalled() })
		for _, band := range r.frame.Pick(signalled).Cells(ofSignal, len(signalled)/signalsPerBand) {
			if cell, ok := r.cell(selection, baseline, pick(signalled, band)); ok {
				cell.Trials = trials
				cells, signals, used = append(cells, cell), append(signals, pick(signalled, band)), append(used, pick(signalled, band)...)
			}
		}
	}
	missing := r.frame.Rows - len(rows)
	if cells == nil {
		return effects.Evidence{Missing: missing}, nil
	}
	design, err := effects.NewDesign(r.formula, r.frame.Means(signals))
	if err != nil {
		return effects.Evidence{}, err
	}
	e := design.RegressCells(r.Quantity, cells, r.frame.Pick(used), r.frame.Rows)
	e.Trials, e.Missing = len(rows), missing
	return e, nil
}

func pick(rows, places []int) []int {
	picked := make([]int, len(places))
	for i, place := range places {
		picked[i] = rows[place]
	}
	return picked
}

func (r regression) selectTrials(trials []int) (Selection, baseline) {
	s := r.trials
	s.picks = make([]int32, len(trials))
	for i, trial := range trials {
		s.picks[i] = int32(trial)
	}
	return s, s.baseline()
}

// cell compares some signals, which are all those in a band of strength, with a baseline.
func (r regression) cell(s Selection, b baseline, signals []int) (effects.Cell, bool) {
	band, all := Band{math.Inf(1), math.Inf(-1)}, ratio{}
	for _, i := range signals {
		t := r.trials.At(i)
		band = Band{min(band.Weakest, t.Strength), max(band.Strongest, t.Strength)}
		all.add(anyStrength.hit(t))
	}
	c, ok := s.chances(b, band, all)
	if !ok || !s.responded() {
		return effects.Cell{}, false
	}
	perDetection, perFalseAlarm := r.probits[0]/c.detection.byProbit(), r.probits[1]/c.falseAlarm.byProbit()
	cell := effects.Cell{
		Value: r.probits[0]*c.detection.probit() + r.probits[1]*c.falseAlarm.probit(), Size: c.signals.of,
		Contributions: make([]float64, s.Len()), Unseen: math.Hypot(perDetection*c.detection.unseenError, perFalseAlarm*c.falseAlarm.unseenError),
	}
	for i := range cell.Contributions {
		toDetection, toFalseAlarm := c.errors(i)
		cell.Contributions[i] = perDetection*toDetection + perFalseAlarm*toFalseAlarm
	}
	return cell, true
}
