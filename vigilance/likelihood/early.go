package likelihood

import "iter"

// Where the response window opens late, a false alarm may have come in noise or just after an onset. A table does not say
// which, since the onset of a false alarm is never read. So its probability is the mean over both, weighted by the schedule.

// A cause is one way in which a trial may have come to end in a false alarm.
type cause struct {
	cell
	weight float64
}

// addCauses gives each false alarm its causes, if there can be more than one.
func (m *Model) addCauses(cells []cell) {
	if m.task.EarlyAges() == 0 {
		return
	}
	strengths, inNoise := m.task.StrengthProbabilities(), []float64{1} // by step, from the first
	if len(m.strengths) == 1 {
		strengths = []float64{1}
	}
	for i, c := range cells {
		if !c.hidesPlan() {
			continue
		}
		for len(inNoise) < c.end {
			inNoise = append(inNoise, inNoise[len(inNoise)-1]*m.task.Transition(len(inNoise)).Stay)
		}
		causes, total := []cause{{c, inNoise[c.end-1]}}, inNoise[c.end-1]
		for onset := max(1, c.end-m.task.EarlyAges()); onset < c.end; onset++ {
			for k, share := range strengths {
				if weight := inNoise[onset-1] * m.task.Transition(onset).Onset * share; weight > 0 {
					signalled := c
					signalled.onset, signalled.strength = onset, k
					causes, total = append(causes, cause{signalled, weight}), total+weight
				}
			}
		}
		if len(causes) == 1 {
			continue
		}
		for j := range causes {
			causes[j].weight /= total
		}
		cells[i].causes = &causes
	}
}

// withCauses yields some cells and the causes of each.
func withCauses(cells []cell) iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		for i := range cells {
			if !yield(&cells[i]) {
				return
			}
			for j := 0; cells[i].causes != nil && j < len(*cells[i].causes); j++ {
				if !yield(&(*cells[i].causes)[j].cell) {
					return
				}
			}
		}
	}
}
