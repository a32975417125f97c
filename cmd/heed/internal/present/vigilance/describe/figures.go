package describe

import (
	"context"
	"math"
	"slices"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/estimate"
	"github.com/heed-models/heed/internal/parallel"
	"github.com/heed-models/heed/internal/table"
	"github.com/heed-models/heed/vigilance/lab"
)

// Row lays panels side by side across the page.
func Row(panels []figure.Panel) figure.Figure {
	return figure.Figure{Panels: panels, Columns: len(panels), Width: min(300, 760/float64(len(panels))), Height: 180}
}

// ConditionAxis returns an axis with a place for each condition.
func ConditionAxis(conditions []string) figure.Axis {
	if slices.Equal(conditions, []string{""}) {
		return figure.Axis{Names: []string{"all trials"}}
	}
	return figure.Axis{Label: "Condition", Names: conditions}
}

func (d *Description) conditionFigure() figure.Figure {
	var panels []figure.Panel
	for _, s := range d.view {
		panel := figure.Panel{X: ConditionAxis(d.conditions), Y: figure.Axis{Label: s.label, Zero: true}}
		lines := map[string][]float64{}
		for _, g := range d.Groups {
			if lines[g.Subject] == nil {
				lines[g.Subject] = slices.Repeat([]float64{math.NaN()}, len(d.conditions))
			}
			lines[g.Subject][slices.IndexFunc(d.conditions, func(name string) bool { return is(g.Condition, name) })] = s.of(g.Description).Mean
		}
		for _, subject := range d.cohort.Subjects {
			if len(lines) > 1 {
				panel.Add(figure.Points{Data: figure.XY(nil, lines[subject.Name]).Named(subject.Name), Color: figure.Fade(figure.Grey, 0.35), Radius: 1.5, Joined: true})
			}
		}
		for c, typical := range d.typical {
			data := figure.Estimates([]float64{float64(c)}, []estimate.Estimate{typical[s]})
			if len(lines) > 1 {
				data = data.Named("typical subject")
			}
			panel.Add(figure.Points{Data: data, Color: figure.Category(c)})
		}
		panels = append(panels, panel)
	}
	return Row(panels)
}

func (d *Description) blockSection() report.Section {
	const mostBlocks = 24
	section, last := report.Section{Title: "By block"}, 0
	for _, b := range d.blocks {
		last = max(last, b.Block)
	}
	if last > 2 {
		plot, means := d.blockFigure(min(last, mostBlocks))
		section.Add(report.Figure{
			Name: "blocks", Plot: plot, Tables: []*table.Table{means},
			Caption: "Behaviour against the block's place in the session, with 95% intervals, after Fig. 1B of Boominathan et al. " +
				"As there, the first block, in which animals settle, is not drawn. It counts everywhere else unless `--skip-blocks 1` is given.",
		})
	}
	section.Add(report.Data{Table: table.Of("blocks", d.blocks), Caption: "Every block of every subject, pooled over sessions."})
	return section
}

func (d *Description) blockFigure(last int) (figure.Figure, *table.Table) {
	means := table.New("block_means")
	drawn := d.view[:3]
	tabled := drawn.after(detectionView[:3])
	at, typical := make([][][]lab.Description, len(d.conditions)), make([][]typical, len(d.conditions)) // by condition and block
	for c, condition := range d.conditions {
		at[c] = make([][]lab.Description, last+1)
		for _, b := range d.blocks {
			if b.Block > 1 && b.Block <= last && is(b.Condition, condition) {
				at[c][b.Block] = append(at[c][b.Block], b.Description)
			}
		}
		typical[c] = typicalOfEach(at[c], tabled)
	}
	var panels []figure.Panel
	for _, s := range tabled {
		panel := figure.Panel{Legend: "Condition", X: figure.Axis{Label: "Block", Whole: true}, Y: figure.Axis{Label: s.label, Zero: true}}
		for c, condition := range d.conditions {
			var x []float64
			var y []estimate.Estimate
			for block, descriptions := range at[c] {
				if descriptions != nil {
					x, y = append(x, float64(block)), append(y, typical[c][block][s])
					means.Row().Cell("statistic", s.name).Cell("condition", report.Optional(condition)).Cell("block", block).Cell("subjects", len(descriptions)).
						Cell("mean", y[len(y)-1])
				}
			}
			panel.Add(figure.Points{Data: figure.Estimates(x, y), Label: condition, Color: figure.Category(c), Joined: true})
		}
		if drawn.has(s) {
			panels = append(panels, panel)
		}
	}
	return Row(panels), means
}

