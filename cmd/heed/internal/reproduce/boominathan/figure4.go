package boominathan

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
)

var (
	signalReadings       = varying(variant.withSignal, []time.Duration{1200 * time.Millisecond, 1800 * time.Millisecond, 3 * time.Second}, 200, 260, 400)
	signals, richSignals = signalReadings[1], signalReadings[2]
)

func (s *study) figure4Rates() report.Section {
	w := s.sweep(rewardFactor, rewards)
	poor, rich := w.runs[0], w.runs[len(w.runs)-1]
	return report.Section{Title: "Fig. 4A–C: what a larger reward buys", Blocks: []report.Block{
		report.Text(reproduce.Show("Offered more sugar, the mice that the paper models make more hits and more false alarms, and respond sooner. "+
			"As the agent's reward goes from %s to %s, its hits go from %s of trials to %s, its false alarms from %s to %s, and its "+
			"reaction time from %s to %s s. The model also shows what a mouse keeps to itself: the looks behind this, which go from %s per trial to %s.",
			poor.reward, rich.reward, reproduce.Percent(hits(poor).Mean), reproduce.Percent(hits(rich).Mean), reproduce.Percent(falseAlarms(poor).Mean),
			reproduce.Percent(falseAlarms(rich).Mean), reaction(poor).Mean, reaction(rich).Mean, looks(poor).Mean, looks(rich).Mean)),
		report.Figure{
			Name: "boominathan-4abc", Plot: figure.New(lettered("ABC", w.ratePanels(false))...),
			Caption: "(A) Outcomes, (B) reaction time in hits, and (C) attention, against the reward. Most 95% intervals are smaller than the markers.",
			Tables:  []*table.Table{behaviourTable("boominathan-4abc", w.runs)},
		},
	}}
}

func claims4Rates(w sweep) []reproduce.Claim {
	return []reproduce.Claim{
		w.trend(reproduce.Claim{ID: "V4a", Panel: "4A", Claim: "A larger reward brings more hits."},
			hits, inPercents("hits in %s of trials"), rises),
		w.trend(reproduce.Claim{ID: "V4b", Panel: "4A", Claim: "A larger reward brings more false alarms."},
			falseAlarms, inPercents("false alarms in %s of trials"), rises),
		w.trend(reproduce.Claim{ID: "V4c", Panel: "4B", Claim: "A larger reward shortens the reaction time."},
			reaction, inNumbers("%s s"), falls),
		w.trend(reproduce.Claim{ID: "V4d", Panel: "4C", Claim: "A larger reward brings more attention."},
			looks, inNumbers("%s looks per trial"), rises),
	}
}

// firstAttending returns the lowest bin of signal belief in which the agent looks more than rarely.
func firstAttending(r *run) estimate.Estimate {
	return attendCurve(r).First(func(p float64) bool { return p > 0.05 })
}

func firstResponding(r *run) estimate.Estimate {
	return respondCurve(r).First(func(p float64) bool { return p > 0.5 })
}

func (s *study) figure4Policy() report.Section {
	w, r := s.sweep(rewardFactor, rewards), s.runs[standard]
	attend, respond := w.series(attendCurve), w.series(respondCurve)
	both := simulation.PolicyPanel(r.Run)
	both.Letter = "D"
	return report.Section{Title: "Fig. 4D–F: the policy", Blocks: []report.Block{
		report.Text(reproduce.Show("A look is cheap and a false alarm is dear. For a reward of %s the agent "+
			"starts to look once its signal belief reaches %s, and mostly responds once it reaches %s. For a reward of %s those beliefs are %s and %s.",
			r.reward, firstAttending(r).Mean, firstResponding(r).Mean, w.runs[0].reward, firstAttending(w.runs[0]).Mean, firstResponding(w.runs[0]).Mean)),
		report.Figure{
			Name: "boominathan-4def",
			Plot: figure.New(both, w.headed("E", simulation.CurvePanel(simulation.SignalAxis, simulation.LookAxis, attend...)),
				w.headed("F", simulation.CurvePanel(simulation.SignalAxis, figure.Axis{Label: "Probability of a response", Min: 0, Max: 1}, respond...))),
			Caption: reproduce.Show("(D) Both actions, at a reward of %s. (E) Looks and (F) responses at each reward. Steps are pooled in bins of 0.05, "+
				"drawn at their lower edges; the probability of a look is among steps with no response.", r.reward) + bands,
			Tables: []*table.Table{simulation.CurveTable("boominathan-4e", "reward", "signal_belief", "probability", attend...),
				simulation.CurveTable("boominathan-4f", "reward", "signal_belief", "probability", respond...)},
		},
	}}
}

// beliefBin is the width of a bin of [analysis.ByBelief].
const beliefBin = 0.05

