// Package scene presents searches of photographs, and their scores against people.
package scene

import (
	"fmt"

	"github.com/heed-models/heed/cmd/heed/internal/report"
	"github.com/heed-models/heed/search/scene"
	"github.com/heed-models/heed/search/scene/dataset"
)

var (
	travi = report.Citation{Text: "Travi, F., Ruarte, G., Bujia, G., & Kamienkowski, J. E. (2022). ViSioNS: Visual search in natural scenes benchmark. " +
		"NeurIPS Datasets and Benchmarks."}
	bujia = report.Citation{Text: "Bujia, G., Sclar, M., Vita, S., Solovey, G., & Kamienkowski, J. E. (2022). Frontiers in Systems Neuroscience, 16, 882315."}
)

// A Model says which searcher looked, and with which network.
type Model struct {
	Network  string
	File     string // empty for the default searcher
	Searcher *scene.Searcher
	Suits    bool // the searcher was fitted with this network
}

const gazeMethods = "Each fixation was drawn from a softmax over cells of 32 pixels. Its terms were the match of the network's feature maps to the cue " +
	"(structural similarity for a template, the class's logit otherwise), at two resolutions, pooled over several widths and weighted by eccentricity; " +
	"a linear read-out of the same maps; the length and direction of the saccade; position; and a fading memory of earlier fixations."

const detectorMethods = " At each fixation a patch went through the network with each map scaled by 1 + β f, where f is the map's tuning to the cue, " +
	"and the search ended when the patch was classed as the target."

// Caveat says what another network loses, or is empty.
func (m Model) Caveat() string {
	if m.Suits {
		return ""
	}
	return fmt.Sprintf("the searcher was fitted with another network than %s, so it leaves out what draws the eye whatever the target; "+
		"heed scene fit makes one for this network", m.Network)
}

// section describes the model, and ends its methods with some more sentences.
func (m Model) section(more string) report.Section {
	section := report.Section{Title: "The searcher", Citations: []report.Citation{report.Griffith},
		Methods: fmt.Sprintf("Pictures were searched by a foveated form of the model of Griffith et al. (2023), with the network %s. %s%s", m.Network, gazeMethods, more)}
	origin := fmt.Sprintf("is `%s`, which was fitted to %s", m.File, m.Searcher.FittedTo())
	if m.File == "" {
		origin = "is heed's default, which was fitted to 57 people who searched 101 grey photographs of interiors, 1024 pixels wide (Bujia et al., 2022)"
		section.Methods += " Its weights were heed's default, fitted to the data of Bujia et al. (2022)."
		section.Citations = append(section.Citations, bujia)
	}
	section.Add(report.Textf("The network is `%s`. The searcher %s. Where it looks was fitted to people; when it stops was not.", m.Network, origin))
	if !m.Suits {
		section.Add(report.Note("Note that " + m.Caveat() + "."))
	}
	return section
}

func describe(d *dataset.Dataset) string {
	return fmt.Sprintf("The data set %s has %s, searched %s by %s.", d.Name, report.Count(len(d.Scenes), "scene"), report.Count(len(d.Trials), "time"), report.Count(d.Subjects(), "subject"))
}
