package advice

// exceptions holds the settings whose flags are not named after their fields. A key with a value, as in
// "Format.FromOnset = true", stands for that value alone.
var exceptions = map[string]string{
	// Trial tables.
	"Format.FromOnset":             "--response-from",
	"Format.FromOnset = false":     "--response-from trial",
	"Format.FromOnset = true":      "--response-from onset",
	"Format.FromStart":             "--response-from",
	"Format.FromStart = true":      "--response-from trial",
	"Format.RowPerStimulus":        "--row-per",
	"Format.RowPerStimulus = true": "--row-per stimulus",
	"Filter.Matches":               "--exclude",
	"Format.Units":                 "--time-unit",
	"Task.Prior":                   "--target-prior",
	"Format.Unit":                  "--time-unit",

	// The vigilance task and its solvers.
	"Level.Accuracy":          "--accuracies",
	"Level.Cost":              "--level-costs",
	"Schedule.Earliest":       "--earliest-onset",
	"Schedule.Kind":           "--schedule",
	"Schedule.Latest":         "--latest-onset",
	"Schedule.Mean":           "--mean-onset",
	"Schedule.Probabilities":  "--onset-probabilities",
	"Task.Levels":             "--level-costs",
	"Task.Levels[0].Accuracy": "--p-low",
	"Task.Levels[1].Accuracy": "--p-high",
	"Task.Levels[1].Cost":     "--attention-cost",
	"Task.Timing":             "--reward-timing",

	// Fitting.

	// Displays, searchers and fixations.
	"Costs.FalseNegative":        "--false-negative-cost",
	"Costs.FalsePositive":        "--false-positive-cost",
	"Costs.Time":                 "--time-cost",
	"Design.Targets":             "--target",
	"Practice.Design":            "--practice",
	"Screen.Centred":             "--boxes",
	"Screen.Centred = false":     "--boxes corner",
	"Screen.Centred = true":      "--boxes centre",
	"Reader.StartAtFirst":        "--start",
	"Reader.StartAtFirst = true": "--start first",
	"Screen.Size":                "--screen",
	"Scoring.Displays":           "heed search score --displays",

	// Scenes.
	"Cue.Templates": "--cue",

	// Images and networks.
	"PriorityOptions.Measure":   "--similarity",
	"PriorityOptions.Range":     "--ssim-range",
	"PriorityOptions.Templates": "the number of templates",
	"Set.Source":                "--images",
}
