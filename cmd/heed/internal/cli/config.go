package cli

import (
	"slices"
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/heed-models/heed/cmd/heed/internal/config"
	"github.com/heed-models/heed/input"
)

// configFile is the flag that names a TOML file of other flags.
type configFile string

// BeforeResolve is called by kong if the flag is given.
func (configFile) BeforeResolve(parsed *kong.Context, at *kong.Path) error {
	path, _ := parsed.FlagValue(at.Flag).(configFile)
	var file map[string]any
	if err := config.Read(string(path), &file); err != nil {
		return err
	}
	values, err := config.Flags(file)
	if err != nil {
		return input.Errorf("%s: %w", path, err)
	}
	if parsed.Selected() == nil {
		return nil // kong goes on to ask for a command
	}
	for _, name := range config.Names(values) {
		if name == at.Flag.Name || !hasFlag(allowedKeys(parsed), name) {
			return input.Errorf("%s: unknown key %q; the keys are the flags that heed %s --help lists", path, name, commandName(parsed))
		}
	}
	parsed.AddResolver(kong.ResolverFunc(func(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
		if list, ok := values[flag.Name].([]any); ok && flag.IsSlice() && flag.Tag.Sep == -1 {
			return list, nil // of a flag that is repeated, since its values hold commas
		}
		if value, ok := values[flag.Name]; ok {
			return config.Text(value), nil
		}
		if value, ok := values["no-"+flag.Name]; ok {
			off, err := strconv.ParseBool(config.Text(value))
			if err != nil {
				return nil, input.Errorf("%s: no-%s is %v; expected true or false", path, flag.Name, value)
			}
			return !off, nil
		}
		return nil, nil //nolint:nilnil // kong's sign for a flag that the file leaves alone
	}))
	return nil
}

// allowedKeys returns the flags that a command's file may set. One file serves an experiment, so describe and the fit
// beside it each pass over what only the other uses.
func allowedKeys(parsed *kong.Context) []*kong.Flag {
	flags, command := parsed.Flags(), parsed.Selected()
	for _, sibling := range command.Parent.Children {
		if command.Name == "describe" && sibling.Name == "fit" || command.Name == "fit" && sibling.Name == "describe" {
			flags = slices.Concat(flags, sibling.Flags)
		}
	}
	return flags
}

// hasFlag reports whether a key names a flag as --help spells it: --[no-]rivals is both rivals and no-rivals.
func hasFlag(flags []*kong.Flag, key string) bool {
	return slices.ContainsFunc(flags, func(f *kong.Flag) bool { return key == f.Name || f.Tag.Negatable != "" && key == "no-"+f.Name })
}
