package lab

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/heed-models/heed/fit/effects"
	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/vigilance"
)

// A statistic is something that a formula can be for. It has observe or ofChances, unless it is the median.
type statistic struct {
	effects.Quantity
	ofSignals bool // whether it can be found for signals of one strength
	ofTrials  bool // whether it is a share of whole trials, which their stimuli cannot divide
	// observe returns what a trial adds to the statistic, which is of nothing if the trial does not count.
	observe func(window, *Trial) ratio
	// ofChances returns the statistic on its scale, and its derivative by each of the two chances.
	ofChances func(detection, falseAlarm chance) (value, perDetection, perFalseAlarm float64)
}

func shareOf(outcome vigilance.Outcome) statistic {
	return statistic{Quantity: logOdds, ofTrials: true, observe: func(_ window, t *Trial) ratio { return oneTrial(t.Outcome == outcome) }}
}

// sumOfProbits weighs the probits of the two chances.
func sumOfProbits(ofDetection, ofFalseAlarm float64) statistic {
	return statistic{ofSignals: true, ofChances: func(d, f chance) (float64, float64, float64) {
		return ofDetection*d.probit() + ofFalseAlarm*f.probit(), ofDetection / d.byProbit(), ofFalseAlarm / f.byProbit()
	}}
}

var logOdds = effects.Quantity{Scale: effects.Logit}

var anyStrength = Band{math.Inf(-1), math.Inf(1)}

var statistics = map[string]statistic{
	"d_prime":   sumOfProbits(1, -1),
	"criterion": sumOfProbits(-0.5, -0.5),
	"reaction_time": {Quantity: effects.Quantity{Most: MaxSeconds}, ofSignals: true, observe: func(_ window, t *Trial) ratio {
		if t.Outcome != vigilance.Hit {
			return ratio{}
		}
		return ratio{t.ReactionTime(), 1}
	}},
	"median_reaction_time": {Quantity: effects.Quantity{Most: MaxSeconds}, ofSignals: true},
	"response_speed":       {ofSignals: true, observe: window.speedOf},
	// Studies of sleep report a change in lapses as a plain difference, and many rested subjects have none.
	"lapse_rate": {Quantity: effects.Quantity{Most: 1}, ofSignals: true, observe: window.lapseOf},
	"accuracy":   {Quantity: logOdds, ofSignals: true, observe: window.accuracyOf},
	"false_alarm_chance": {Quantity: logOdds, ofChances: func(_, f chance) (float64, float64, float64) {
		return logOdds.Scale.Forward(f.p), 0, 1 / logOdds.Scale.Derivative(f.p)
	}},
	"hit_rate":         shareOf(vigilance.Hit),
	"miss_rate":        shareOf(vigilance.Miss),
	"false_alarm_rate": shareOf(vigilance.FalseAlarm),
	"detection_chance": {Quantity: logOdds, ofSignals: true, observe: func(_ window, t *Trial) ratio { return anyStrength.hit(t) }},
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
		r, err := c.regression(s, f, covariates)
		switch {
		case err != nil:
			return err
		case r.observe != nil:
			evidence[i], err = r.byTrial()
		case r.ofChances != nil:
			evidence[i], err = r.byChances()
		default:
			evidence[i], err = r.byMedians()
		}
		evidence[i].Subject, evidence[i].Formula, evidence[i].Asked = s.Name, f, true
		return err
	})
}

// check refuses a term that only some of a statistic's trials can have.
func (c Covariates) check(f effects.Formula) error {
	s := statistics[f.Name]
	for _, name := range effects.Names(f) {
		if c.OfSignal(name) && !s.ofSignals || c.role(name) == "onset" && s.ofChances != nil {
			return input.Errorf("in '%v', only trials that lasted until a signal have %s, and %s counts the others too; ask it of detection_chance, signal_hazard or reaction_time",
				f, name, f.Name)
		}
	}
	return nil
}

// A regression is a formula for a statistic of one subject. It has a row for each trial or, where the table has them and the
// statistic allows, for each stimulus.
type regression struct {
	statistic
	formula    effects.Formula
	frame      effects.Frame
	rows       Selection
	trialOf    []int // each row's
	covariates Covariates
}

func (c *Cohort) regression(s Subject, f effects.Formula, covariates Covariates) (r regression, err error) {
	r = regression{statistic: statistics[f.Name], formula: f, covariates: covariates}
	rows := wholeTrials(s.Trials)
	if !r.ofTrials {
		rows = rows.byStimulus()
	}
	r.rows, r.trialOf = c.Select(rows.parts), rows.trialOf
	cells := func(name string) []string { return covariates.cells(rows, name) }
	r.frame, err = effects.NewFrame(s.Name, len(rows.parts), effects.Variables(f), cells)
	return r, cmp.Or(err, r.frame.ReadGroups([]effects.Formula{f}, cells))
}

// complete divides the rows that count into those that have each of some variables, and the rest.
func (r regression) complete(variables []effects.Variable, counts func(*Trial) bool) (rows, missing []int) {
	for i, t := range r.rows.All {
		switch {
		case !counts(t):
		case r.frame.Complete(i, variables):
			rows = append(rows, i)
		default:
			missing = append(missing, i)
		}
	}
	return rows, missing
}

// trials counts those that some rows, which are in order, come from.
func (r regression) trials(rows []int) int { return len(slices.Compact(pick(r.trialOf, rows))) }

