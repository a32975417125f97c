package scene

import (
	_ "embed" // for the default searcher
	"encoding/json"
	"io"
	"math"

	"github.com/heed-models/heed/input"
	"github.com/heed-models/heed/internal/jsonfile"
	"github.com/heed-models/heed/internal/kernel"
)

const (
	fileFormat  = "heed scene searcher"
	fileVersion = 1
)

// A searcherFile is a searcher as it is saved.
type searcherFile struct {
	Format   string             `json:"format"`
	Version  int                `json:"version"`
	FittedTo string             `json:"fitted_to"`
	Weights  map[string]float64 `json:"weights"`
	Blind    map[string]float64 `json:"blind_weights,omitempty"`
	Pictures []string           `json:"pictures"`
	Probe    []float32          `json:"network_probe"`
	Basis    basis              `json:"readout_basis"`
}

// interiors is what heed scene fit saves for 101 scenes of the Interiors set (Bujia et al. 2022), with ResNet-18.
//
//go:embed interiors.json
var interiors []byte

// DefaultSearcher returns the searcher that was fitted, with ResNet-18, to 57 people who searched photographs of interiors.
func DefaultSearcher() (*Searcher, error) {
	var f searcherFile
	if err := json.Unmarshal(interiors, &f); err != nil {
		return nil, err
	}
	return f.searcher("the default searcher")
}

// ReadSearcher reads a file that [Searcher.Write] wrote.
func ReadSearcher(path string) (*Searcher, error) {
	var f searcherFile
	if err := jsonfile.Read(path, "a searcher for scenes", &f); err != nil {
		return nil, err
	}
	return f.searcher(path)
}

func (f *searcherFile) searcher(name string) (*Searcher, error) {
	switch {
	case f.Format != fileFormat:
		return nil, input.Errorf("%s is not a searcher for scenes; give the searcher.json that a fit saved", name)
	case f.Version != fileVersion:
		return nil, input.Errorf("%s is a searcher of version %d, and this heed reads version %d; use the heed that wrote it, or fit it again", name, f.Version, fileVersion)
	case len(f.Basis) != kernel.Pad(2*len(f.Probe)):
		return nil, input.Errorf("%s is damaged: its read-out has %d rows for %d maps; fit it again", name, len(f.Basis), len(f.Probe))
	}
	s := &Searcher{basis: f.Basis, probe: f.Probe, fittedTo: f.FittedTo, pictures: f.Pictures}
	var err error
	s.weights, err = inOrder(name, f.Weights)
	if err == nil && f.Blind != nil {
		s.blind, err = inOrder(name, f.Blind)
	}
	return s, err
}

func inOrder(file string, byName map[string]float64) ([]float64, error) {
	weights := make([]float64, len(terms))
	for i, t := range terms {
		weight, given := byName[t.name]
		if !given || math.Abs(weight) > largestWeight {
			return nil, input.Errorf("%s needs a weight from -%d to %[2]d for %s; put it back, or fit the searcher again", file, largestWeight, t.name)
		}
		weights[i] = weight
	}
	if len(byName) > len(terms) {
		return nil, input.Errorf("%s has %d weights, but a searcher has %d; remove those that were added", file, len(byName), len(terms))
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
	return json.NewEncoder(w).Encode(searcherFile{fileFormat, fileVersion, s.fittedTo, byName(s.weights), byName(s.blind), s.pictures, s.probe, s.basis})
}
