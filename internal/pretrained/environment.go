package pretrained

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// These functions read the variables of the hub's own client, huggingface_hub, as its constants.py and utils/_auth.py do.

func endpoint() string {
	return strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
}

func offline() bool { return isTrue(variable("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE")) }

// token returns the user's token for the endpoint, or "".
func token() string {
	if isTrue(variable("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		return ""
	}
	if given := strings.TrimSpace(variable("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN")); given != "" {
		return given
	}
	stored, _ := os.ReadFile(withinHome("token", "HF_TOKEN_PATH")) // by hf auth login
	return strings.TrimSpace(string(stored))
}

// clientCache returns the folder of the client's downloads.
func clientCache() string { return withinHome("hub", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE") }

// AssetsFolder returns the folder that the hub's client sets aside for another program's files, or "" if HF_HOME is not set.
func AssetsFolder(program string) string {
	if variable("HF_HOME") == "" {
		return ""
	}
	return filepath.Join(withinHome("assets", "HF_ASSETS_CACHE", "HUGGINGFACE_ASSETS_CACHE"), program)
}

// withinHome returns the path of something in the client's home, unless one of some variables moves it.
func withinHome(name string, variables ...string) string {
	home := cmp.Or(variable("HF_HOME"), filepath.Join(cmp.Or(variable("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
	path := filepath.Clean(cmp.Or(variable(variables...), filepath.Join(home, name)))
	if rest, found := strings.CutPrefix(path, "~"+string(filepath.Separator)); found {
		user, _ := os.UserHomeDir()
		path = filepath.Join(user, rest)
	}
	return os.ExpandEnv(path)
}

// variable returns the value of the first of some variables that has one.
func variable(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, os.Getenv(name))
	}
	return value
}

func isTrue(value string) bool {
	return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
}
