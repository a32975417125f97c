package boominathan

import (
	"fmt"
	"math"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/present/vigilance/simulation"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/cmd/heed/internal/reproduce"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance"
)

var (
	restReadings      = varying(variant.withPLow, []float64{0.5, 0.52, 0.55, 0.6, 0.65}, 200, 260)
	restsAt200, rests = restReadings[0], restReadings[1]

	informedRest     = standard.withPLow(0.6)
	informedRewards  = informedRest.withRewards(180, 220, 260, 400)
	informedReadings = []reading{informedRewards, figure.Map(trialTiming.some(), informed), figure.Map(flatTiming.some(), informed)}
)

func informed(v variant) variant { return v.withPLow(informedRest.pLow) }

// valuesInSeconds returns a curve whose Y is in seconds, given one whose Y is in steps.
func valuesInSeconds(m *vigilance.Model, c estimate.Curve) estimate.Curve {
	return figure.Map(c, func(p estimate.Point) estimate.Point {
		p.Y = p.Y.Scale(m.Seconds(1))
		return p
	})
}

// brightestShare tops the colours of waitPanels. Where the agent always looks at once, the share is 1 and would drown the rest.
const brightestShare = 0.15

// waitPanels draws, for each run, the distribution of the wait for a look in each bin of signal belief.
func (w sweep) waitPanels() ([]figure.Panel, *table.Table) {
	const longest = 40 // steps of wait that are drawn
	var panels []figure.Panel
	t := table.New("boominathan-5b-distribution")
	for _, r := range w.runs {
		heat := figure.Heat{Label: "Share of steps", Max: brightestShare, Z: make([][]float64, longest+1)}
		for wait := range heat.Z {
			heat.Y = append(heat.Y, r.Model.Seconds(wait))
		}
		for _, bin := range r.ByBelief.Wait() {
			heat.X = append(heat.X, bin.X+beliefBin/2)
			shares := r.ByBelief.WaitShares(bin)
			for wait, share := range shares {
				t.Row().Cell(w.column, w.value(r)).Cell("signal_belief", bin.X).Cell("wait", r.Model.Seconds(wait)).Cell("share", share)
			}
			for wait := range heat.Z {
				share := math.NaN() // leaves a wait that was never seen blank
				if wait < len(shares) && shares[wait] > 0 {
					share = shares[wait]
				}
				heat.Z[wait] = append(heat.Z[wait], share)
			}
		}
		panels = append(panels, figure.Panel{Letter: " ", Title: reproduce.Show("With "+w.one, w.value(r)),
			X: simulation.SignalAxis, Y: figure.Axis{Label: "Wait for a look (s)"}, Marks: []figure.Mark{heat}})
	}
	return panels, t
}

func (s *study) figure5() report.Section {
	rhythms, byReward, byRest := s.sweep(pLowFactor, restsAt200), s.sweep(rewardFactor, informedRewards), s.sweep(pLowFactor, rests)
	correlations := rhythms.series((*run).Autocorrelation)
	mean := byReward.series(func(r *run) estimate.Curve { return valuesInSeconds(r.Model, r.ByBelief.Wait()) })
	least := byReward.series(func(r *run) estimate.Curve { return valuesInSeconds(r.Model, r.ByBelief.LeastWait()) })
	attention := byRest.ratePanels(false)[2]
	attention.Letter = "D"
	curves := []figure.Panel{
		rhythms.headed("A", simulation.AutocorrelationPanel(correlations...)),
		byReward.headed("B", simulation.CurvePanel(simulation.SignalAxis, figure.Axis{Label: "Mean wait for a look (s)", Zero: true}, mean...)),
		byReward.headed("C", simulation.CurvePanel(simulation.SignalAxis, figure.Axis{Label: "Shortest wait for a look (s)", Zero: true}, least...)),
		attention,
	}
	waits, waitTable := byReward.waitPanels()
	last := len(rests) - 1
	return report.Section{Title: "Fig. 5: when rest tells something", Blocks: []report.Block{
		report.Text(reproduce.Show("If the agent hears a little while it rests, its belief no longer climbs at a set pace, and the wait for the "+
			"next look becomes a matter of chance. An accuracy at rest of %s takes the rhythm's strength from %s to %s. "+
			"At an accuracy of %s, the agent takes %s looks per trial in place of %s.",
			rhythms.runs[1].pLow, strength(rhythms.runs[0]).Mean, strength(rhythms.runs[1]).Mean,
			byRest.runs[last].pLow, looks(byRest.runs[last]).Mean, looks(byRest.runs[0]).Mean)),
		report.Figure{
			Name: "boominathan-5",
			Plot: figure.Figure{Columns: 2, Height: 170, Panels: slices.Insert(curves, 2, waits...)},
			Caption: reproduce.Show("(A) The autocorrelation of attention, at a reward of %s. (B) The wait for the next look when rest has an "+
				"accuracy of %s: its mean, and below that its distribution at each reward. A column holds the steps of one bin of belief; "+
				"the brightest colour stands for %s of them or more, white for none, and steps with no later look are left out. (C) The "+
				"shortest wait, the lower edge of that distribution. (D) Attention, at a reward of %s. Means have 95%% intervals, mostly "+
				"thinner than their lines.",
				rhythms.runs[0].reward, informedRest.pLow, reproduce.Percent(brightestShare), standard.reward),
			Tables: []*table.Table{
				simulation.CurveTable("boominathan-5a", "p_low", "lag", "probability", correlations...),
				simulation.CurveTable("boominathan-5b", "reward", "signal_belief", "wait", mean...), waitTable,
				simulation.CurveTable("boominathan-5c", "reward", "signal_belief", "least_wait", least...),
				behaviourTable("boominathan-5d", byRest.runs),
			},
		},
	}}
}

