package vision_test

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/heed-models/heed/internal/testassert"
	"github.com/heed-models/heed/internal/testenv"
	"github.com/heed-models/heed/search/vision"
)

func TestImageNetsClassesAnswerToTheirNames(t *testing.T) {
	network := testassert.Must(vision.OpenNetwork(t.Context(), testenv.Network(t, vision.HubName("resnet18")), vision.Download{}))
	for name, want := range map[string][]int{
		"coffee mug": {504}, "Coffee_Mug": {504}, "504": {504}, "teddy-bear": {850}, "jack o’lantern": {607}, "tench, Tinca tinca": {0},
		"Cardigan": {264}, "cardigan": {474}, "harp": {594}, "maillot": {638}, "tank suit": {639},
		"crane": {134, 517}, "crane bird": {134}, "construction crane": {517}, "panda": {387, 388},
	} {
		if got, err := network.Outputs(name); !slices.Equal(got, want) {
			t.Errorf("%q stands for %v (%v), want %v", name, got, err, want)
		}
	}
	for name, want := range map[string]string{
		"crane": `crane bird" (134), "crane, construction crane" (517)`, "goldfsh": `"goldfish, Carassius auratus" (1)`,
		"mug": `"coffee mug" (504)`, "qqqqqq": "choose from", "1000": "no class", "-1": "no class",
	} {
		_, err := network.Class(name)
		testassert.Refusal(t, err, want)
	}

	// Importing torchvision takes seconds, and its list needs none of it.
	const script = `import importlib.util, json, runpy
print(json.dumps(runpy.run_path(importlib.util.find_spec("torchvision").submodule_search_locations[0] + "/models/_meta.py")["_IMAGENET_CATEGORIES"]))`
	var names []string
	testassert.Must(0, json.Unmarshal(testassert.Must(exec.CommandContext(t.Context(), testenv.Python(t, "torchvision"), "-c", script).Output()), &names))
	if len(names) != len(network.Classes()) {
		t.Fatalf("%d classes, and torchvision has %d", len(network.Classes()), len(names))
	}
	for want, name := range names {
		if got, err := network.Outputs(strings.ReplaceAll(name, " ", "_")); !slices.Contains(got, want) || len(got) > 1 && name != "crane" {
			t.Errorf("%q stands for %v (%v), and in torchvision for %d", name, got, err, want)
		}
	}
}
