package numeric

import "math"

// Softmax replaces values by probabilities proportional to exp(value / temperature). One that lies more than cutoff
// temperatures below the largest gets the odds least against it instead, which spares the exponential and avoids subnormal numbers.
func Softmax(values []float64, temperature, cutoff, least float64) {
	largest, total, perTemperature := math.Inf(-1), 0.0, 1/temperature
	for _, value := range values {
		if value > largest { // quicker than max, which looks out for NaN
			largest = value
		}
	}
	for i, value := range values {
		switch exponent := (value - largest) * perTemperature; {
		case exponent == 0:
			values[i] = 1
		case exponent < -cutoff:
			values[i] = least
		default:
			values[i] = math.Exp(exponent)
		}
		total += values[i]
	}
	perTotal := 1 / total
	for i := range values {
		values[i] *= perTotal
	}
}