func (r regression) counted(e effects.Evidence, used, missing []int) effects.Evidence {
	e.Trials, e.Missing = r.trials(used), r.trials(missing)
	return e
}

// byTrial finds the evidence about a statistic that is a ratio of sums over trials.
func (r regression) byTrial() (effects.Evidence, error) {
	rows, missing := r.complete(effects.Variables(r.formula), func(t *Trial) bool { return r.observe(r.rows.window, t) != ratio{} })
	observations, exposure := make([]effects.Observation, len(rows)), 0.0
	for i, row := range rows {
		part := r.observe(r.rows.window, r.rows.At(row))
		observations[i], exposure = effects.Observation{Amount: part.sum, Exposure: part.of}, exposure+part.of
	}
	none := r.counted(effects.Evidence{}, nil, missing)
	if exposure == 0 {
		return none, nil
	}
	design, err := effects.NewDesign(r.formula, r.frame.Pick(rows))
	if err != nil || len(rows) == len(design.Points) { // with a trial for each point, nothing shows their spread
		return none, err
	}
	return r.counted(design.Regress(r.Quantity, observations), rows, missing), nil
}

// byMedians finds the evidence about the median reaction time. It divides the hits into cells, and regresses their medians.
func (r regression) byMedians() (effects.Evidence, error) {
	variables := effects.Variables(r.formula)
	hits, missing := r.complete(variables, func(t *Trial) bool { return t.Outcome == vigilance.Hit })
	var cells []effects.Cell
	var members [][]int
	for _, places := range r.frame.Pick(hits).Cells(variables, len(hits)/signalsPerBand) {
		rows, times := pick(hits, places), make([]float64, len(places))
		for i, row := range rows {
			times[i] = r.rows.At(row).ReactionTime()
		}
		cells, members = append(cells, effects.MedianCell(rows, times)), append(members, rows)
	}
	if len(cells) == len(hits) { // nothing shows their spread
		cells = nil
	}
	return r.regressCells(cells, members, hits, missing)
}

// regressCells regresses cells that each stand at the mean of their members. Rows are all those that went into them.
func (r regression) regressCells(cells []effects.Cell, members [][]int, rows, missing []int) (effects.Evidence, error) {
	if cells == nil {
		return r.counted(effects.Evidence{}, nil, missing), nil
	}
	design, err := effects.NewDesign(r.formula, r.frame.Means(members))
	if err != nil {
		return effects.Evidence{}, err
	}
	return r.counted(design.RegressCells(r.Quantity, cells, r.frame.Pick(slices.Concat(members...)), r.frame.Rows), rows, missing), nil
}

// The sizes that cells aim for. Smaller ones would often have no false alarm, or no miss.
const (
	trialsPerCell  = 80
	signalsPerBand = 25
)

// byChances finds the evidence about d′ and the like. It divides the rows into cells, compares each cell's signals with
// that cell's own noise, and regresses the results on the terms. Signals of all strengths share their cell's noise.
func (r regression) byChances() (effects.Evidence, error) {
	var ofTrial, ofSignal []effects.Variable
	for _, v := range effects.Variables(r.formula) {
		if r.covariates.OfSignal(v.Name) {
			ofSignal = append(ofSignal, v)
		} else {
			ofTrial = append(ofTrial, v)
		}
	}
	rows, missing := r.complete(ofTrial, func(*Trial) bool { return true })
	var cells []effects.Cell
	var signals [][]int // of each cell
	for _, places := range r.frame.Pick(rows).Cells(ofTrial, r.trials(rows)/trialsPerCell/(1+2*len(ofSignal))) {
		trials := pick(rows, places)
		selection, baseline := r.selectTrials(trials)
		signalled := slices.DeleteFunc(slices.Clone(trials), func(i int) bool { return !r.rows.At(i).Signalled() })
		for _, band := range r.frame.Pick(signalled).Cells(ofSignal, len(signalled)/signalsPerBand) {
			if cell, ok := r.cell(selection, baseline, pick(signalled, band)); ok {
				cell.Trials = trials
				cells, signals = append(cells, cell), append(signals, pick(signalled, band))
			}
		}
	}
	return r.regressCells(cells, signals, rows, missing)
}

func pick(rows, places []int) []int {
	picked := make([]int, len(places))
	for i, place := range places {
		picked[i] = rows[place]
	}
	return picked
}

func (r regression) selectTrials(trials []int) (Selection, baseline) {
	s := r.rows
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
		t := r.rows.At(i)
		band = Band{min(band.Weakest, t.Strength), max(band.Strongest, t.Strength)}
		all.add(anyStrength.hit(t))
	}
	c, ok := s.chances(b, band, all)
	if !ok || !s.responded() {
		return effects.Cell{}, false
	}
	value, perDetection, perFalseAlarm := r.ofChances(c.detection, c.falseAlarm)
	cell := effects.Cell{
		Value: value, Size: c.signals.of,
		Contributions: make([]float64, s.Len()), Unseen: math.Hypot(perDetection*c.detection.unseenError, perFalseAlarm*c.falseAlarm.unseenError),
	}
	for i := range cell.Contributions {
		toDetection, toFalseAlarm := c.errors(i)
		cell.Contributions[i] = perDetection*toDetection + perFalseAlarm*toFalseAlarm
	}
	return cell, true
}
