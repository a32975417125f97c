package vision

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"github.com/heed-models/heed/input"
)

// Class returns the one output that a name stands for; see [Network.Outputs].
func (n *Network) Class(name string) (int, error) {
	outputs, err := n.Outputs(name)
	if err != nil {
		return 0, err
	}
	if len(outputs) > 1 {
		return 0, input.Errorf("%q names several classes; give another name or the number of one: %s", name, n.listClasses(outputs))
	}
	return outputs[0], nil
}

// Outputs returns the outputs that a name stands for. A class answers to its index, from 0, and to each of its names, which
// have commas between them, in any case and with or without spaces, underscores and punctuation.
//
// Only the closest kind of match counts. So among ImageNet's classes "Cardigan" is the dog and "cardigan" the garment, and
// "harp" is not the harmonica that also goes by that name. "crane" is both the bird and the machine.
func (n *Network) Outputs(name string) ([]int, error) {
	name = strings.TrimSpace(name)
	plain := PlainName(name)
	for _, matches := range []func(class string) bool{
		func(class string) bool { return class == name },
		func(class string) bool { return synonyms(class)[0] == name },
		func(class string) bool { return PlainName(class) == plain },
		func(class string) bool { return PlainName(synonyms(class)[0]) == plain },
		func(class string) bool {
			return slices.ContainsFunc(synonyms(class), func(other string) bool { return PlainName(other) == plain })
		},
	} {
		if outputs := n.classesWhere(matches); outputs != nil {
			return outputs, nil
		}
	}
	if output, err := strconv.Atoi(name); err == nil && 0 <= output && output < len(n.classes) {
		return []int{output}, nil
	}
	return nil, n.unknownClass(name)
}

// PlainName returns the letters, in lower case, and the digits of a name, which are what all its spellings share. A name
// without letters, such as -1, stays as it is.
func PlainName(name string) string {
	if !strings.ContainsFunc(name, unicode.IsLetter) {
		return name
	}
	return strings.Join(words(name), "")
}

func words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func synonyms(class string) []string { return strings.Split(strings.ReplaceAll(class, ", ", ","), ",") }

func (n *Network) classesWhere(matches func(class string) bool) (outputs []int) {
	for output, class := range n.classes {
		if matches(class) {
			outputs = append(outputs, output)
		}
	}
	return outputs
}

func (n *Network) unknownClass(name string) error {
	switch {
	case len(n.classes) == 0:
		return input.Errorf("the network has no classes")
	case n.pretrained && n.classes[0] == "0":
		return input.Errorf("the network's files do not name its classes, so give an index from 0 to %d in place of %q, or list their names as docs/how-to/images.md shows",
			len(n.classes)-1, name)
	}
	if near := n.nearClasses(PlainName(name)); near != nil {
		return input.Errorf("the network has no class %q; the nearest are %s", name, n.listClasses(near))
	}
	return input.Errorf("the network has no class %q; choose from %s", name, abridge(n.classes))
}

// nearClasses returns the classes with a name, or a word in one, that takes the fewest edits to reach, if those change no
// more than a third of the letters.
func (n *Network) nearClasses(plain string) []int {
	edits := func(class string) int {
		fewest := len(plain)
		for _, other := range append(synonyms(class), words(class)...) {
			fewest = min(fewest, levenshtein.ComputeDistance(plain, PlainName(other)))
		}
		return fewest
	}
	fewest := edits(slices.MinFunc(n.classes, func(a, b string) int { return cmp.Compare(edits(a), edits(b)) }))
	return n.classesWhere(func(class string) bool { return 3*fewest <= len(plain) && edits(class) == fewest })
}

func (n *Network) listClasses(outputs []int) string {
	names := make([]string, len(outputs))
	for i, output := range outputs {
		names[i] = fmt.Sprintf("%q (%d)", n.classes[output], output)
	}
	return abridge(names)
}
