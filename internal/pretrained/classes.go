package pretrained

import (
	"bytes"
	_ "embed" // for imagenet.txt
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/heed-models/heed/input"
)

// imageNet has a line for each class of ImageNet's 2012 challenge, in the order of a network's outputs, with WordNet's names
// for it. NOTICE, in the root of the repository, gives the source and the licence.
//
//go:embed imagenet.txt
var imageNet string

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

// nameClasses takes the names from a file with one on each line, or else keeps those it has. With neither, 1,000 outputs
// are taken for ImageNet's, as timm takes them, and any others are numbered from 0.
func (m *Model) nameClasses(path string) error {
	outputs, source := m.Network.Output(len(m.Network.Layers())-1), m.Files[0]
	if outputs.Cells() > 1 {
		m.Classes = nil
		return nil
	}
	data, err := m.read(path)
	if err == nil {
		data, err = io.ReadAll(transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
		m.Classes, source = lines(string(data)), path
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if usual := lines(imageNet); m.Classes == nil && outputs.Maps == len(usual) {
		m.Classes = usual
	} else if m.Classes == nil {
		m.Classes = make([]string, outputs.Maps)
	}
	if len(m.Classes) != outputs.Maps {
		return input.Errorf("%s names %d classes, and the network has %d outputs", source, len(m.Classes), outputs.Maps)
	}
	for i, name := range m.Classes {
		m.Classes[i] = strings.TrimSpace(name)
		if m.Classes[i] == "" {
			m.Classes[i] = strconv.Itoa(i)
		}
	}
	return nil
}