func (d *Description) hazardSection() report.Section {
	bins, horizon, window := min(max(int(math.Cbrt(float64(d.Trials/len(d.Groups)))), 3), 20), d.cohort.NoiseHorizon(), d.cohort.Window
	if d.view.has(lapseRate) { // whose signal stays on far longer than any reaction takes
		window.Close = min(window.Close, window.Open+d.cohort.LapseLimit())
	}
	phases := []struct {
		name, axis string
		seconds    float64
		hazard     func(...lab.Selection) lab.Hazard
	}{
		{"noise", "Time in noise (s)", horizon, func(s ...lab.Selection) lab.Hazard { return lab.NoiseHazard(horizon, bins, s...) }},
		{"signal", "Time since the onset (s)", window.Close.Seconds(), func(s ...lab.Selection) lab.Hazard { return lab.SignalHazard(window, bins, s...) }},
	}
	if d.cohort.NoWait {
		phases = phases[1:]
	}
	pooled := table.New("hazards")
	each := table.New("subject_hazards")
	var panels []figure.Panel
	for _, phase := range phases {
		panel := figure.Panel{
			Title: "In " + phase.name, Legend: "Condition",
			X: figure.Axis{Label: phase.axis, Min: 0, Max: phase.seconds}, Y: figure.Axis{Label: "Responses per second", Zero: true},
		}
		byGroup, byCondition := d.hazards(phase.hazard)
		for c, condition := range d.conditions {
			for i, g := range d.Groups {
				if is(g.Condition, condition) {
					addRates(byGroup[i], func() *table.Row {
						return each.Row().Cell("subject", g.Subject).Cell("phase", phase.name).Cell("condition", g.Condition)
					})
				}
			}
			hazard := byCondition[c]
			addRates(hazard, func() *table.Row {
				return pooled.Row().Cell("phase", phase.name).Cell("condition", report.Optional(condition))
			})
			panel.Add(figure.Line{Data: figure.Estimates(hazard.Times, hazard.Rates), Label: condition, Color: figure.Category(c)})
		}
		panels = append(panels, panel)
	}
	return report.Section{Title: "The hazard of responding", Blocks: []report.Block{report.Figure{
		Name: "hazards", Plot: Row(panels), Tables: []*table.Table{pooled, each},
		Caption: "Responses for each second spent waiting, over all subjects' trials, with 95% intervals. A subject who hears the signal " +
			"responds faster in it than in noise. A hazard that rises in noise is a sign of timing.",
	}}}
}

func addRates(h lab.Hazard, newRow func() *table.Row) {
	for i, rate := range h.Rates {
		if rate.Exists() {
			newRow().Cell("time", h.Times[i]).Cell("hazard", rate)
		}
	}
}

// hazards returns the hazard of each group, and of each condition's groups together.
func (d *Description) hazards(of func(...lab.Selection) lab.Hazard) (byGroup, byCondition []lab.Hazard) {
	var sets [][]lab.Selection
	pools := make([][]lab.Selection, len(d.conditions))
	for _, g := range d.Groups {
		sets = append(sets, []lab.Selection{g.trials})
		c := slices.IndexFunc(d.conditions, func(name string) bool { return is(g.Condition, name) })
		pools[c] = append(pools[c], g.trials)
	}
	if len(d.cohort.Subjects) > 1 { // a lone subject's groups are the conditions
		sets = append(sets, pools...)
	}
	all := make([]lab.Hazard, len(sets))
	_ = parallel.For(context.Background(), len(sets), func(i int) error { // no job fails
		all[i] = of(sets[i]...)
		return nil
	})
	return all[:len(d.Groups)], all[len(all)-len(d.conditions):]
}