func (s *study) claims4Policy() []reproduce.Claim {
	return append(s.testAgent(standard, func(r *run) []reproduce.Claim { return []reproduce.Claim{attendsGradually(r), s.respondsSteeply(r)} }),
		s.test(rewardFactor, rewards, rewardRanges, claims4Thresholds)...)
}

func attendsGradually(r *run) reproduce.Claim {
	first, gradual := firstAttending(r).Mean, slices.IsSorted(attendCurve(r).Means())
	slope := slices.DeleteFunc(attendCurve(r), func(p estimate.Point) bool { return p.X < first })
	if i := slices.IndexFunc(slope, func(p estimate.Point) bool { return p.Y.Mean == 1 }); i >= 0 && gradual {
		slope = slope[:i+1]
	}
	return decide(reproduce.Claim{
		ID: "V4e", Panel: "4D", Claim: "Looking grows gradually with the signal belief.",
		Measured: reproduce.Show("at a reward of %s, looks on %s of steps, bin by bin from a belief of %s; the share must never fall",
			r.reward, percents(slope.Means()), first),
		Note: "A bin pools beliefs that differ in the signal's age, which makes a slope even of a policy that leaves nothing to chance.",
	}, gradual, nil, r)
}

// respondsSteeply asks that responses start at a higher belief than looks, and go from never to always within a few bins.
func (s *study) respondsSteeply(r *run) reproduce.Claim {
	const widest = 3 // bins
	curve := respondCurve(r)
	from, always := curve.First(func(p float64) bool { return p > 0 }).Mean, 0.0
	for _, p := range curve {
		if p.Y.Mean < 1 {
			always = p.X + beliefBin
		}
	}
	return decide(reproduce.Claim{
		ID: "V4f", Panel: "4D", Claim: "Responding starts at a high signal belief, and steeply.",
		Measured: reproduce.Show("at a reward of %s the agent looks from a belief of %s, never responds below %s, and always does from %s; the last two must be within %s",
			r.reward, firstAttending(r).Mean, from, always, widest*beliefBin),
		Note: s.samplingNote(),
	}, from > firstAttending(r).Mean && math.Round((always-from)/beliefBin) <= widest, []float64{from}, r)
}

func claims4Thresholds(w sweep) []reproduce.Claim {
	shared := slices.DeleteFunc(respondCurve(w.runs[0]), func(p estimate.Point) bool {
		return slices.ContainsFunc(w.runs, func(r *run) bool { return !respondCurve(r).At(p.X).Exists() })
	})
	readiness := func(r *run) estimate.Estimate {
		curve := respondCurve(r)
		return estimate.Average(figure.Map(shared, func(p estimate.Point) estimate.Estimate { return curve.At(p.X) }))
	}
	return []reproduce.Claim{
		w.steps(reproduce.Claim{ID: "V4g", Panel: "4E", Claim: "With a larger reward, looking starts at a lower belief."},
			firstAttending, inNumbers("from beliefs of %s"), reproduce.StepsDown),
		w.trend(reproduce.Claim{ID: "V4h", Panel: "4F", Claim: "At one belief, a larger reward makes a response likelier.",
			Note: "The threshold itself, the belief from which most steps end in a response, is " + reproduce.List(w.means(firstResponding)) + "."},
			readiness, inPercents("over the bins of belief that every agent reaches, the mean chance of a response is %s"), rises),
	}
}

// samplingNote is for a test that allows no exception.
func (s *study) samplingNote() string {
	return reproduce.Either(s.Learn, "A PPO agent samples its actions, and a single stray one fails this test.", "")
}

// rhythmPanels draws the autocorrelation of each run across a row, and below it trials of the first, middle and last.
func (w sweep) rhythmPanels(letter string) ([]figure.Panel, *table.Table) {
	const trials, steps = 30, 100
	series := w.series((*run).Autocorrelation)
	panels := []figure.Panel{w.headed(letter, simulation.AutocorrelationPanel(series...))}
	panels[0].Span = 3
	for _, r := range []*run{w.runs[0], w.runs[len(w.runs)/2], w.runs[len(w.runs)-1]} {
		raster := simulation.RasterPanel(r.Model, r.Examples[:min(trials, len(r.Examples))], steps)
		raster.Letter, raster.Title = " ", reproduce.Show("With "+w.one, w.value(r))
		panels = append(panels, raster)
	}
	return panels, simulation.CurveTable("boominathan-4-by-"+w.column, w.column, "lag", "probability", series...)
}

// gapPanel draws the mean gap between looks, with a line for each sweep of the signal's length.
func gapPanel(sweeps ...sweep) figure.Panel {
	panel := figure.Panel{
		Letter: " ", Title: "The gap between looks", Legend: rewardFactor.label, Span: 2,
		X: figure.Axis{Label: "Length of the signal (s)"}, Y: figure.Axis{Label: "Mean gap (s)"},
	}
	for _, w := range sweeps {
		panel.Add(figure.Points{Data: figure.Estimates(w.settings(), figure.Map(w.runs, meanGap)), Label: table.Format(w.runs[0].reward), Joined: true})
	}
	return panel
}

