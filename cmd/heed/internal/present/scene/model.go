// Package scene presents searches of photographs and drawn displays, and sets them beside people's.
package scene

import (
	"cmp"
	"fmt"
	"io"

	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

var (
	travi = report.Citation{Text: "Travi, F., Ruarte, G., Bujia, G., & Kamienkowski, J. E. (2022). ViSioNS: Visual search in natural scenes benchmark. " +
		"NeurIPS Datasets and Benchmarks."}
	bujia = report.Citation{Text: "Bujia, G., Sclar, M., Vita, S., Solovey, G., & Kamienkowski, J. E. (2022). Modeling human visual search in natural scenes: " +
		"A combined Bayesian searcher and saliency map approach. Frontiers in Systems Neuroscience, 16, 882315."}
	wolfe = report.Citation{Text: "Wolfe, J. M., Palmer, E. M., & Horowitz, T. S. (2010). Reaction time distributions constrain models of visual search. " +
		"Vision Research, 50, 1304–1311."}
)

// A Model says which searcher looked, and through which retina.
type Model struct {
	Searcher *scene.Searcher
	Retina   scene.Retina
	Network  string // its name
	File     string // empty for the default searcher
	Suits    bool   // the searcher was fitted with this network
}

const searcherMethods = "Places were the peaks of the match between the network's early feature maps and the cue. Each fixation gave noisy evidence " +
	"about every place, less with eccentricity and crowding, and Bayes' rule turned that into a belief about where the target was and whether there was one. " +
	"The eye moved by that belief, by resemblance to the cue, by salience and by its habits. " +
	"The searcher answered once the expected cost of an error was below the price of another fixation (their Eq. 6)."

// Caveats say where the searcher is not as it was fitted.
func (m Model) Caveats() (caveats []string) {
	if !m.Suits {
		caveats = append(caveats, fmt.Sprintf("the searcher was fitted with another network than %s, so it leaves out what draws the eye whatever the target, "+
			"and its times may be far from people's; heed scene fit makes one for this network", m.Network))
	}
	if m.Searcher.Upgraded {
		caveats = append(caveats, fmt.Sprintf("%s is of version 1, which held no belief: its habits, memory and salience stand, and the default searcher's "+
			"guidance, sight and costs complete it; fit it again to have your own guidance", m.File))
	}
	return caveats
}

// section describes the model, and ends its methods with some more sentences.
func (m Model) section(more string) report.Section {
	s := m.Searcher
	section := report.Section{Title: "The searcher", Citations: []report.Citation{report.Griffith},
		Methods: fmt.Sprintf("Pictures were searched by a foveated form of the model of Griffith et al. (2023), with the network %s, at %g pixels per degree. %s",
			m.Network, cmp.Or(m.Retina.PixelsPerDegree, scene.Resolution), searcherMethods)}
	origin := fmt.Sprintf("is `%s`, whose eye movements were fitted to %s", m.File, s.FittedTo)
	if m.File == "" {
		origin = "is heed's default. Its eye movements were fitted to 57 people who searched 101 photographs (Bujia et al., 2022), " +
			"and its sight, costs and timing to the mean times and errors in three tasks of Wolfe et al. (2010)"
		section.Methods += " The searcher was heed's default, fitted to the data of Bujia et al. (2022) and Wolfe et al. (2010)."
		section.Citations = append(section.Citations, bujia, wolfe)
	}
	section.Methods += more
	section.Add(report.Textf("The network is `%s`. The searcher %s. A false alarm costs it %.0f, a miss %.0f, and fixation number t costs t times %g. "+
		"A fixation lasts %.0f ms on average, and %.0f ms more go to pressing the key.",
		m.Network, origin, s.Costs.FalsePositive, s.Costs.FalseNegative, s.Costs.Time, 1000*s.Timing.Fixation, 1000*s.Timing.NonDecision))
	return section
}

// SearcherFile is the name under which a fit saves its searcher.
const SearcherFile = "searcher.json"

func saved(s *scene.Searcher, about string) report.Files {
	return report.Files{Write: map[string]func(io.Writer) error{SearcherFile: s.Write},
		Caption: about + "Give `" + SearcherFile + "` to `--searcher` of the other scene commands."}
}

func describe(d *dataset.Dataset) string {
	return fmt.Sprintf("The data set %s has %s, searched %s by %s.", d.Name, report.Count(len(d.Scenes), "scene"), report.Count(len(d.Trials), "time"), report.Count(d.Subjects(), "subject"))
}

func figureBox(b *dataset.Box) figure.Box {
	return figure.Box{X: b.X, Y: b.Y, Width: b.Width, Height: b.Height}
}
