package scene

import (
	_ "embed" // for the default searcher
	"encoding/json"
	"io"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/kernel"
	"github.com/heed-models/heed/search"
)

const (
	fileFormat  = "heed scene searcher"
	fileVersion = 2
)

// A searcherFile is a searcher as it is saved. A weight that it does not list is 0, so a new term leaves old files as they were.
type searcherFile struct {
	Format   string             `json:"format"`
	Version  int                `json:"version"`
	FittedTo string             `json:"fitted_to"`
	Sight    Sight              `json:"sight"`
	Costs    costsFile          `json:"costs"`
	Timing   Timing             `json:"timing"`
	Weights  map[string]float64 `json:"weights"`
	Blind    map[string]float64 `json:"blind_weights,omitempty"`
	Pictures []string           `json:"pictures"`
	Probe    []float32          `json:"network_probe"`
	Basis    basis              `json:"readout_basis"`
}

type costsFile struct {
	FalsePositive float64 `json:"false_positive"`
	FalseNegative float64 `json:"false_negative"`
	Time          float64 `json:"time"`
}

// The default searcher's weights are what heed scene fit saves for 101 scenes of the Interiors set (Bujia et al. 2022), with
// ResNet-18. Its sight, costs and timing are what ./calibrate finds for the mean times of Wolfe, Palmer and Horowitz (2010).
//
//go:embed default.json
var defaultFile []byte

// DefaultSearcher returns the searcher that was fitted, with ResNet-18, to people's eye movements in photographs and to their
// reaction times in drawn displays.
func DefaultSearcher() (*Searcher, error) { return parseSearcher("the default searcher", defaultFile) }

// ReadSearcher reads a file that [Searcher.Write] wrote.
func ReadSearcher(path string) (*Searcher, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, input.Errorf("cannot read the searcher: %w", err)
	}
	return parseSearcher(path, data)
}

func parseSearcher(name string, data []byte) (*Searcher, error) {
	var f searcherFile
	err := json.Unmarshal(data, &f)
	switch {
	case err != nil || f.Format != fileFormat:
		return nil, input.Errorf("%s is not a searcher for scenes; give the searcher.json that a fit saved", name)
	case f.Version < 1 || f.Version > fileVersion:
		return nil, input.Errorf("%s is a searcher of version %d, and this heed reads versions 1 to %d; use the heed that wrote it", name, f.Version, fileVersion)
	case len(f.Basis) != kernel.Pad(2*len(f.Probe)):
		return nil, input.Errorf("%s is damaged: its read-out has %d rows for %d maps; fit it again", name, len(f.Basis), len(f.Probe))
	case f.Version == 1:
		if err := f.upgrade(); err != nil {
			return nil, err
		}
	}
	s := &Searcher{Sight: f.Sight, Costs: search.Costs(f.Costs), Timing: f.Timing, FittedTo: f.FittedTo, Pictures: f.Pictures,
		Upgraded: f.Version == 1, basis: f.Basis, probe: f.Probe}
	s.Weights, err = inOrder(name, f.Weights)
	if err == nil && f.Blind != nil {
		s.Blind, err = inOrder(name, f.Blind)
	}
	if err == nil && !s.sound() {
		err = input.Errorf("%s needs a sight, costs and a timing with values above 0, and shares of at most 1; put them back, or fit the searcher again", name)
	}
	return s, err
}

func (s *Searcher) sound() bool {
	const most = 1e4
	positive := []float64{s.Sight.FeatureRange, s.Sight.ShapeRange, s.Timing.Fixation, s.Timing.Spread, s.Timing.Pace}
	others := []float64{s.Sight.Features, s.Sight.Shape, s.Timing.NonDecision, s.Timing.Slips, 1 - s.Timing.Slips, s.Timing.NonDecision + s.Timing.AbsentDelay}
	return slices.Min(positive) > 0 && slices.Min(others) >= 0 && slices.Max(append(positive, others...)) <= most && s.Costs.Validate() == nil
}

// upgrade brings a file of version 1 up to date. Its habits, memory and salience stand. It had no belief, and its weights for the
// target were on maps that do not exist here, so the default searcher supplies those, unless they were all held at 0.
func (f *searcherFile) upgrade() error {
	var current searcherFile
	if err := json.Unmarshal(defaultFile, &current); err != nil {
		return err
	}
	f.Sight, f.Costs, f.Timing = current.Sight, current.Costs, current.Timing
	ofTarget := func(name string, _ float64) bool {
		return !slices.ContainsFunc(terms, func(t term) bool { return t.name == name && t.set != Target })
	}
	guided := false
	for name, weight := range f.Weights {
		guided = guided || ofTarget(name, weight) && weight != 0
	}
	maps.DeleteFunc(f.Weights, ofTarget)
	maps.DeleteFunc(f.Blind, ofTarget)
	for name, weight := range current.Weights {
		if guided && ofTarget(name, weight) {
			f.Weights[name] = weight
		}
	}
	return nil
}

func inOrder(file string, byName map[string]float64) ([]float64, error) {
	weights := make([]float64, len(terms))
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		i := slices.IndexFunc(terms, func(t term) bool { return t.name == name })
		if i < 0 || math.Abs(byName[name]) > LargestWeight {
			return nil, input.Errorf("%s gives %.40q a weight of %g; expected one of the searcher's terms, with a weight from -%d to %[4]d",
				file, name, byName[name], LargestWeight)
		}
		weights[i] = byName[name]
	}
	return weights, nil
}

func byName(weights []float64) map[string]float64 {
	named := map[string]float64{}
	for i, weight := range weights {
		named[terms[i].name] = weight
	}
	return named
}

// Write saves the searcher as JSON. It holds numbers and the names of pictures, and nothing of the pictures themselves.
func (s *Searcher) Write(w io.Writer) error {
	return json.NewEncoder(w).Encode(searcherFile{
		fileFormat, fileVersion, s.FittedTo, s.Sight, costsFile(s.Costs), s.Timing, byName(s.Weights), byName(s.Blind), s.Pictures, s.probe, s.basis,
	})
}