func (s *study) figure4Rhythm(claims []reproduce.Claim) report.Section {
	byReward, bySignal := s.sweep(rewardFactor, rewards), s.sweep(signalFactor, signals)
	top, topTable := byReward.rhythmPanels("G")
	bottom, bottomTable := bySignal.rhythmPanels("H")
	rich := s.sweep(signalFactor, richSignals)
	return report.Section{Title: "Fig. 4G–H: the rhythm of attention", Blocks: []report.Block{
		report.Text(reproduce.Notes(
			"When rest tells nothing, the belief climbs from one value to another in a fixed time. A look that finds nothing knocks it down, "+
				"and the climb starts again. That can make looks recur, though the agent has no oscillator.",
			"Here a larger reward "+reproduce.Either(reproduce.HoldsAsDrawn(claims, "V4j"), "quickens the rhythm", "is not shown to quicken a rhythm")+
				", with "+byReward.at(periods(byReward.means(period)))+".",
			"A shorter signal "+reproduce.Either(reproduce.HoldsAsDrawn(claims, "V4k"), "shortens", "is not shown to shorten")+
				reproduce.Show(" the gaps between looks: at a reward of %s they average ", standard.reward)+bySignal.at(reproduce.List(bySignal.means(meanGap))+" s")+".")),
		report.Figure{
			Name: "boominathan-4gh", Plot: figure.Figure{Panels: slices.Concat(top, bottom, []figure.Panel{gapPanel(bySignal, rich)}), Height: 150},
			Caption: fmt.Sprintf("The autocorrelation of attention, and below it the first trials, for (G) different rewards and (H) different "+
				"lengths of signal. There is a rhythm if a peak stands %g above the lowest point before it, and its period is the lag of the first prominent peak. "+
				"The last panel, which the paper does not have, shows the mean gap, by which V4k is judged here.", vigilance.RhythmicRise) + bands,
			Tables: []*table.Table{topTable, bottomTable, behaviourTable("boominathan-4h", slices.Concat(bySignal.runs, rich.runs))},
		},
	}}
}

func periods(seconds []float64) string {
	return reproduce.Either(slices.ContainsFunc(seconds, func(p float64) bool { return p > 0 }), "periods of "+reproduce.List(seconds)+" s", "no period")
}

func (s *study) claims4Rhythm() []reproduce.Claim {
	var paces []pace
	for _, r := range signalReadings {
		paces = append(paces, pace{r, false}, pace{r, true})
	}
	return slices.Concat(s.testAgent(standard, s.firstLookIsFixed), s.test(rewardFactor, rewards, rewardRanges, quickensWithReward),
		reproduce.Across(pace{signals, false}, paces, s.quickensWithBrevity))
}

func (s *study) firstLookIsFixed(r *run) []reproduce.Claim {
	first := r.Summary.FirstLook().Scale(r.Model.Seconds(1))
	fixed := first.Low == first.High
	return []reproduce.Claim{decide(reproduce.Claim{
		ID: "V4i", Panel: "4G", Claim: "The first look comes at the same time in every trial.",
		Measured: reproduce.Show("at a reward of %s it %s %s s", r.reward, reproduce.Either(fixed, "always comes at", "varies around"), first.Mean),
		Note:     reproduce.Notes("This needs rest to tell nothing, as it does here.", s.samplingNote()),
	}, fixed, nil, r)}
}

func quickensWithReward(w sweep) []reproduce.Claim {
	return []reproduce.Claim{decide(reproduce.Claim{
		ID: "V4j", Panel: "4G", Claim: "Attention is rhythmic, and a larger reward quickens the rhythm.",
		Measured: w.at(periods(w.means(period))), Note: "The rhythm's strengths are " + reproduce.List(w.means(strength)) + ".",
	}, reproduce.StepsDown(w.means(period)), nil, w.runs...)}
}

// A pace is a reading of Fig. 4H, of which the paper says both that waits shorten and that the autocorrelation's peaks close up.
type pace struct {
	reading
	byPeriod bool
}

// Options implements [reproduce.Reading].
func (p pace) Options() reproduce.Options {
	return append(p.reading.Options(), reproduce.Either(p.byPeriod, "the period", "the mean gap"))
}

func (s *study) quickensWithBrevity(p pace) []reproduce.Claim {
	w := s.sweep(signalFactor, p.reading)
	c := reproduce.Claim{
		ID: "V4k", Panel: "4H", Claim: "A shorter signal quickens the rhythm.",
		Note: "A short signal must be caught sooner, but is also harder to catch and so less worth a look. The reward decides which counts for more.",
	}
	if p.byPeriod {
		return []reproduce.Claim{w.steps(c, period, periods, reproduce.StepsUp)}
	}
	return []reproduce.Claim{w.trend(c, meanGap, inNumbers("mean gaps of %s s"), rises)}
}