func (s *study) claims5() []reproduce.Claim {
	return slices.Concat(s.test(pLowFactor, restsAt200, restReadings, peaksFlatten),
		s.test(rewardFactor, informedRewards, informedReadings, s.waitsShorten), s.test(pLowFactor, rests, restReadings, looksDwindle))
}

func peaksFlatten(w sweep) []reproduce.Claim {
	strengths := w.means(strength)
	c := reproduce.Claim{
		ID: "V5a", Panel: "5A", Claim: "Informative rest flattens the peaks of the autocorrelation.",
		Measured: fmt.Sprintf("strengths of %s; all but the first must be under %g", w.at(reproduce.List(strengths)), vigilance.RhythmicRise),
	}
	if strengths[0] < vigilance.RhythmicRise {
		c.Note = "There is no rhythm to flatten, even where rest tells nothing."
		return []reproduce.Claim{c}
	}
	c.Note = reproduce.Either(reproduce.Falling(strengths), "The strength falls at every step.", "The strength does not fall at every step.")
	return []reproduce.Claim{decide(c, slices.Max(strengths[1:]) < vigilance.RhythmicRise, strengths, w.runs...)}
}

// waitsShorten follows the wait over belief for the second richest agent, and over reward at one low belief. A wait can reach 0, and stay.
func (s *study) waitsShorten(w sweep) []reproduce.Claim {
	const lowBin = 0.1
	wait := func(r *run, bin float64) float64 { return r.ByBelief.Wait().At(bin).Mean * r.Model.Seconds(1) }
	agent, bins := w.runs[len(w.runs)-2], []float64{0, 0.2, 0.4}
	overBelief := figure.Map(bins, func(bin float64) float64 { return wait(agent, bin) })
	overReward := figure.Map(w.runs, func(r *run) float64 { return wait(r, lowBin) })
	noWait := func(r *run) estimate.Estimate {
		return r.ByBelief.LeastWait().First(func(steps float64) bool { return steps == 0 })
	}
	return []reproduce.Claim{
		decide(reproduce.Claim{
			ID: "V5b", Panel: "5B", Claim: "The wait for a look shortens with belief and with reward.",
			Measured: fmt.Sprintf("at a reward of %g, mean waits of %s s from beliefs of %s; from a belief of %g they are %s", agent.reward,
				reproduce.List(overBelief), reproduce.List(bins), lowBin, w.at(reproduce.List(overReward)+" s")),
		}, reproduce.StepsDown(overBelief) && reproduce.StepsDown(overReward), slices.Concat(overBelief, overReward), w.runs...),
		w.steps(reproduce.Claim{ID: "V5c", Panel: "5C", Claim: "With a larger reward, the shortest wait reaches zero at a lower belief.",
			Note: s.samplingNote()}, noWait, inNumbers("from beliefs of %s"), reproduce.StepsDown),
	}
}

func looksDwindle(w sweep) []reproduce.Claim {
	return []reproduce.Claim{w.trend(reproduce.Claim{ID: "V5d", Panel: "5D", Claim: "The more that rest tells, the fewer the looks."},
		looks, inNumbers("%s looks per trial"), falls)}
}
