package main

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/heed-models/heed/fit"
)

// A bestFit keeps its values, so that it is still a bound on the maximum once the likelihood has changed.
type bestFit struct {
	LogLikelihood float64              `json:"log_likelihood"`
	Values        map[string][]float64 `json:"values"` // by parameter and condition
}

// bestFits holds the best that any run has found, by model and subject.
type bestFits map[string]bestFit

func readKnown(path string) (known bestFits, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return known, json.Unmarshal(data, &known)
}

func (known bestFits) write(path string) error {
	data, err := json.Marshal(known)
	if err != nil {
		return err
	}
	lines := strings.ReplaceAll(string(data), `}},"`, "}},\n\"") // one for each fit
	return os.WriteFile(path, []byte(lines+"\n"), 0o644)
}

// rescore gives a subject's best values their present log-likelihood, and forgets them if the model does not take them.
func (known bestFits) rescore(key string, m fit.Model) {
	values, err := m.Values(known[key].Values)
	delete(known, key)
	if err == nil {
		known.consider(key, m, values, m.LogLikelihood(values))
	}
}

func (known bestFits) consider(key string, m fit.Model, values fit.Values, logLikelihood float64) {
	if best, found := known[key]; found && best.LogLikelihood >= logLikelihood {
		return
	}
	byName := map[string][]float64{}
	for i, p := range m.Parameters {
		for _, row := range values {
			if !p.Fixed {
				byName[p.Name] = append(byName[p.Name], row[i])
			}
		}
	}
	known[key] = bestFit{logLikelihood, byName}
}
