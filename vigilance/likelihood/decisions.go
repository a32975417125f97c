package likelihood

import "gonum.org/v1/gonum/floats"

// A noGo is a no-go stimulus, with those that came before it in its trial. The first in a list stands for none.
type noGo struct {
	onset  int // steps before it
	before int // the one before, as an index
	signal int // where the strongest signal with that onset is in the Signals of the condition's table
}

// The decisions of a subject in one state are its rule's table, as no-go stimuli change it. Each of them acts as the strongest
// signal with some chance, and otherwise as noise. So does a weaker signal, which otherwise acts as itself. A subject that lets a
// no-go stimulus pass goes on as it would have in noise.
type decisions struct {
	*Table
	noGos    []noGo
	strength float64
	// The chance of being undecided, as a multiple of that in plain noise, when each stimulus begins and when its window closes.
	atOnset, atClose []float64

	// What lookBackFrom finds: the chances of a decision in a cell's last steps, the latest first, and of none by its end.
	recent    []float64
	undecided float64
	spare     []float64
}

func (d *decisions) set(t *Table, noGos []noGo, strength float64) {
	d.Table, d.noGos, d.strength = t, noGos, strength
	d.atOnset, d.atClose = resize(d.atOnset, len(noGos)), resize(d.atClose, len(noGos))
	for i := 1; i < len(noGos); i++ {
		g := noGos[i]
		d.atOnset[i] = d.waiting(g.before, g.onset)
		d.atClose[i] = d.waiting(i, g.onset+len(t.Signals[g.signal].Now))
	}
}

// waiting returns the chance of being undecided after a step of noise with some no-go stimuli, as a multiple of that with none.
func (d *decisions) waiting(latest, step int) float64 {
	_, later := d.inNoise(latest, step)
	return later / max(d.Noise.Later[step-1], 1e-200)
}

// inNoise is at for a trial whose signal has not begun, given its latest no-go stimulus.
func (d *decisions) inNoise(latest, step int) (now, later float64) {
	for latest > 0 && step <= d.noGos[latest].onset {
		latest = d.noGos[latest].before
	}
	now, later = d.Noise.Now[step-1], d.Noise.Later[step-1]
	if latest == 0 {
		return now, later
	}
	signal, i := &d.Signals[d.noGos[latest].signal], step-d.noGos[latest].onset-1
	if i >= len(signal.Now) {
		return d.atClose[latest] * now, d.atClose[latest] * later
	}
	asNoise, asSignal := d.atOnset[latest]*(1-d.strength), d.atOnset[latest]*d.strength
	return asNoise*now + asSignal*signal.Now[i], asNoise*later + asSignal*signal.Later[i]
}

// at returns the chances that the decision falls on a step, and after it, in the trials of a cell.
func (d *decisions) at(c *cell, step int) (now, later float64) {
	switch {
	case step < 1:
		return 0, 1
	case c.onset == 0 || step <= c.onset:
		return d.inNoise(c.noGo, step)
	}
	share, i := 1.0, step-c.onset-1
	if c.noGo > 0 {
		share = d.waiting(c.noGo, c.onset)
	}
	own, strongest := &d.Signals[c.signal], &d.Signals[c.strongest]
	asOwn, asStrongest := share*(1-d.strength), share*d.strength
	return asOwn*own.Now[i] + asStrongest*strongest.Now[i], asOwn*own.Later[i] + asStrongest*strongest.Later[i]
}

// lookBackFrom sets recent and undecided for a cell. It looks back so many steps, or to the start of the trial.
func (d *decisions) lookBackFrom(c *cell, steps int) {
	d.recent = resize(d.recent, min(steps, c.end))
	if c.causes == nil {
		d.undecided = d.lastSteps(c, d.recent)
		return
	}
	clear(d.recent)
	d.undecided, d.spare = 0, resize(d.spare, len(d.recent))
	for i := range *c.causes {
		cause := &(*c.causes)[i]
		d.undecided += cause.weight * d.lastSteps(&cause.cell, d.spare)
		floats.AddScaled(d.recent, cause.weight, d.spare)
	}
}

// lastSteps sets the chances of a decision in a cell's last steps, the latest first, and returns that of none by its end.
func (d *decisions) lastSteps(c *cell, now []float64) (later float64) {
	_, later = d.at(c, c.end)
	if c.noGo > 0 || c.strongest != c.signal {
		for lag := range now {
			now[lag], _ = d.at(c, c.end-lag)
		}
		return later
	}
	// Most cells have no no-go stimulus, and copying their courses is several times as fast.
	take := func(course []float64) {
		count := min(len(course), len(now))
		for lag := range count {
			now[lag] = course[len(course)-1-lag]
		}
		now = now[count:]
	}
	if c.onset > 0 {
		take(d.Signals[c.signal].Now[:c.end-c.onset])
	}
	take(d.Noise.Now[:c.noiseSteps()])
	return later
}
