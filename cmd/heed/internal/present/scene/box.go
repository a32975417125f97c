package scene

import (
	"github.com/heed-models/heed/cmd/heed/internal/figure"
	"github.com/heed-models/heed/search/scene/dataset"
)

func figureBox(b *dataset.Box) figure.Box {
	return figure.Box{X: b.X, Y: b.Y, Width: b.Width, Height: b.Height}
}
